#include "order/order_plan.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/json_support.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/text.h"
#include "order/inbox.h"
#include "order/receipt.h"
#include "plan/plan.h"
#include "plan/product_store.h"
#include "plan/verdicts.h"

// Past either limit, missing products are queued unplanned, and workers find what they need.
static const double MAX_PLANNING_SECONDS = 5;
enum { MAX_GRAPH_JOBS = 50000, TARGETS_AT_ONCE = 16 };

enum { COLUMN_PLACE, COLUMN_AWAITED, COLUMN_TILES, COLUMN_FINGERPRINT };

// What the catalogue knows of a target.
typedef struct {
    bool is_queued, is_made;
    size_t tiles;
    const char *fingerprint;
    StampedVerdict stamped;
} TargetState;

// One lane's targets, as they are sorted out.
typedef struct {
    OrderPlan *order_plan;
    const Recipe *recipe; // NULL for packages
    bool follows_cut;     // the order may have jobs for these already
    Planner planner;
    Job *last; // keeps its scene stages planned for the next target
    Targets made, plain, unused;
} LaneBatch;

bool order_plan_open(OrderPlan *order_plan, TileError *error)
{
    order_plan->targets = json_array();
    order_plan->found = json_array();
    order_plan->unused = json_array();
    return sweep_open(order_plan->request, &order_plan->sweep, error);
}

void order_plan_close(OrderPlan *order_plan)
{
    sweep_close(&order_plan->sweep);
    json_decref(order_plan->targets);
    json_decref(order_plan->found);
    json_decref(order_plan->unused);
    graph_free(&order_plan->graph);
}

bool order_plan_found_no_use(const OrderPlan *order_plan)
{
    const OrderCounts *counts = &order_plan->counts;
    return counts->unusable > 0 && counts->unusable == counts->considered;
}

static bool is_watched(const OrderPlan *order_plan)
{
    return !order_plan->order && !order_plan->preview;
}

static PGresult *query_states(const OrderPlan *order_plan, const json_t *lane,
                              const Targets *targets, TileError *error)
{
    char order[NUMBER_TEXT_SIZE];
    text_format(order, sizeof order, "%ld", order_plan->order);
    char *request = request_dump_without_tiles(order_plan->request);
    char *spec = json_dumps(lane, JSON_COMPACT);
    json_t *subjects = targets_subjects(targets);
    PGresult *rows =
        sql_query(&order_plan->catalog->database, "SELECT * FROM target_states($1, $2, $3, $4)",
                  SQL_VALUES(request, order, spec, json_string_value(subjects)), error);
    free(request);
    free(spec);
    json_decref(subjects);
    return rows;
}

static void read_states(const PGresult *rows, TargetState *states)
{
    for (int row = 0; row < PQntuples(rows); row++) {
        TargetState *state = &states[sql_long(rows, row, COLUMN_PLACE) - 1];
        if (sql_text(rows, row, COLUMN_AWAITED)) {
            state->is_queued = true;
        } else {
            state->tiles = (size_t)sql_long(rows, row, COLUMN_TILES);
            state->fingerprint = sql_text(rows, row, COLUMN_FINGERPRINT);
        }
    }
}

static bool is_indexed(const Job *job, const TargetState *state)
{
    size_t tiles = 0;
    for (size_t i = 0; i < job->output_count; i++)
        tiles += !job->outputs[i].is_empty;
    if (tiles != state->tiles)
        return false;
    return tiles == 0 ||
           (state->fingerprint && tags_equal(job->provenance, TAG_FINGERPRINT, state->fingerprint));
}

