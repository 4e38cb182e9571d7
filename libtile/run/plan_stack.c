// Finds the members of a stack: the scenes of one cell and period.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"
#include "base/utc.h"
#include "plugin/job_file.h"
#include "run/period.h"
#include "run/plan.h"

#define ANY_SOURCE "any"
#define MANY_SOURCES "MULTI"

typedef struct {
    Subject subject;
    char name[SCENE_TEXT_SIZE];
    int64_t time;
    const char *acquisition; // NULL if unknown
    const char *processed;
} Candidate;

typedef struct {
    Candidate *items;
    size_t count;
} Candidates;

static Period period_for(const Recipe *recipe, int day)
{
    PeriodRule rule = {PERIOD_MONTH, 0};
    return period_rule_parse(tags_get(recipe->parameters, PARAMETER_PERIOD), &rule)
               ? period_of_day(rule, day)
               : (Period){0};
}

// In capitals, so that the name does not depend on how the user typed it.
static bool name_source(const Recipe *recipe, const char *key, char out[SHORT_FIELD_SIZE],
                        TileError *error)
{
    const char *value = tags_get(recipe->parameters, key);
    if (!value || strcasecmp(value, ANY_SOURCE) == 0)
        value = MANY_SOURCES;
    if (!name_is_field(value, SHORT_FIELD_SIZE))
        return fail(error, "%s=%s: write it as in the tiles' names", key, value);
    for (size_t i = 0; i <= strlen(value); i++)
        out[i] = (char)toupper((unsigned char)value[i]);
    return true;
}

bool plan_stack_subject(const Recipe *recipe, Subject *subject, TileError *error)
{
    if (subject->scene.day == 0)
        return fail(error, "has no date, so it is in no period; cut it with --date");
    Period period = period_for(recipe, subject->scene.day);
    SceneName name = {.day = period.first_day};
    text_format(name.id, sizeof name.id, "%s", period.length);
    if (!name_source(recipe, PARAMETER_SATELLITE, name.satellite, error) ||
        !name_source(recipe, PARAMETER_SENSOR, name.sensor, error))
        return false;
    subject->scene = name;
    return true;
}

static bool selects(const char *stack_field, const char *field)
{
    return strcmp(stack_field, MANY_SOURCES) == 0 || strcasecmp(stack_field, field) == 0;
}

bool plan_stack_selects(const SceneName *stack, const SceneName *scene)
{
    return selects(stack->satellite, scene->satellite) && selects(stack->sensor, scene->sensor);
}

static bool add_candidate(Survey *survey, const Subject *subject, Candidates *candidates,
                          TileError *error)
{
    const json_t *bands =
        survey_await_cut(survey, subject, error) ? survey_bands(survey, subject, error) : NULL;
    if (!bands)
        return false;
    Candidate *candidate = ARRAY_APPEND(candidates->items, candidates->count);
    if (!candidate)
        return fail_memory(error);
    const Tags *tags = survey_any_tags(bands);
    const char *acquired = tags_get(tags, TAG_ACQUIRED);
    candidate->subject = *subject;
    scene_name_format(&subject->scene, candidate->name);
    if (!acquired || !utc_parse(acquired, &candidate->time))
        candidate->time = utc_start_of_day(subject->scene.day);
    candidate->acquisition = tags_get(tags, TAG_ACQUISITION);
    candidate->processed = tags_get(tags, TAG_PROCESSED) ? tags_get(tags, TAG_PROCESSED) : "";
    return true;
}

static int compare_times(const void *a, const void *b)
{
    const Candidate *first = a;
    const Candidate *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return strcmp(first->name, second->name);
}

static bool list_candidates(Survey *survey, const Job *job, Candidates *candidates,
                            TileError *error)
{
    const SceneName *stack = &job->subject.scene;
    Period period = period_for(job->recipe, stack->day);
    TileName *names = NULL;
    size_t count = 0;
    bool ok = survey_list_cell(job->subject.archive, job->subject.cell, "", &names, &count, error);
    char last[SCENE_TEXT_SIZE] = "";
    for (size_t i = 0; ok && i < count; i++) {
        Subject subject = job->subject;
        subject.scene = names[i].scene;
        char name[SCENE_TEXT_SIZE];
        if (subject.scene.day >= period.first_day && subject.scene.day <= period.last_day &&
            plan_stack_selects(stack, &subject.scene) &&
            strcmp(scene_name_format(&subject.scene, name), last) != 0) {
            memcpy(last, name, sizeof last);
            ok = add_candidate(survey, &subject, candidates, error);
        }
    }
    free(names);
    if (candidates->count > 1)
        qsort(candidates->items, candidates->count, sizeof *candidates->items, compare_times);
    return ok;
}

static bool is_superseded(const Candidates *candidates, const Candidate *candidate)
{
    for (size_t i = 0; candidate->acquisition && i < candidates->count; i++) {
        const Candidate *other = &candidates->items[i];
        if (!other->acquisition || strcmp(other->acquisition, candidate->acquisition) != 0)
            continue;
        int order = strcmp(other->processed, candidate->processed);
        if (order > 0 || (order == 0 && strcmp(other->name, candidate->name) > 0))
            return true;
    }
    return false;
}

static bool add_member(Planner *planner, Job *job, const Candidate *candidate, TileError *error)
{
    size_t before = job->input_count;
    char time[UTC_TEXT_SIZE];
    if (plan_inputs(planner, job, &candidate->subject, (int)json_array_size(job->members), error))
        return json_array_append_new(
                   job->members, json_pack("{ss ss}", JOB_KEY_SCENE, candidate->name, JOB_KEY_TIME,
                                           utc_format(candidate->time, time))) == 0 ||
               fail_memory(error);
    // A scene that has what is being stacked is never left out silently.
    if (planner->survey.obstacle == OBSTACLE_LACK && job->input_count > before)
        planner->survey.obstacle = OBSTACLE_FAULT;
    job_drop_inputs(job, before);
    return fail_within(error, "%s", candidate->name);
}

// A scene without the first input, such as a map of land cover, is no member. That is an error only
// if no member is left.
static bool add_members(Planner *planner, Job *job, const Candidates *candidates, TileError *error)
{
    Obstacle *obstacle = &planner->survey.obstacle;
    Obstacle if_none = OBSTACLE_NOTHING;
    TileError why_none = {"no scene is selected"};
    for (const Candidate *at = candidates->items; at && at < candidates->items + candidates->count;
         at++) {
        if (is_superseded(candidates, at) || add_member(planner, job, at, error))
            continue;
        if (*obstacle != OBSTACLE_LACK && *obstacle != OBSTACLE_NOTHING)
            return false;
        if (*obstacle == OBSTACLE_LACK) {
            if_none = OBSTACLE_LACK;
            why_none = *error;
        }
        *obstacle = OBSTACLE_FAULT;
    }
    if (json_array_size(job->members) > 0)
        return true;
    *obstacle = if_none;
    *error = why_none;
    return false;
}

bool plan_members(Planner *planner, Job *job, TileError *error)
{
    Candidates candidates = {0};
    job->members = json_array();
    bool ok = list_candidates(&planner->survey, job, &candidates, error) &&
              add_members(planner, job, &candidates, error);
    free(candidates.items);
    return ok;
}
