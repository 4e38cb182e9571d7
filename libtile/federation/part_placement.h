// Asks for quotes, and chooses a site for each part of the jobs that wait for one.
#ifndef FEDERATION_PART_PLACEMENT_H
#define FEDERATION_PART_PLACEMENT_H

#include "federation/rpc_client.h"
#include "policy/site_quote.h"

// The jobs of one lane that the same sites could run. It points into what view_dealing gave.
typedef struct {
    long lane;
    json_t *kind; // by which the catalogue knows the group
    long jobs;
    double job_bytes;
    const json_t *holders, *excluded_sites; // arrays of sites
    // For each input that this site lacks, an array of the sites that have it.
    const json_t *sources;
    const char *stalled_at; // the site where they wait for a worker, or NULL
    bool has_failed;
} WaitingJobs;

// Exactly one of `site` and `obstacle` is set.
typedef struct {
    const WaitingJobs *group;
    long jobs;
    const char *site;
    SiteQuote quote;
    const char *obstacle;
    bool is_hopeless; // they have failed at one site, and no other can run them now
} PartPlacement;

typedef bool PlacementHandler(void *context, const PartPlacement *placement, TileError *error);

// A site gets only a few parts at a time, so that later ones follow fresh quotes. A preview deals
// them all, and warns of each site that gives no quote.
MUST_CHECK bool place_parts(const RpcClient *client, const json_t *dealing, bool is_preview,
                            PlacementHandler *handler, void *context, TileError *error);

#endif