// Reads every byte of the products that the index has, unless they are known to be made.
static void check_made(const LaneBatch *batch, const Targets *targets, TargetState *states)
{
    const OrderPlan *order_plan = batch->order_plan;
    size_t checked = 0;
#pragma omp parallel num_threads(order_plan->order ? 1 : cpu_count())
    {
        Planner planner = {0};
        Job *last = NULL;
#pragma omp for schedule(dynamic, TARGETS_AT_ONCE)
        for (size_t i = 0; i < targets->count; i++) {
            Subject subject;
            TileError ignored;
            if (states[i].tiles == 0 || states[i].is_made ||
                !subject_parse(&order_plan->catalog->archive, targets->items[i].subject, false,
                               &subject, &ignored))
                continue;
            Job *job = plan_job(&planner, batch->recipe, &subject, &ignored);
            states[i].is_made = job && store_find(job, &ignored) && is_indexed(job, &states[i]);
            job_release(last);
            last = job;
            if (is_watched(order_plan))
                report_progress("products checked",
                                __atomic_add_fetch(&checked, 1, __ATOMIC_RELAXED), 0);
        }
        job_release(last);
        inventory_close(&planner.inventory);
    }
}

static void find_made(const LaneBatch *batch, const Targets *targets, TargetState *states)
{
    const Archive *archive = &batch->order_plan->catalog->archive;
    Verdicts *verdicts = NULL;
    for (size_t i = 0; i < targets->count; i++) {
        Subject subject;
        if (states[i].tiles == 0 ||
            !subject_parse(archive, targets->items[i].subject, false, &subject, &(TileError){0}))
            continue;
        if (!verdicts)
            verdicts = verdicts_open(archive, batch->recipe);
        states[i].stamped = verdicts_find(verdicts, &subject);
        states[i].is_made =
            states[i].stamped.verdict == verdict_of_whole(states[i].fingerprint, states[i].tiles);
    }
    check_made(batch, targets, states);
    for (size_t i = 0; verdicts && i < targets->count; i++) {
        StampedVerdict *stamped = &states[i].stamped;
        Verdict whole = verdict_of_whole(states[i].fingerprint, states[i].tiles);
        if (states[i].is_made && stamped->verdict != whole)
            verdicts_note(verdicts, (StampedVerdict){stamped->subject, stamped->stamp, whole});
    }
    verdicts_close(verdicts);
}

static bool add_made(LaneBatch *batch, const Target *target, TileError *error)
{
    batch->order_plan->counts.made++;
    return targets_add(&batch->made, target->subject, target->size, error);
}

static void count_to_make(const LaneBatch *batch, const Target *target, const char *reason)
{
    OrderPlan *order_plan = batch->order_plan;
    order_plan->counts.to_make++;
    if (order_plan->preview && batch->recipe)
        fprintf(order_plan->preview, "make %s/%s: %s\n", batch->recipe->collection, target->subject,
                reason);
    else if (order_plan->preview)
        fprintf(order_plan->preview, "cut %s\n", target->subject);
}

static bool add_plain(LaneBatch *batch, const Target *target, TileError *error)
{
    if (!batch->follows_cut)
        return targets_add(&batch->plain, target->subject, target->size, error);
    graph_add_unplanned(&batch->order_plan->graph, batch->recipe, target->subject, target->size);
    return true;
}

static bool add_obstructed(LaneBatch *batch, const Target *target, const TargetState *state,
                           const TileError *fault, TileError *error)
{
    OrderCounts *counts = &batch->order_plan->counts;
    PlanFailure failure = batch->planner.inventory.failure;
    if (plan_found_no_use(&batch->planner)) {
        if (counts->unusable++ == 0)
            counts->first_unusable = *fault;
        return counts->unusable <= counts->considered ||
               targets_add(&batch->unused, target->subject, target->size, error);
    }
    // A job removes what was made while the cell still had valid pixels.
    if (failure == PLAN_NO_PIXELS && state->tiles == 0)
        return true;
    if (failure != PLAN_STILL_CUTTING && failure != PLAN_NO_PIXELS && counts->doomed++ == 0)
        counts->first_fault = *fault;
    count_to_make(batch, target, error_cause(fault, target->subject));
    return add_plain(batch, target, error);
}

static bool add_planned(LaneBatch *batch, const Target *target, const TargetState *state, Job *job,
                        TileError *error)
{
    JobGraph *graph = &batch->order_plan->graph;
    TileError reason;
    bool is_fresh = store_find(job, &reason);
    if (is_fresh && is_indexed(job, state))
        return add_made(batch, target, error);
    count_to_make(batch, target, is_fresh ? "it is made, but not in the index" : reason.message);
    if (is_fresh || json_array_size(graph->jobs) >= MAX_GRAPH_JOBS || !graph_job_has_needs(job))
        return add_plain(batch, target, error);
    graph_add(graph, &batch->planner.inventory, job, 0, batch->follows_cut);
    return true;
}

