#include "federation/part_placement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/json_support.h"
#include "base/report.h"
#include "federation/site_plan.h"

static const double USUAL_BYTES_PER_SECOND = 1e7;
static const double USUAL_JOB_SECONDS = 1;
static const double RESULT_SHARE = 0.25; // of the inputs' bytes: one band of four

// Inputs that are fetched fill the archive for good, so that must save some time.
static const double SECONDS_WORTH_COPYING = 60;

enum { MIN_PART = 8, PARTS_IN_A_JOB_GROUP = 8, SPARE_PARTS = 2 };

typedef struct {
    const char *name, *state;
    double bytes_per_second;
    double parts; // that it has now
} SiteState;

typedef struct {
    SiteState *site;
    SiteOffer offer;
} Candidate;

typedef struct {
    SiteState *sites, *self;
    size_t site_count;
    bool is_preview;
    PlacementHandler *handler;
    void *context;

    // These are of the lane that is being placed.
    SiteService service;
    WaitingJobs *groups;
    size_t group_count;
    Candidate *candidates; // this site first
    size_t candidate_count;
} PlacementRound;

// Another site's figures are held within bounds.
static double number_in(const json_t *object, const char *key, double max, double otherwise)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? fmin(fmax(json_number_value(value), 0), max) : otherwise;
}

static SiteOffer offer_of(const json_t *offer)
{
    static const double MAX_FIGURE = 1e12, MAX_CORES = 1e6, MAX_CHANCE = 0.9;
    return (SiteOffer){.cores = number_in(offer, "cores", MAX_CORES, 0),
                       .job_seconds = number_in(offer, "job_seconds", MAX_FIGURE, NAN),
                       .backlog_seconds = number_in(offer, "backlog_seconds", MAX_FIGURE, 0),
                       .restart_chance = number_in(offer, "restart_chance", MAX_CHANCE, 0),
                       .core_hour_cost = number_in(offer, "cost", MAX_FIGURE, 0)};
}

static WaitingJobs group_of(const json_t *lane, const json_t *row)
{
    json_t *kind = json_object_get(row, "kind");
    return (WaitingJobs){
        .lane = (long)member_number(lane, "id"),
        .kind = kind,
        .jobs = (long)member_number(row, "jobs"),
        .job_bytes = number_in(row, "bytes", INFINITY, 0),
        .holders = json_object_get(kind, "holders"),
        .excluded_sites = json_object_get(kind, "excluded_sites"),
        .sources = json_object_get(kind, "sources"),
        .stalled_at = member_text(kind, "stalled_at"),
        .has_failed = member_is_true(kind, "has_failed"),
    };
}

// Returns NULL if it is no longer linked.
static SiteState *find_site(const PlacementRound *round, const char *name)
{
    for (size_t i = 0; name && i < round->site_count; i++)
        if (strcmp(round->sites[i].name, name) == 0)
            return &round->sites[i];
    return NULL;
}

// A site that has never run the algorithm is taken to be as fast as the others.
static void guess_job_seconds(PlacementRound *round)
{
    Candidate *end = round->candidates + round->candidate_count;
    double sum = 0;
    int known = 0;
    for (const Candidate *it = round->candidates; it < end; it++) {
        known += !isnan(it->offer.job_seconds);
        sum += isnan(it->offer.job_seconds) ? 0 : it->offer.job_seconds;
    }
    for (Candidate *it = round->candidates; it < end; it++)
        if (isnan(it->offer.job_seconds))
            it->offer.job_seconds = known > 0 ? sum / known : USUAL_JOB_SECONDS;
}

static bool ask_for_quotes(const RpcClient *client, const PlacementRound *round, json_t *terms,
                           RpcRequests *requests, TileError *error)
{
    for (const SiteState *site = round->sites; site < round->sites + round->site_count; site++) {
        bool holds = false;
        for (size_t i = 0; i < round->group_count; i++)
            holds |= array_has_text(round->groups[i].holders, site->name);
        if (holds && site != round->self && strcmp(site->state, "alive") == 0 &&
            !rpc_requests_add(requests, site->name, KIND_QUOTE, json_incref(terms), error))
            return false;
    }
    return sites_ask(client, requests, error);
}

// The speed of the slowest source, or 0 if some input is only at sites that are out of reach.
static double speed_to_here(const PlacementRound *round, const WaitingJobs *group)
{
    double slowest = INFINITY;
    for (size_t i = 0; i < json_array_size(group->sources); i++) {
        const json_t *names = json_array_get(group->sources, i);
        double best = 0;
        for (size_t at = 0; at < json_array_size(names); at++) {
            const SiteState *site = find_site(round, item_text(names, at));
            if (site && strcmp(site->state, "unreachable") != 0)
                best = fmax(best, site->bytes_per_second);
        }
        slowest = fmin(slowest, best);
    }
    return slowest;
}

// It is infinite if the site cannot have the part.
static double transfer_seconds(const PlacementRound *round, const SiteState *site,
                               const WaitingJobs *group, long jobs)
{
    double bytes = (double)jobs * group->job_bytes;
    if (site == round->self) {
        double speed = speed_to_here(round, group);
        return speed == 0 ? INFINITY : isinf(speed) ? 0 : SECONDS_WORTH_COPYING + bytes / speed;
    }
    if (!array_has_text(group->holders, site->name) ||
        array_has_text(group->excluded_sites, site->name))
        return INFINITY;
    return RESULT_SHARE * bytes / site->bytes_per_second;
}

