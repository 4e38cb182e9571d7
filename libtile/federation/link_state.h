// The agent's links: pinging them, telling the news of them, and the topology that results.
#ifndef FEDERATION_LINK_STATE_H
#define FEDERATION_LINK_STATE_H

#include "federation/link_sender.h"
#include "federation/topology.h"
#include "policy/site_health.h"

typedef struct {
    char name[SITE_NAME_SIZE];
    Invitation invitation;
    bool is_backup;
    LinkHealth health;
    LinkSender *link_sender;
} Neighbour;

typedef struct {
    Database *database;
    Topology topology;
    Neighbour *neighbours;
    size_t neighbour_count;
    long ping_seconds, max_missed, max_hops, degree;
    long times_outbid; // by adverts in its own name, as happens once after a restore
    bool lets_relay;
    json_t *complaints; // this site's own
} Network;

// Reads the settings and links, at the start and whenever they change. Start from {database}.
MUST_CHECK bool network_load(Network *network, TileError *error);

// Returns NULL if it is none.
Neighbour *network_neighbour(const Network *network, const char *name);

// Call this once in each ping period.
MUST_CHECK bool network_ping(Network *network, TileError *error);

// Takes a ping, a pong or news.
MUST_CHECK bool network_hear(Network *network, Neighbour *sender, const char *kind,
                             const char *body, TileError *error);

#endif