static bool plan_target(LaneBatch *batch, const Target *target, const TargetState *state,
                        TileError *error)
{
    Subject subject;
    TileError fault;
    if (!subject_parse(&batch->order_plan->catalog->archive, target->subject, false, &subject,
                       error))
        return false;
    Job *job = plan_job(&batch->planner, batch->recipe, &subject, &fault);
    job_release(batch->last);
    batch->last = job;
    return job ? add_planned(batch, target, state, job, error)
               : add_obstructed(batch, target, state, &fault, error);
}

static bool add_target(LaneBatch *batch, const Target *target, const TargetState *state,
                       TileError *error)
{
    OrderPlan *order_plan = batch->order_plan;
    if (state->is_made)
        return add_made(batch, target, error);
    if (state->is_queued && !batch->follows_cut) {
        order_plan->counts.left++;
        return add_plain(batch, target, error);
    }
    bool is_missing = state->tiles == 0;
    bool is_out_of_time =
        order_plan->planning_seconds > MAX_PLANNING_SECONDS && !order_plan_found_no_use(order_plan);
    if (!batch->recipe || (is_missing && is_out_of_time)) {
        count_to_make(batch, target, "it is not in the index");
        return add_plain(batch, target, error);
    }
    double start = clock_seconds();
    bool ok = plan_target(batch, target, state, error);
    order_plan->planning_seconds += is_missing ? clock_seconds() - start : 0;
    return ok;
}

static void add_found(OrderPlan *order_plan, const char *collection, const Targets *targets)
{
    if (targets->count > 0)
        json_array_append_new(order_plan->found, json_pack("{ss so}", "collection", collection,
                                                           "subjects", targets_subjects(targets)));
}

static void add_lane_targets(json_t *list, json_t *lane, const Targets *targets)
{
    if (targets->count > 0)
        json_array_append_new(list, json_pack("{sO so so}", "lane", lane, "subjects",
                                              targets_subjects(targets), "sizes",
                                              targets_sizes(targets)));
}

static void conclude(const LaneBatch *batch, json_t *lane)
{
    OrderPlan *order_plan = batch->order_plan;
    add_found(order_plan, member_text(lane, "collection"), &batch->made);
    add_lane_targets(order_plan->targets, lane, &batch->plain);
    add_lane_targets(order_plan->unused, lane, &batch->unused);
}

// Takes the lane over.
static bool add_batch(LaneBatch batch, json_t *lane, const Targets *targets, TileError *error)
{
    const OrderCounts *counts = &batch.order_plan->counts;
    if (counts->made + counts->left + counts->to_make + targets->count > MAX_TARGETS) {
        json_decref(lane);
        return fail(error, "an order may have %d jobs at most; sweep fewer values", MAX_TARGETS);
    }
    PGresult *rows = query_states(batch.order_plan, lane, targets, error);
    TargetState *states = memory_new(targets->count + 1, sizeof *states);
    bool ok = rows != NULL;
    if (ok) {
        read_states(rows, states);
        find_made(&batch, targets, states);
    }
    for (size_t i = 0; ok && i < targets->count; i++) {
        ok = add_target(&batch, &targets->items[i], &states[i], error);
        batch.order_plan->counts.considered++;
        if (is_watched(batch.order_plan))
            report_progress("jobs planned", i + 1, targets->count);
    }
    conclude(&batch, lane);
    job_release(batch.last);
    inventory_close(&batch.planner.inventory);
    targets_free(&batch.made);
    targets_free(&batch.plain);
    targets_free(&batch.unused);
    free(states);
    PQclear(rows);
    json_decref(lane);
    return ok;
}

