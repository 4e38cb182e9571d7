#include "plan/provenance.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utc.h"

static const char *const CARRIED_TAGS[] = {
    TAG_ACQUIRED,       TAG_ACQUISITION,     TAG_PROCESSED,           TAG_CLOUD_PERCENT,
    TAG_SUN "_ZENITH",  TAG_SUN "_AZIMUTH",  TAG_SUN "_ZENITH_GRID",  TAG_SUN "_AZIMUTH_GRID",
    TAG_VIEW "_ZENITH", TAG_VIEW "_AZIMUTH", TAG_VIEW "_ZENITH_GRID", TAG_VIEW "_AZIMUTH_GRID",
};

// A collection's name may depend on a file's path, so only a label's last part counts.
static void add_input(const JobInput *input, Fingerprint *print)
{
    fingerprint_add_text(print, input->name);
    fingerprint_add_text(print, path_base(input->label));
    fingerprint_add_print(print, input->fingerprint);
}

// A file's content stands in for its path.
static void add_parameters(const Recipe *recipe, Fingerprint *print)
{
    Tags *values = json_copy(recipe->parameters);
    json_object_update(values, recipe->file_prints);
    fingerprint_add_tags_unordered(print, values, NULL);
    json_decref(values);
}

// Why a scene was left out may name a path, so only its name counts.
static void add_members(const Job *job, Fingerprint *print)
{
    const char *scene = NULL;
    const json_t *reason = NULL;
    json_object_foreach (job->left_out, scene, reason)
        fingerprint_add_text(print, scene);
    char *members = json_dumps(job->members, JSON_COMPACT | JSON_SORT_KEYS);

    fingerprint_add_text(print, members);
    free(members);
}

// Stored products are compared with this, so a change to what goes into it makes them all stale.
// `scene_tags` are those that the outputs will get.
static void take_fingerprint(Job *job, const Tags *scene_tags)
{
    const Recipe *recipe = job->recipe;
    char subject[TILE_TEXT_SIZE];
    Fingerprint *print = &job->fingerprint;
    fingerprint_add_text(print, recipe->manifest->name);
    fingerprint_add_print(print, (Fingerprint){(uint64_t)recipe->manifest->version});
    fingerprint_add_print(print, recipe->code);
    fingerprint_add_text(print, subject_format(&job->subject, subject));
    fingerprint_add_tags_unordered(print, scene_tags, NULL);
    fingerprint_add_tags_unordered(print, job->sensor_files, NULL);
    for (size_t i = 0; i < job->input_count; i++)
        add_input(&job->inputs[i], print);
    add_parameters(recipe, print);
    if (job->members)
        add_members(job, print);
}

static void set_json(Tags *tags, const char *name, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    tags_set(tags, name, text);
    free(text);
}

static void add_files(Tags *inputs, const char *folder, Tags *prints)
{
    const char *name = NULL;
    json_t *print = NULL;
    json_object_foreach (prints, name, print) {
        char label[PATH_MAX];
        text_format(label, sizeof label, "%s/%s", folder, name);
        json_object_set(inputs, label, print);
    }
}

static void set_inputs(const Job *job, Tags *tags)
{
    char text[FINGERPRINT_TEXT_SIZE];
    Tags *inputs = json_object();
    add_files(inputs, "sensors", job->sensor_files);
    add_files(inputs, "parameters", job->recipe->file_prints);
    for (size_t i = 0; i < job->input_count; i++)
        tags_set(inputs, job->inputs[i].label, fingerprint_text(job->inputs[i].fingerprint, text));
    set_json(tags, TAG_INPUTS, inputs);
    json_decref(inputs);
}

static void set_scene(const Job *job, const Tags *scene_tags, Tags *tags)
{
    const SceneName *scene = &job->subject.scene;
    char name[SCENE_TEXT_SIZE];
    tags_set(tags, TAG_SCENE, scene_name_format(scene, name));
    tags_set(tags, TAG_SATELLITE, scene->satellite);
    tags_set(tags, TAG_SENSOR, scene->sensor);
    if (scene->day != 0) {
        char date[UTC_TEXT_SIZE];
        tags_set(tags, TAG_ACQUIRED, utc_format_day(scene->day, date));
    }
    for (size_t i = 0; i < COUNT_OF(CARRIED_TAGS); i++)
        json_object_set(tags, CARRIED_TAGS[i], json_object_get(scene_tags, CARRIED_TAGS[i]));
    if (job->is_provisional)
        tags_set(tags, TAG_PROVISIONAL, "yes");
}