// Jobs that have stalled or failed go only where a worker is waiting for them.
static Candidate *best_candidate(const PlacementRound *round, const WaitingJobs *group, long jobs,
                                 SiteQuote *best_quote)
{
    bool needs_worker = group->stalled_at || group->has_failed;
    Candidate *best = NULL;
    for (Candidate *it = round->candidates; it < round->candidates + round->candidate_count; it++) {
        SitePart part = {(double)jobs, transfer_seconds(round, it->site, group, jobs)};
        if (isinf(part.transfer_seconds) || (needs_worker && it->offer.cores == 0) ||
            (group->stalled_at && strcmp(group->stalled_at, it->site->name) == 0))
            continue;
        SiteQuote quote = site_quote(it->offer, part);
        if (!best || site_quote_is_better(quote, *best_quote, round->service)) {
            best = it;
            *best_quote = quote;
        }
    }
    return best;
}

// This site could run any group whose inputs it can fetch, so the obstacle is a source.
static TileError obstacle_of(const PlacementRound *round, const WaitingJobs *group, long jobs)
{
    TileError text = {0};
    for (size_t i = 0; i < json_array_size(group->sources); i++) {
        const json_t *names = json_array_get(group->sources, i);
        for (size_t at = 0; item_text(names, at); at++) {
            const SiteState *site = find_site(round, item_text(names, at));
            const char *state = site ? site->state : "no longer linked";
            if (strcmp(state, "alive") != 0 && strcmp(state, "bad") != 0)
                error_set(&text, "%ld %s tiles of site %s, which is %s", jobs,
                          jobs == 1 ? "job needs" : "jobs need", item_text(names, at), state);
        }
    }
    return text;
}

static bool leave_unplaced(const PlacementRound *round, const WaitingJobs *group, long jobs,
                           TileError *error)
{
    if (group->stalled_at)
        return true;
    TileError obstacle = obstacle_of(round, group, jobs);
    PartPlacement placement = {group, jobs, .obstacle = obstacle.message,
                               .is_hopeless = group->has_failed && speed_to_here(round, group) > 0};
    return round->handler(round->context, &placement, error);
}

static bool place_group(PlacementRound *round, const WaitingJobs *group, TileError *error)
{
    long size =
        (long)fmin(fmax(ceil((double)group->jobs / PARTS_IN_A_JOB_GROUP), MIN_PART), MAX_PART);
    for (long left = group->jobs; left > 0; left -= size) {
        PartPlacement placement = {group, .jobs = left < size ? left : size};
        Candidate *best = best_candidate(round, group, placement.jobs, &placement.quote);
        if (!best)
            return leave_unplaced(round, group, left, error);
        if (!round->is_preview && best->site->parts >= SPARE_PARTS + best->offer.cores)
            return true;
        placement.site = best->site->name;
        if (!round->handler(round->context, &placement, error))
            return false;
        best->offer = site_offer_after(best->offer, placement.quote);
        best->site->parts++;
    }
    return true;
}

// A site that is silent would not give its tiles either.
static void take_quotes(PlacementRound *round, SiteOffer own, const RpcRequests *quotes)
{
    *ARRAY_APPEND(round->candidates, round->candidate_count) = (Candidate){round->self, own};
    for (const RpcRequest *it = quotes->items; it < quotes->items + quotes->count; it++) {
        SiteState *site = find_site(round, it->site);
        if (it->answer)
            *ARRAY_APPEND(round->candidates, round->candidate_count) =
                (Candidate){site, offer_of(it->answer)};
        else if (round->is_preview)
            report_warning("%s", it->fault.message);
        if (site && !it->answer && !it->is_refused)
            site->state = "unreachable";
    }
    guess_job_seconds(round);
}

static bool place_lane(const RpcClient *client, PlacementRound round, const json_t *lane,
                       TileError *error)
{
    const json_t *seconds = json_object_get(lane, "seconds_left");
    round.service = (SiteService){member_is_true(lane, "least_cost"),
                                  json_is_number(seconds) ? json_number_value(seconds) : INFINITY};
    const json_t *rows = json_object_get(lane, "groups");
    for (size_t i = 0; i < json_array_size(rows); i++)
        *ARRAY_APPEND(round.groups, round.group_count) = group_of(lane, json_array_get(rows, i));
    RpcRequests quotes = {0};
    bool ok = ask_for_quotes(client, &round, json_object_get(lane, "terms"), &quotes, error);
    if (ok)
        take_quotes(&round, offer_of(json_object_get(lane, "offer")), &quotes);
    for (size_t i = 0; ok && i < round.group_count; i++)
        ok = place_group(&round, &round.groups[i], error);
    free(round.groups);
    free(round.candidates);
    rpc_requests_free(&quotes);
    return ok;
}

bool place_parts(const RpcClient *client, const json_t *dealing, bool is_preview,
                 PlacementHandler *handler, void *context, TileError *error)
{
    PlacementRound round = {.is_preview = is_preview, .handler = handler, .context = context};
    const char *name = NULL;
    const json_t *row = NULL;
    json_object_foreach (json_object_get(dealing, "sites"), name, row)
        *ARRAY_APPEND(round.sites, round.site_count) = (SiteState){
            name, member_text(row, "state"),
            number_in(row, "speed", INFINITY, USUAL_BYTES_PER_SECOND), member_number(row, "parts")};
    // This site is not among them until its agent has run.
    SiteState unlisted = {member_text(dealing, "self"), .state = "alive"};
    SiteState *listed = find_site(&round, unlisted.name);
    round.self = listed ? listed : &unlisted;
    const json_t *lanes = json_object_get(dealing, "lanes");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(lanes); i++)
        ok = place_lane(client, round, json_array_get(lanes, i), error);
    free(round.sites);
    return ok;
}
