#include "federation/agent.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/report.h"
#include "base/text.h"
#include "federation/agent.sql.inc"
#include "federation/link_state.h"
#include "federation/order_driver.h"
#include "federation/rpc_server.h"
#include "queue/admin_event.h"

enum { RPC_SERVERS = 2, MAIL_AT_ONCE = 16, MAX_PAUSE_SECONDS = 60 };
enum { SENDER, KIND, ORIGIN, TARGET, HOPS_LEFT, TICKET, BODY };

// What the agent writes, it works out again after a crash.
static const char SETUP[] =
    "SET synchronous_commit = off; LISTEN decitile_mail; LISTEN decitile_setting";

static const char REFUSAL[] =
    "{\"error\":\"it serves only its own neighbours\",\"is_private\":true}";

typedef struct {
    Catalog *catalog;
    Network network;
    Mailbox requests;
    double next_ping;
    bool has_new_settings;
} Agent;

static bool is_self(const Agent *agent, const char *name)
{
    return strcmp(name, agent->network.topology.self) == 0;
}

static void pass_to(const Agent *agent, int site, Envelope envelope, const char *body)
{
    const Network *network = &agent->network;
    const Neighbour *next =
        site == NO_SITE ? NULL : network_neighbour(network, network->topology.names[site]);
    if (next && envelope.hops_left-- > 0)
        link_sender_send(next->link_sender, &envelope, body);
}

static void forward(const Agent *agent, const Envelope *envelope, const char *body)
{
    const Topology *topology = &agent->network.topology;
    if (envelope->target[0]) {
        SiteRoute route = topology_route(topology, envelope->target);
        pass_to(agent, site_next_hop(route, envelope->hops_left), *envelope, body);
        return;
    }
    for (int site = 0; site < topology->graph.site_count; site++)
        if (topology->routes[site].hops == 1 &&
            strcmp(topology->names[site], envelope->sender) != 0)
            pass_to(agent, site, *envelope, body);
}

// A neighbour is one hop away even if its link is not in the tree.
static bool may_answer(const Agent *agent, const char *client)
{
    const Neighbour *neighbour = network_neighbour(&agent->network, client);
    return site_may_answer(agent->network.lets_relay,
                           neighbour && neighbour->health.is_up ? 1 : INT_MAX);
}

// What may not be passed on goes straight to the neighbour that asked.
static void send_own(const Agent *agent, const Envelope *envelope, const char *body)
{
    if (agent->network.lets_relay || strcmp(envelope->kind, KIND_ANSWER) != 0)
        forward(agent, envelope, body);
    else
        pass_to(agent, topology_number(&agent->network.topology, envelope->target), *envelope,
                body);
}

static void refuse(const Agent *agent, const Envelope *request)
{
    Envelope answer = {.kind = KIND_ANSWER, .hops_left = (int)agent->network.max_hops};
    memcpy(answer.origin, agent->network.topology.self, SITE_NAME_SIZE);
    memcpy(answer.target, request->origin, SITE_NAME_SIZE);
    memcpy(answer.ticket, request->ticket, UUID_TEXT_SIZE);
    forward(agent, &answer, REFUSAL);
}

static bool receive(Agent *agent, const Envelope *envelope, const char *body, TileError *error)
{
    if (strcmp(envelope->kind, KIND_ANSWER) == 0)
        return sql_run(&agent->catalog->database, "SELECT keep_answer($1, $2, $3)",
                       SQL_VALUES(envelope->ticket, envelope->origin, body), error);
    if (may_answer(agent, envelope->origin))
        mailbox_put(&agent->requests, envelope, body);
    else
        refuse(agent, envelope);
    return true;
}

static bool came_properly(const Agent *agent, const Envelope *it)
{
    const Topology *topology = &agent->network.topology;
    return (strcmp(it->origin, it->sender) == 0 && is_self(agent, it->target)) ||
           site_came_by_tree(topology_route(topology, it->origin),
                             topology_number(topology, it->sender));
}