void provenance_record(Job *job, const Tags *scene_tags)
{
    const Recipe *recipe = job->recipe;
    char text[FINGERPRINT_TEXT_SIZE];
    Tags *tags = job->provenance = json_object();
    for (size_t i = 0; i < job->input_count; i++)
        job->is_provisional |= job->inputs[i].is_provisional;
    set_scene(job, scene_tags, tags);
    take_fingerprint(job, tags);
    if (json_object_size(job->left_out) > 0)
        set_json(tags, TAG_LEFT_OUT, job->left_out);
    tags_set(tags, TAG_ALGORITHM, recipe->manifest->name);
    tags_set_number(tags, TAG_ALGORITHM_VERSION, (double)recipe->manifest->version);
    tags_set_number(tags, TAG_ALGORITHM_REVISION, (double)recipe->manifest->revision);
    set_json(tags, TAG_PARAMETERS, recipe->effective);
    set_json(tags, TAG_CHANGED_PARAMETERS, recipe->changed);
    set_inputs(job, tags);
    tags_set(tags, TAG_FINGERPRINT, fingerprint_text(job->fingerprint, text));
}

Tags *provenance_of_step(const Job *job, size_t output)
{
    char name[SCENE_TEXT_SIZE];
    char date[UTC_TEXT_SIZE];
    SceneName scene = job_output_name(job, output).scene;
    if (!job->outputs[output].step.first_day)
        return json_object();
    return json_pack("{ss ss}", TAG_SCENE, scene_name_format(&scene, name), TAG_ACQUIRED,
                     utc_format_day(scene.day, date));
}

json_t *provenance_read_tag(const Tags *tags, const char *name)
{
    const char *text = tags_get(tags, name);
    return text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
}

static bool find_difference(Tags *before, Tags *now, const char *kind, TileError *reason)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (now, key, value) {
        const json_t *old = json_object_get(before, key);
        if (!json_equal(old, value)) {
            error_set(reason, "%s %s %s", kind, key, old ? "changed" : "is new");
            return true;
        }
    }
    json_object_foreach (before, key, value) {
        if (!json_object_get(now, key)) {
            error_set(reason, "%s %s is no longer used", kind, key);
            return true;
        }
    }
    return false;
}

static bool differs_in(const Job *job, const Tags *tags, const char *name, const char *kind,
                       TileError *reason)
{
    json_t *before = provenance_read_tag(tags, name);
    json_t *now = provenance_read_tag(job->provenance, name);
    bool differs = find_difference(before, now, kind, reason);
    json_decref(before);
    json_decref(now);
    return differs;
}

static bool has_same_scene_tags(const Job *job, const Tags *tags)
{
    for (size_t i = 0; i < COUNT_OF(CARRIED_TAGS); i++) {
        const char *planned = tags_get(job->provenance, CARRIED_TAGS[i]);
        if (planned && !tags_equal(tags, CARRIED_TAGS[i], planned))
            return false;
    }
    return true;
}

void provenance_compare(const Job *job, const Tags *tags, TileError *reason)
{
    const char *revision = tags_get(tags, TAG_ALGORITHM_REVISION);
    if (!tags_get(tags, TAG_FINGERPRINT))
        error_set(reason, "it has no fingerprint");
    else if (!revision)
        error_set(reason, "it was made by a release that recorded no revision");
    else if (!tags_equal(job->provenance, TAG_ALGORITHM_REVISION, revision))
        error_set(reason, "it was made by revision %s of the algorithm, not %ld", revision,
                  job->recipe->manifest->revision);
    else if (!differs_in(job, tags, TAG_PARAMETERS, "parameter", reason) &&
             !differs_in(job, tags, TAG_INPUTS, "input", reason) &&
             !differs_in(job, tags, TAG_LEFT_OUT, "left-out scene", reason))
        error_set(reason, has_same_scene_tags(job, tags) ? "the algorithm changed"
                                                         : "the scene's time or angles changed");
}
