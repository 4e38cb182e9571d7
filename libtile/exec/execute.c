#include "exec/execute.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "algorithm/command.h"
#include "api/job_file.h"
#include "base/file.h"
#include "base/install.h"
#include "base/spawn.h"
#include "base/text.h"
#include "base/text_buffer.h"
#include "exec/check_outputs.h"
#include "exec/credentials.h"
#include "exec/input_check.h"
#include "exec/job_description.h"
#include "exec/stage_inputs.h"
#include "sensor/sensor_files.h"

#define JOB_FILE_NAME "job.json"
#define HOME_NAME "tmp"

static const Limits DEFAULT_LIMITS = {.seconds = 3600, .bytes = 0x1p32};

static double first_set(double a, double b, double c)
{
    return a > 0 ? a : b > 0 ? b : c;
}

Limits limits_for(const Stage *stage, Limits given)
{
    Limits own = stage->limits;
    return (Limits){first_set(given.seconds, own.seconds, DEFAULT_LIMITS.seconds),
                    first_set(given.bytes, own.bytes, DEFAULT_LIMITS.bytes)};
}

static bool write_description(const json_t *description, const char *path, TileError *error)
{
    char *text = json_dumps(description, JSON_COMPACT);
    bool ok = file_write(path, text, strlen(text), error);
    free(text);
    return ok;
}

// Adds the variables that a job sets. Idle OpenMP threads must not spin, since other jobs share the
// CPUs.
static void set_variables(StringList *environment, const char *folder, int threads)
{
    char text[PATH_MAX];
    text_format(text, sizeof text, "%s/" JOB_FILE_NAME, folder);
    environment_set(environment, JOB_FILE_VARIABLE, text);
    text_format(text, sizeof text, "%s/" HOME_NAME, folder);
    environment_set(environment, "PWD", text);
    environment_set(environment, "OMP_NUM_THREADS", text_of_double(threads, text));
    environment_set(environment, "OMP_WAIT_POLICY", "passive");
    environment_set(environment, "PYTHONDONTWRITEBYTECODE", "1");
    const char *others = getenv("PYTHONPATH");
    if (install_path("share/decitile/python", text, &(TileError){0})) {
        char *paths = text_new("%s%s%s", text, others && *others ? ":" : "", others ? others : "");
        environment_set(environment, "PYTHONPATH", paths);
        free(paths);
    }
    char *sensors = sensor_path_absolute();
    if (*sensors)
        environment_set(environment, SENSOR_PATH_VARIABLE, sensors);
    free(sensors);
}

static bool run_program(const Job *job, const StringList *words, const char *folder,
                        const ExecuteOptions *options, Trace *trace, TileError *error)
{
    char home[PATH_MAX];
    if (!path_format(home, error, "%s/" HOME_NAME, folder) || !folder_make_own(home, error))
        return false;
    StringList environment = credentials_strip_environment();
    set_variables(&environment, folder, options->threads);
    Limits limits = limits_for(&job->recipe->manifest->stages[job_stage(job)], options->limits);
    Process process = {words,
                       home,
                       &environment,
                       limits,
                       options->echo,
                       options->limit_remedy,
                       .shared_descriptor = options->cache.descriptor};
    bool ok = process_run(&process, trace, error);
    list_free(&environment);
    return ok;
}

// Puts in the folder all that the program needs, and gives its command. Returns NULL on failure.
static json_t *prepare(const Job *job, const char *folder, PixelCache cache, StringList *words,
                       TileError *error)
{
    char job_file[PATH_MAX];
    StagedInputs staged = {0};
    json_t *description = job_stage_inputs(job, folder, &staged, error)
                              ? job_describe(job, &staged, folder, error)
                              : NULL;
    staged_inputs_free(&staged);
    if (description && cache.descriptor) {
        json_object_set_new(description, JOB_KEY_CACHE, json_integer(SHARED_DESCRIPTOR));
        json_object_set_new(description, JOB_KEY_ADDS_TO_CACHE, json_boolean(cache.may_add));
    }
    if (description && path_format(job_file, error, "%s/" JOB_FILE_NAME, folder) &&
        write_description(description, job_file, error) &&
        job_join_margins(job, folder, description, error) &&
        command_fill(job->recipe->algorithm, job_stage(job), description, words, error))
        return description;
    json_decref(description);
    return NULL;
}

static bool make_outputs(Job *job, const char *folder, const ExecuteOptions *options, Trace *trace,
                         TileError *error)
{
    StringList words = {0};
    json_t *description = prepare(job, folder, options->cache, &words, error);
    bool ok = description && run_program(job, &words, folder, options, trace, error) &&
              job_check_outputs(job, folder, description, error);
    if (!ok)
        tail_explain(&trace->tail, error);
    list_free(&words);
    json_decref(description);
    return ok;
}

static void add_quoted(TextBuffer *script, const StringList *words)
{
    for (size_t i = 0; i < words->count; i++) {
        buffer_add(script, " '");
        for (const char *at = words->items[i]; *at; at++)
            buffer_add(script, *at == '\'' ? "%c\\''" : "%c", *at);
        buffer_add(script, "'");
    }
}

bool job_keep(const Job *job, const char *folder, TileError *error)
{
    char path[PATH_MAX];
    StringList words = {0};
    StringList variables = {0};
    TextBuffer script = {0};
    json_t *description =
        path_format(path, error, "%s/" HOME_NAME, folder) && folder_make(path, error)
            ? prepare(job, folder, (PixelCache){0}, &words, error)
            : NULL;
    set_variables(&variables, folder, 1);
    list_add(&variables, "DECITILE_DEBUG=1");
    buffer_add(&script, "#!/bin/sh\n# Runs the job again. Arguments, such as gdb --args, go before "
                        "its command.\nexport");
    add_quoted(&script, &variables);
    buffer_add(&script, "\ncd \"$PWD\" && exec \"$@\"");
    add_quoted(&script, &words);
    buffer_add(&script, "\n");
    bool ok = description && path_format(path, error, "%s/" KEPT_SCRIPT_NAME, folder) &&
              file_write(path, script.text, script.length, error) &&
              (chmod(path, S_IRWXU) == 0 || fail_errno(error, "%s", path));
    json_decref(description);
    list_free(&words);
    list_free(&variables);
    free(script.text);
    return ok;
}

bool job_execute(Job *job, const char *folder, const ExecuteOptions *options, Trace *trace,
                 TileError *error)
{
    Fingerprint status;
    if (!job_check_before(job, &status, error))
        return false;
    bool ok = make_outputs(job, folder, options, trace, error);
    return job_check_after(job, status, !ok, error) && ok;
}