static bool add_products(OrderPlan *order_plan, const Targets *scenes, bool follows_cut,
                         TileError *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < order_plan->sweep.count; i++) {
        const Recipe *recipe = order_plan->sweep.points[i].recipe;
        bool is_stack = recipe->dated_by != NULL;
        Targets stacks = {0};
        ok =
            (!is_stack ||
             targets_of_stacks(recipe, &order_plan->catalog->archive, scenes, &stacks, error)) &&
            add_batch(
                (LaneBatch){.order_plan = order_plan, .recipe = recipe, .follows_cut = follows_cut},
                graph_lane(recipe, STAGE_CELL, 0), is_stack ? &stacks : scenes, error);
        targets_free(&stacks);
    }
    return ok;
}

// Whoever cuts a package also plans what follows, and so needs its algorithms.
static json_t *cut_lane(const Sweep *sweep)
{
    json_t *required = json_array();
    for (size_t i = 0; i < sweep->count; i++) {
        json_t *lane = graph_lane(sweep->points[i].recipe, STAGE_CELL, 0);
        const json_t *names = json_object_get(lane, "requires");
        for (size_t at = 0; item_text(names, at); at++)
            if (!array_has_text(required, item_text(names, at)))
                json_array_append(required, json_array_get(names, at));
        json_decref(lane);
    }
    return json_pack("{ss ss so si}", "kind", "cut", "collection", CUT_COLLECTION, "requires",
                     required, "depth", sweep->count > 0);
}

// A package with a receipt needs no job, but what follows its cut may.
static bool add_packages(OrderPlan *order_plan, const Targets *packages, TileError *error)
{
    const json_t *options = json_object_get(order_plan->request, "cut_options");
    Targets uncut = {0};
    Targets scenes = {0};
    bool ok = receipts_sort_out(order_plan->catalog, options, packages, &uncut, &scenes, error) &&
              add_batch((LaneBatch){.order_plan = order_plan}, cut_lane(&order_plan->sweep), &uncut,
                        error) &&
              (scenes.count == 0 || order_plan_add_cut_scenes(order_plan, &scenes, error));
    targets_free(&uncut);
    targets_free(&scenes);
    return ok;
}

bool order_plan_add_request(OrderPlan *order_plan, TileError *error)
{
    Targets targets = {0};
    Catalog *catalog = order_plan->catalog;
    const Request *request = order_plan->request;
    bool ok =
        json_object_get(request, "cut")
            ? inbox_list_packages(catalog, request, order_plan->order != 0, &targets, error) &&
                  add_packages(order_plan, &targets, error)
            : targets_select(catalog, request, &targets, error) &&
                  add_products(order_plan, &targets, false, error);
    order_plan->counts.selected = targets.count;
    targets_free(&targets);
    return ok;
}

bool order_plan_add_cut_scenes(OrderPlan *order_plan, const Targets *scenes, TileError *error)
{
    if (order_plan->sweep.count > 0)
        return add_products(order_plan, scenes, true, error);
    add_found(order_plan, CUT_COLLECTION, scenes);
    return true;
}

void order_plan_take_unused(OrderPlan *order_plan)
{
    json_decref(order_plan->targets);
    order_plan->targets = json_incref(order_plan->unused);
}

static json_t *settled_keys(const OrderPlan *order_plan)
{
    const json_t *tiles = json_object_get(order_plan->request, "tiles");
    return json_pack("{ss* so*}", "algorithm",
                     order_plan->sweep.count > 0 ? order_plan->sweep.algorithm : NULL, "tiles",
                     tiles ? json_integer((json_int_t)order_plan->counts.selected) : NULL);
}

bool order_plan_send(const OrderPlan *order_plan, const char *statement, const char *first,
                     long *answer, TileError *error)
{
    const JobGraph *graph = &order_plan->graph;
    json_t *plan = json_pack(
        "{sO sO so so so*}", "goals", order_plan->targets, "found", order_plan->found, "graph",
        graph->jobs ? graph_to_json(graph) : json_null(), "settled", settled_keys(order_plan),
        "unusable", string_of_bytes(order_plan->counts.first_unusable.message));
    char *text = json_dumps(plan, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(plan);
    bool ok = sql_number(&order_plan->catalog->database, statement, SQL_VALUES(first, text), answer,
                         error);
    free(text);
    return ok;
}
