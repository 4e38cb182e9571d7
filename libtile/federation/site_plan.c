#include "federation/site_plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/array.h"
#include "base/json_support.h"
#include "base/report.h"
#include "order/job_graph.h"
#include "plan/plan.h"
#include "plan/sources.h"

enum { MAX_IDS = 2000 };

const char *recipe_code(const Recipe *recipe, char out[FINGERPRINT_TEXT_SIZE])
{
    return fingerprint_text(recipe_fingerprint(recipe), out);
}

typedef struct {
    Box box;
    int first_day, last_day;
    bool takes_any_scene;
    json_t *ids;
} Extent;

static void extend(Extent *extent, const Recipe *recipe, Subject subject)
{
    CellSet cells = plan_source_cells(recipe, subject.cell, ALL_LEVELS);
    DayRange days = plan_source_days(recipe, &subject);
    Box *box = &extent->box;
    for (size_t i = 0; i < cells.count; i++) {
        Box cell = cell_bounds(cells.cells[i]);
        *box = (Box){fmin(box->west, cell.west), fmin(box->south, cell.south),
                     fmax(box->east, cell.east), fmax(box->north, cell.north)};
    }
    free(cells.cells);
    extent->first_day = MIN(extent->first_day, days.first);
    extent->last_day = MAX(extent->last_day, days.last);
    extent->takes_any_scene |= recipe->uses_stack || json_object_size(extent->ids) > MAX_IDS;
    if (!extent->takes_any_scene)
        json_object_set(extent->ids, subject.scene.id, json_null());
}

static Request *request_of(const Extent *extent)
{
    Box box = extent->box;
    if (box.west > box.east)
        return json_pack("{ss}", "limit", "0");
    Request *request = json_pack("{sb so}", "all_processings", true, "bbox",
                                 json_sprintf("%.9f,%.9f,%.9f,%.9f", box.west, box.south,
                                              fmin(box.east, 180), fmin(box.north, 90)));
    if (extent->first_day > 0) {
        json_object_set_new(request, "from", json_sprintf("%08d", extent->first_day));
        json_object_set_new(request, "to", json_sprintf("%08d", extent->last_day));
    }
    StringList ids = object_keys(extent->ids);
    if (!extent->takes_any_scene)
        json_object_set_new(request, "id", array_of_list(&ids));
    list_free(&ids);
    return request;
}

static bool extend_by_jobs(Extent *extent, const Recipe *recipe, const Targets *scenes,
                           TileError *error)
{
    Targets stacks = {0};
    const Targets *targets = recipe->dated_by ? &stacks : scenes;
    bool ok = targets == scenes || targets_of_stacks(recipe, NULL, scenes, &stacks, error);
    for (size_t i = 0; ok && i < targets->count; i++) {
        Subject subject;
        ok = subject_parse(NULL, targets->items[i].subject, false, &subject, error);
        if (ok)
            extend(extent, recipe, subject);
    }
    targets_free(&stacks);
    return ok;
}

Request *site_plan_inventory_request(const Sweep *sweep, const Targets *scenes, TileError *error)
{
    Extent extent = {{180, 90, -180, -90}, INT_MAX, .ids = json_object()};
    bool ok = true;
    for (size_t i = 0; ok && i < sweep->count; i++)
        ok = extend_by_jobs(&extent, sweep->points[i].recipe, scenes, error);
    Request *request = ok ? request_of(&extent) : NULL;
    json_decref(extent.ids);
    return request;
}

// A scene in a cell, as an input of the jobs that read that subject.
typedef struct {
    char *subject; // only the cell, where stacks read it
    int day;
    const Replica *best;
} InputSet;

typedef struct {
    const SiteInventory *inventory;
    json_t *self;
    json_t *lacked;       // by name, the rows of site_lot
    InputSet *input_sets; // by subject
    size_t input_set_count;
} Planning;

static int compare_input_sets(const void *a, const void *b)
{
    return strcmp(((const InputSet *)a)->subject, ((const InputSet *)b)->subject);
}

static const char *input_key(const Recipe *recipe, const Subject *subject, char out[TILE_TEXT_SIZE])
{
    return recipe->uses_stack ? cell_format(subject->cell, out) : subject_format(subject, out);
}

static bool add_input_set(Planning *planning, const Recipe *recipe, const Replica *best,
                          TileError *error)
{
    Subject subject;
    if (!subject_parse(NULL, best->name, false, &subject, error))
        return false;
    char name[TILE_TEXT_SIZE];
    if (plan_stack_selects(recipe, &subject.scene))
        *ARRAY_APPEND(planning->input_sets, planning->input_set_count) =
            (InputSet){text_copy(input_key(recipe, &subject, name)), subject.scene.day, best};
    return true;
}

static bool list_input_sets(Planning *planning, const Recipe *recipe, TileError *error)
{
    const SiteInventory *inventory = planning->inventory;
    for (size_t i = 0; i < inventory->count;
         i += site_inventory_run(inventory, &inventory->items[i]))
        if (!add_input_set(planning, recipe, &inventory->items[i], error))
            return false;
    if (planning->input_set_count > 0)
        qsort(planning->input_sets, planning->input_set_count, sizeof *planning->input_sets,
              compare_input_sets);
    return true;
}

