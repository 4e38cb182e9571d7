#include "exec/input_check.h"

#include "base/file.h"
#include "plan/band_cache.h"
#include "plan/band_file.h"
#include "plan/product_store.h"
#include "raster/raster.h"
#include "sensor/sensor_files.h"

// The path of an input's file with that index; false past the last.
static bool input_file(const JobInput *input, size_t index, char path[PATH_MAX])
{
    TileError ignored;
    if (input->ancillary)
        return index < input->ancillary->cell_count &&
               ancillary_tile_path(input->ancillary, input->ancillary->cells[index], path,
                                   &ignored);
    return index == 0 &&
           path_format(path, &ignored, "%s",
                       input->maker ? input->maker->outputs[input->output].path : input->path);
}

static Fingerprint status_of_inputs(const Job *job)
{
    Fingerprint status = {0};
    char path[PATH_MAX];
    for (size_t i = 0; i < job->input_count; i++)
        for (size_t at = 0; input_file(&job->inputs[i], at, path); at++)
            fingerprint_add_status(&status, path);
    const char *name = NULL;
    const json_t *planned = NULL;
    TileError absence;
    json_object_foreach (job->sensor_files, name, planned)
        if (sensor_file_locate(name, path, &absence))
            fingerprint_add_status(&status, path);
    return status;
}

static bool note_change(const char *what, TileError *error)
{
    return fail_as(error, TILE_ERROR_OUTDATED,
                   "%s changed while the job waited or ran; run it again", what);
}

static bool check_sensor_files(Job *job, TileError *error)
{
    const char *name = NULL;
    const json_t *planned = NULL;
    json_object_foreach (job->sensor_files, name, planned) {
        char text[FINGERPRINT_TEXT_SIZE];
        Fingerprint print;
        if (!sensor_file_fingerprint(name, &print, error))
            return false;
        if (!tags_equal(job->sensor_files, name, fingerprint_text(print, text)))
            return note_change(name, error);
    }
    return true;
}

static bool check_made_input(const JobInput *input, StoreCheck check, TileError *error)
{
    if (store_check_output(input->maker, input->output, check, error))
        return true;
    error->code = TILE_ERROR_OUTDATED;
    return fail_within(error, "its input %s", input->label);
}

static bool is_as_planned(const JobInput *input, TileError *error)
{
    if (input->file_state.hash != 0 && band_file_state(input->path).hash == input->file_state.hash)
        return true;
    Fingerprint print;
    bool is_read = input->ancillary ? ancillary_fingerprint(input->ancillary, &print, error)
                                    : file_content(input->path, &print, error);
    return is_read && print.hash == input->fingerprint.hash;
}

static bool check_cut_input(const JobInput *input, StoreCheck check, TileError *error)
{
    if (input->is_expired)
        return fail(error, "its input %s has expired; cut the scene again", input->label);
    if (!is_as_planned(input, error))
        return note_change(input->label, error);
    char path[PATH_MAX];
    for (size_t i = 0; check == STORE_CHECK_ALL && input_file(input, i, path); i++)
        if (!raster_verify(path, error))
            return false;
    return true;
}

// Built-in programs check the tiles that they read, but not a scene stage's files.
static StoreCheck check_for(const Job *job, const JobInput *input)
{
    bool is_tile = !input->maker || job_stage(input->maker) == STAGE_CELL;
    return job->recipe->algorithm->is_built_in && is_tile ? STORE_CHECK_HEADER : STORE_CHECK_ALL;
}

bool job_check_before(Job *job, Fingerprint *status, TileError *error)
{
    *status = status_of_inputs(job);
    for (size_t i = 0; i < job->input_count; i++) {
        const JobInput *input = &job->inputs[i];
        if (!(input->maker ? check_made_input : check_cut_input)(input, check_for(job, input),
                                                                 error))
            return false;
    }
    return check_sensor_files(job, error) && source_files_check(&job->recipe->sources, error);
}

bool job_check_after(Job *job, Fingerprint status, bool has_failed, TileError *error)
{
    if (status_of_inputs(job).hash != status.hash)
        return note_change("an input", error);
    for (size_t i = 0; has_failed && i < job->input_count; i++)
        if (job->inputs[i].maker && !check_made_input(&job->inputs[i], STORE_CHECK_ALL, error))
            return false;
    return has_failed || source_files_check_unwritten(&job->recipe->sources, error);
}
