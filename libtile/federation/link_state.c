#include "federation/link_state.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "base/json_support.h"
#include "base/report.h"
#include "base/text.h"
#include "base/utc.h"
#include "federation/link_state.sql.inc"
#include "raster/tags.h"

enum { MILLISECONDS = 1000, OUTBIDS_BEFORE_WARNING = 3 };

Neighbour *network_neighbour(const Network *network, const char *name)
{
    for (size_t i = 0; i < network->neighbour_count; i++)
        if (strcmp(network->neighbours[i].name, name) == 0)
            return &network->neighbours[i];
    return NULL;
}

// Releases the body.
static void tell(const Network *network, const Neighbour *neighbour, const char *kind, json_t *body)
{
    Envelope envelope = {0};
    text_format(envelope.kind, KIND_SIZE, "%s", kind);
    memcpy(envelope.origin, network->topology.self, SITE_NAME_SIZE);
    memcpy(envelope.target, neighbour->name, SITE_NAME_SIZE);
    char *text = json_dumps(body, JSON_COMPACT);
    if (text)
        link_sender_send(neighbour->link_sender, &envelope, text);
    free(text);
    json_decref(body);
}

// Sequence numbers follow the clock, so that they still grow after a restore. Those from far in
// the future are refused, or nobody could ever outbid them.
static json_int_t sequence_at(time_t time)
{
    return (json_int_t)time * MILLISECONDS;
}

static json_t *own_link_state(const Network *network, json_int_t sequence)
{
    json_t *links = json_object();
    for (size_t i = 0; i < network->neighbour_count; i++) {
        const Neighbour *it = &network->neighbours[i];
        json_object_set_new(links, it->name,
                            json_pack("{sb sb}", "backup", it->is_backup, "up", it->health.is_up));
    }
    return json_pack("{ss sI si sb so sO}", "site", network->topology.self, "sequence", sequence,
                     "degree", (int)network->degree, "relay", network->lets_relay, "links", links,
                     "bad", network->complaints);
}

// Others may hold a link state of this site from before a restore; `outbid` is its sequence
// number.
static bool renew_link_state(Network *network, json_int_t outbid)
{
    Topology *topology = &network->topology;
    json_int_t sequence = topology_sequence(topology, topology->self);
    json_t *link_state = own_link_state(network, sequence);
    if (outbid <= sequence &&
        json_equal(link_state, json_object_get(topology->adverts, topology->self))) {
        json_decref(link_state);
        return false;
    }
    json_int_t next = (outbid > sequence ? outbid : sequence) + 1;
    json_int_t now = sequence_at(time(NULL));
    json_integer_set(json_object_get(link_state, "sequence"), next > now ? next : now);
    return json_object_set_new(topology->adverts, topology->self, link_state) == 0;
}

// Chooses the tree anew, and passes on the adverts that are newer than `before`.
static bool redraw(Network *network, const json_t *before, const Neighbour *source,
                   TileError *error)
{
    topology_draw(&network->topology, (int)network->max_hops);
    json_t *news = topology_newer_than(&network->topology, before);
    for (size_t i = 0; json_array_size(news) > 0 && i < network->neighbour_count; i++)
        if (&network->neighbours[i] != source && network->neighbours[i].health.is_up)
            tell(network, &network->neighbours[i], KIND_NEWS, json_incref(news));
    json_decref(news);
    json_t *topology = topology_describe(&network->topology);
    bool ok = sql_run_json(network->database, "SELECT record_topology($1)", topology, error);
    json_decref(topology);
    return ok;
}

static bool advertise(Network *network, json_int_t outbid, bool must_redraw, TileError *error)
{
    json_t *before = topology_sequences(&network->topology);
    bool ok =
        !(renew_link_state(network, outbid) || must_redraw) || redraw(network, before, NULL, error);
    json_decref(before);
    return ok;
}

static void ping(const Network *network, const Neighbour *neighbour)
{
    tell(network, neighbour, KIND_PING, topology_sequences(&network->topology));
}

// A link whose login is unchanged keeps its sender. A new agent starts from the last one's
// verdict, so that a quick restart disturbs nobody.
static bool take_link(Network *network, Network *old, const char *name, const json_t *link,
                      TileError *error)
{
    Neighbour *neighbour = ARRAY_APPEND(network->neighbours, network->neighbour_count);
    text_format(neighbour->name, SITE_NAME_SIZE, "%s", name);
    neighbour->invitation = invitation_of_json(json_object_get(link, "login"));
    neighbour->is_backup = member_is_true(link, "is_backup");
    neighbour->health.is_up = member_is_true(link, "is_up");
    Neighbour *earlier = network_neighbour(old, name);
    if (earlier && earlier->link_sender &&
        memcmp(&earlier->invitation, &neighbour->invitation, sizeof(Invitation)) == 0) {
        neighbour->health = earlier->health;
        neighbour->link_sender = earlier->link_sender;
        earlier->link_sender = NULL;
        return true;
    }
    neighbour->link_sender = link_sender_start(&neighbour->invitation, error);
    if (!neighbour->link_sender)
        return false;
    ping(network, neighbour);
    return true;
}

static void free_neighbours(Network *network)
{
    for (size_t i = 0; i < network->neighbour_count; i++)
        link_sender_stop(network->neighbours[i].link_sender);
    free(network->neighbours);
}