static bool route(Agent *agent, Envelope envelope, const char *body, TileError *error)
{
    static const char *const LINK_KINDS[] = {KIND_PING, KIND_PONG, KIND_NEWS};
    Network *network = &agent->network;
    if (!envelope.sender[0]) {
        send_own(agent, &envelope, body);
        return true;
    }
    Neighbour *sender = network_neighbour(network, envelope.sender);
    if (sender && text_choice(envelope.kind, LINK_KINDS, COUNT_OF(LINK_KINDS)) >= 0)
        return network_hear(network, sender, envelope.kind, body, error);
    if (!sender || !envelope.ticket[0] || !came_properly(agent, &envelope))
        return true;
    if (envelope.hops_left > network->max_hops)
        envelope.hops_left = (int)network->max_hops;
    bool is_ours = is_self(agent, envelope.target);
    if (!is_ours)
        forward(agent, &envelope, body);
    return (envelope.target[0] && !is_ours) || receive(agent, &envelope, body, error);
}

static Envelope envelope_of(const PGresult *rows, int row)
{
    Envelope it = {.hops_left = (int)sql_long(rows, row, HOPS_LEFT)};
    text_format(it.sender, sizeof it.sender, "%s", PQgetvalue(rows, row, SENDER));
    text_format(it.kind, sizeof it.kind, "%s", PQgetvalue(rows, row, KIND));
    text_format(it.origin, sizeof it.origin, "%s", PQgetvalue(rows, row, ORIGIN));
    text_format(it.target, sizeof it.target, "%s", PQgetvalue(rows, row, TARGET));
    text_format(it.ticket, sizeof it.ticket, "%s", PQgetvalue(rows, row, TICKET));
    return it;
}

static bool route_mail(Agent *agent, bool *has_more, TileError *error)
{
    PGresult *rows = sql_query(&agent->catalog->database, TAKE_MAIL, NO_VALUES, error);
    bool ok = rows != NULL;
    for (int row = 0; ok && row < PQntuples(rows); row++)
        ok = route(agent, envelope_of(rows, row), sql_text(rows, row, BODY), error);
    *has_more = PQntuples(rows) == MAIL_AT_ONCE;
    PQclear(rows);
    return ok;
}

static bool keep_links_current(Agent *agent, TileError *error)
{
    Database *database = &agent->catalog->database;
    Network *network = &agent->network;
    if (agent->has_new_settings && !network_load(network, error))
        return false;
    double now = clock_seconds();
    agent->next_ping = fmin(agent->next_ping, now + (double)network->ping_seconds);
    if (now >= agent->next_ping) {
        agent->next_ping = now + (double)network->ping_seconds;
        if (!network_ping(network, error) ||
            !sql_run(database, "SELECT tidy_site()", NO_VALUES, error))
            return false;
    } else if (!agent->has_new_settings) {
        return true;
    }
    agent->has_new_settings = false;
    return admin_events_deliver(database, error);
}

static void serve(Agent *agent, TileError *error)
{
    for (bool has_more = false;
         keep_links_current(agent, error) && route_mail(agent, &has_more, error);) {
        double pause = has_more ? 0 : fmin(agent->next_ping - clock_seconds(), MAX_PAUSE_SECONDS);
        agent->has_new_settings = sql_await(&agent->catalog->database, pause, "decitile_setting");
    }
}

static bool acquire_agent_lock(Agent *agent, TileError *error)
{
    Database *database = &agent->catalog->database;
    long is_ours = 0;
    return sql_number(database, "SELECT become_site_agent()::integer", NO_VALUES, &is_ours,
                      error) &&
           (is_ours || fail(error, "%s: another `tilesite run` is its agent", database->name)) &&
           sql_run(database, SETUP, NO_VALUES, error) && network_load(&agent->network, error);
}

static bool start_threads(Agent *agent, TileError *error)
{
    for (int i = 0; i < RPC_SERVERS; i++)
        if (!rpc_server_start(agent->catalog, &agent->requests, error))
            return false;
    return order_driver_start(agent->catalog, error);
}

void agent_run(Catalog *catalog, TileError *error)
{
    static Agent agent; // its threads outlive a failure to start the others
    agent = (Agent){catalog, {.database = &catalog->database}, .requests = EMPTY_MAILBOX};
    if (!acquire_agent_lock(&agent, error) || !start_threads(&agent, error))
        return;
    for (;;) {
        serve(&agent, error);
        report_warning("%s; trying again", error->message);
        do
            sleep(1);
        while (!catalog_reopen(catalog, error) || !acquire_agent_lock(&agent, error));
    }
}