// The first of those with that subject, or NULL.
static const InputSet *find_input_sets(const Planning *planning, char *subject)
{
    const InputSet *input_set =
        planning->input_set_count == 0
            ? NULL
            : bsearch(&(InputSet){.subject = subject}, planning->input_sets,
                      planning->input_set_count, sizeof *planning->input_sets, compare_input_sets);
    while (input_set && input_set > planning->input_sets &&
           compare_input_sets(input_set - 1, input_set) == 0)
        input_set--;
    return input_set;
}

static json_t *sites_with(const Planning *planning, const Replica *best)
{
    json_t *sites = json_array();
    for (const Replica *it = best; it < best + site_inventory_run(planning->inventory, best); it++)
        if (it->content.hash == best->content.hash)
            json_array_append(sites, it->site ? it->site : planning->self);
    return sites;
}

typedef struct {
    json_t *holders; // NULL before the first input
    json_t *lacks;
    double bytes, size;
} JobInputs;

static void add_input(Planning *planning, JobInputs *inputs, const Replica *best)
{
    json_t *sites = sites_with(planning, best);
    if (!inputs->holders)
        inputs->holders = json_copy(sites);
    for (size_t i = json_array_size(inputs->holders); i-- > 0;)
        if (!array_has_text(sites, item_text(inputs->holders, i)))
            json_array_remove(inputs->holders, i);
    if (best->site) {
        inputs->bytes += best->bytes;
        json_array_append_new(inputs->lacks, json_string(best->name));
        if (!json_object_get(planning->lacked, best->name))
            json_object_set_new(
                planning->lacked, best->name,
                json_pack("{ss sO sO}", "name", best->name, "sites", sites, "bands", best->bands));
    }
    json_decref(sites);
}

static void add_cell(Planning *planning, JobInputs *inputs, const Recipe *recipe,
                     const Subject *centre, Cell cell)
{
    char name[TILE_TEXT_SIZE];
    DayRange days = plan_source_days(recipe, centre);
    bool is_own = box_meets_cell(cell_bounds(centre->cell), cell);
    input_key(recipe, &(Subject){.scene = centre->scene, .cell = cell}, name);
    const InputSet *end = planning->input_sets + planning->input_set_count;
    for (const InputSet *input_set = find_input_sets(planning, name);
         input_set && input_set < end && strcmp(input_set->subject, name) == 0; input_set++) {
        if (input_set->day < days.first || input_set->day > days.last)
            continue;
        add_input(planning, inputs, input_set->best);
        inputs->size += is_own ? input_set->best->size : 0;
    }
}

// A job whose own cell nobody has is left out, and counted.
static bool add_job(Planning *planning, const char *name, const Recipe *recipe, json_t *jobs,
                    TileError *error)
{
    Subject centre;
    if (!subject_parse(NULL, name, false, &centre, error))
        return false;
    JobInputs inputs = {.lacks = json_array()};
    CellSet cells = plan_source_cells(recipe, centre.cell, ALL_LEVELS);
    for (size_t i = 0; i < cells.count; i++)
        add_cell(planning, &inputs, recipe, &centre, cells.cells[i]);
    free(cells.cells);
    if (inputs.size > 0)
        json_array_append_new(jobs, json_pack("{ss sf sO sO sf}", "subject", name, "size",
                                              inputs.size, "holders", inputs.holders, "lacks",
                                              inputs.lacks, "bytes", inputs.bytes));
    json_decref(inputs.holders);
    json_decref(inputs.lacks);
    return true;
}

static bool add_lane(Planning *planning, const Recipe *recipe, const Targets *scenes, json_t *lanes,
                     TileError *error)
{
    Targets stacks = {0};
    const Targets *targets = recipe->dated_by ? &stacks : scenes;
    json_t *jobs = json_array();
    char code[FINGERPRINT_TEXT_SIZE];
    bool ok = (targets == scenes || targets_of_stacks(recipe, NULL, scenes, &stacks, error)) &&
              list_input_sets(planning, recipe, error);
    for (size_t i = 0; ok && i < targets->count; i++)
        ok = add_job(planning, targets->items[i].subject, recipe, jobs, error);
    if (ok && json_array_size(jobs) < targets->count)
        report_warning("%zu jobs of %s are left out: no site that answered shares their cut tiles",
                       targets->count - json_array_size(jobs), recipe->collection);
    json_array_append_new(lanes, json_pack("{so ss sO}", "spec", graph_lane(recipe, STAGE_CELL, 0),
                                           "code", recipe_code(recipe, code), "jobs", jobs));
    json_decref(jobs);
    targets_free(&stacks);
    while (planning->input_set_count > 0)
        free(planning->input_sets[--planning->input_set_count].subject);
    return ok;
}

json_t *site_plan(const Sweep *sweep, const Targets *scenes, const SiteInventory *inventory,
                  const char *self, TileError *error)
{
    Planning planning = {inventory, json_string(self), .lacked = json_object()};
    json_t *plan = json_pack("{s[] s[]}", "lanes", "lots");
    bool ok = true;
    for (size_t i = 0; ok && i < sweep->count; i++)
        ok = add_lane(&planning, sweep->points[i].recipe, scenes, json_object_get(plan, "lanes"),
                      error);
    const char *name = NULL;
    json_t *row = NULL;
    json_object_foreach (planning.lacked, name, row)
        json_array_append(json_object_get(plan, "lots"), row);
    free(planning.input_sets);
    json_decref(planning.lacked);
    json_decref(planning.self);
    if (ok)
        return plan;
    json_decref(plan);
    return NULL;
}