static bool take_links(Network *network, json_t *links, TileError *error)
{
    Network old = *network;
    network->neighbours = NULL;
    network->neighbour_count = 0;
    bool ok = true;
    const char *name = NULL;
    json_t *link = NULL;
    json_object_foreach (links, name, link)
        ok = ok && take_link(network, &old, name, link, error);
    free_neighbours(&old);
    return ok;
}

static long number_in(const json_t *state, const char *key)
{
    return (long)member_number(state, key);
}

static bool take_state(Network *network, const json_t *state, TileError *error)
{
    if (!site_name_is_valid(tags_get(state, "site")))
        return fail(error, NO_SITE_NAME);
    text_format(network->topology.self, SITE_NAME_SIZE, "%s", tags_get(state, "site"));
    network->ping_seconds = number_in(state, "ping");
    network->max_missed = number_in(state, "missed");
    network->max_hops = number_in(state, "hops");
    network->degree = number_in(state, "degree");
    network->lets_relay = member_is_true(state, "relay");
    json_decref(network->complaints);
    network->complaints = json_incref(json_object_get(state, "bad"));
    if (!network->topology.adverts)
        network->topology.adverts = json_incref(json_object_get(state, "adverts"));
    return take_links(network, json_object_get(state, "links"), error);
}

bool network_load(Network *network, TileError *error)
{
    json_t *state = sql_json(network->database, STATE, NO_VALUES, error);
    bool ok = state && take_state(network, state, error) && advertise(network, 0, true, error);
    json_decref(state);
    return ok;
}

static bool set_health(Network *network, Neighbour *neighbour, LinkHealth health, TileError *error)
{
    TileError fault = link_sender_fault(neighbour->link_sender);
    if (neighbour->health.is_up && !health.is_up)
        report_warning("%s: missed %ld pings%s%s", neighbour->name, health.missed,
                       fault.message[0] ? ": " : "", fault.message);
    neighbour->health = health;
    return sql_run(network->database, RECORD_LINK,
                   SQL_VALUES(neighbour->name, health.is_up ? "t" : "f", fault.message,
                              health.awaits_answer ? "f" : "t"),
                   error);
}

bool network_ping(Network *network, TileError *error)
{
    for (size_t i = 0; i < network->neighbour_count; i++) {
        Neighbour *it = &network->neighbours[i];
        if (!set_health(network, it, link_health_after_ping(it->health, network->max_missed),
                        error))
            return false;
        ping(network, it);
    }
    return advertise(network, 0, false, error);
}

// Any neighbour can forge a link state, so only a site's own word frees the copies of its tiles.
static bool release_withheld(Network *network, const Neighbour *sender, const json_t *adverts,
                             TileError *error)
{
    size_t i = 0;
    json_t *link_state = NULL;
    json_array_foreach (adverts, i, link_state)
        if (tags_equal(link_state, "site", sender->name) && member_is_true(link_state, "relay"))
            return sql_run(network->database, "DELETE FROM withheld_tile WHERE site = $1",
                           SQL_VALUES(sender->name), error);
    return true;
}

static bool learn(Network *network, const Neighbour *sender, const json_t *adverts,
                  TileError *error)
{
    Topology *topology = &network->topology;
    json_t *before = topology_sequences(topology);
    bool has_learnt = false;
    size_t i = 0;
    json_t *link_state = NULL;
    json_array_foreach (adverts, i, link_state)
        if (!tags_equal(link_state, "site", topology->self))
            has_learnt |=
                topology_learn(topology, link_state, sequence_at(time(NULL) + SECONDS_PER_DAY));
    bool ok = release_withheld(network, sender, adverts, error) &&
              (!has_learnt || redraw(network, before, sender, error));
    json_decref(before);
    return ok;
}

// A neighbour that has just come back is pinged at once, which spares both a ping period.
static bool answer_ping(Network *network, const Neighbour *sender, const json_t *sequences,
                        TileError *error)
{
    json_int_t own = json_integer_value(json_object_get(sequences, network->topology.self));
    if (own > topology_sequence(&network->topology, network->topology.self) &&
        ++network->times_outbid == OUTBIDS_BEFORE_WARNING)
        report_warning("%s: another site uses this name too; rename one of the two",
                       network->topology.self);
    if (own <= sequence_at(time(NULL) + SECONDS_PER_DAY) && !advertise(network, own, false, error))
        return false;
    tell(network, sender, KIND_PONG, topology_newer_than(&network->topology, sequences));
    if (!sender->health.is_up)
        ping(network, sender);
    return true;
}

static bool take_pong(Network *network, Neighbour *sender, TileError *error)
{
    bool was_up = sender->health.is_up;
    if (!set_health(network, sender, link_health_after_answer(), error) ||
        !advertise(network, 0, false, error))
        return false;
    // It was told no news while it was down.
    if (!was_up)
        tell(network, sender, KIND_NEWS, topology_newer_than(&network->topology, NULL));
    return true;
}

bool network_hear(Network *network, Neighbour *sender, const char *kind, const char *body,
                  TileError *error)
{
    json_t *content = json_loads(body, 0, NULL);
    bool ok = strcmp(kind, KIND_PING) == 0
                  ? answer_ping(network, sender, content, error)
                  : learn(network, sender, content, error) &&
                        (strcmp(kind, KIND_PONG) != 0 || take_pong(network, sender, error));
    json_decref(content);
    return ok;
}
