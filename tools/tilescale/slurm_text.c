#include "tilescale/slurm_text.h"

#include <math.h>
#include <string.h>

#include "base/json_support.h"
#include "base/text.h"

enum { JOB_ID, JOB_STATE, JOB_REASON, JOB_NAME, JOB_FIELDS };
enum { NODE_PARTITION, NODE_AVAILABILITY, NODE_STATE, NODE_CPUS, NODE_NAME, NODE_FIELDS };
enum { CPUS_ALLOCATED, CPUS_IDLE, CPUS_OTHER, CPUS_TOTAL, CPU_COUNTS };

// Larger pilots wait longer for their turn, and leave more idle for a small order.
enum { MAX_DEFAULT_CORES = 8 };

// The last field takes the rest of the line.
static bool split(char *line, char **fields, int count)
{
    for (int i = 0; i < count - 1; i++)
        fields[i] = strsep(&line, "|");
    fields[count - 1] = line;
    return line != NULL;
}

// Waiting does not remove these reasons; see squeue(1).
static bool is_hopeless(const char *reason)
{
    static const char *const PARTS[] = {
        "PartitionTimeLimit", "QOSMin",     "MaxMemPerLimit", "PartitionConfig", "BadConstraints",
        "InvalidAccount",     "InvalidQOS", "NotAllowed",     "PerJob",          "NeverSatisfied",
        "launch failed",
    };
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (strstr(reason, PARTS[i]))
            return true;
    return false;
}

// A job is CONFIGURING while its node powers up, for which Slurm has its own time limit.
static Sighting sighting_of(const char *state, const char *reason)
{
    static const char *const ENDED[] = {
        "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
        "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",
    };
    if (text_choice(state, ENDED, COUNT_OF(ENDED)) >= 0)
        return SEEN_ENDED;
    // In a federation of clusters, this copy gives way to one that starts on another.
    if (strcmp(state, "REVOKED") == 0)
        return SEEN_QUEUED;
    if (strcmp(state, "PENDING") == 0)
        return is_hopeless(reason) ? SEEN_STUCK : SEEN_QUEUED;
    return SEEN_RUNNING;
}

static void read_job(char **fields, Pilot *pilot)
{
    bool has_reason = strcmp(fields[JOB_REASON], "None") != 0;
    pilot->facts.sighting = sighting_of(fields[JOB_STATE], fields[JOB_REASON]);
    text_format(pilot->handle, sizeof pilot->handle, "%s", fields[JOB_ID]);
    text_format(pilot->note, sizeof pilot->note, "%s%s%s", fields[JOB_STATE],
                has_reason ? ", " : "", has_reason ? fields[JOB_REASON] : "");
}

// Slurm drops a job some minutes after its end (MinJobAge), and its newest jobs when it crashes.
static void assume_gone(Pilot *pilot)
{
    pilot->facts.sighting = SEEN_ENDED;
    if (pilot->handle[0])
        text_format(pilot->note, sizeof pilot->note, "Slurm no longer lists it");
}

void slurm_read_jobs(char *text, Pilot *pilots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (pilots[i].backend == BACKEND_SLURM)
            assume_gone(&pilots[i]);
    for (char *line; (line = strsep(&text, "\n"));) {
        char *fields[JOB_FIELDS];
        if (!split(line, fields, JOB_FIELDS) || !text_starts_with(fields[JOB_NAME], PILOT_PREFIX))
            continue;
        // The job that sbatch named is the pilot, whatever others are called.
        for (Pilot *pilot = pilots; pilot < pilots + count; pilot++)
            if (pilot->backend == BACKEND_SLURM && strcmp(pilot->name, fields[JOB_NAME]) == 0 &&
                (!pilot->handle[0] || strcmp(pilot->handle, fields[JOB_ID]) == 0))
                read_job(fields, pilot);
    }
}

// sinfo marks the default partition with a star.
static bool is_wanted(char *partition, const StringList *wanted)
{
    char *star = strchr(partition, '*');
    if (star)
        *star = '\0';
    return wanted->count > 0 ? list_has(wanted, partition) : star != NULL;
}

// A node that is powered down (~) or up (#) takes jobs; one that does not answer (*) does not.
static bool takes_jobs(char **fields)
{
    const char *state = fields[NODE_STATE];
    return strcmp(fields[NODE_AVAILABILITY], "up") == 0 && !strpbrk(state, "*$@^!%") &&
           (text_starts_with(state, "idle") || text_starts_with(state, "mix") ||
            text_starts_with(state, "completing"));
}

// Notes each node's idle CPUs once, though it may be in several partitions.
static bool read_node(char **fields, bool needs_all, json_t *idle, double *smallest)
{
    double cpus[CPU_COUNTS];
    if (!text_to_doubles(fields[NODE_CPUS], '/', CPU_COUNTS, cpus))
        return true;
    *smallest = fmin(*smallest, cpus[CPUS_TOTAL]);
    bool is_free = takes_jobs(fields) && (!needs_all || cpus[CPUS_IDLE] == cpus[CPUS_TOTAL]);
    return (!is_free && json_object_get(idle, fields[NODE_NAME])) ||
           json_object_set_new(idle, fields[NODE_NAME], json_real(is_free * cpus[CPUS_IDLE])) == 0;
}

static bool count_free(json_t *idle, bool takes_whole_nodes, const json_t *excluded,
                       FreeSlot *free_slot)
{
    const char *node = NULL;
    const json_t *cpus = NULL;
    free_slot->free_pilots = 0;
    free_slot->excluded = json_array();
    json_object_foreach (idle, node, cpus) {
        int cores = (int)json_real_value(cpus);
        if (!array_has_text(excluded, node))
            free_slot->free_pilots += takes_whole_nodes ? cores > 0 : cores / free_slot->cores;
        else if (json_array_append_new(free_slot->excluded, json_string(node)) != 0)
            return false;
    }
    return true;
}

bool slurm_read_nodes(char *text, const char *partitions, bool takes_whole_nodes,
                      const json_t *excluded_nodes, FreeSlot *free_slot, TileError *error)
{
    StringList wanted = {0};
    list_add_words(&wanted, partitions ? partitions : "", ",");
    json_t *idle = json_object();
    double smallest = INFINITY;
    bool ok = true;
    for (char *line; ok && (line = strsep(&text, "\n"));) {
        char *fields[NODE_FIELDS];
        if (split(line, fields, NODE_FIELDS) && is_wanted(fields[NODE_PARTITION], &wanted))
            ok = read_node(fields, takes_whole_nodes, idle, &smallest);
    }
    // Slurm may hide nodes that are powered down. One core fits any.
    smallest = isfinite(smallest) ? fmax(smallest, 1) : 1;
    if (free_slot->cores == 0)
        free_slot->cores = (int)(takes_whole_nodes ? smallest : fmin(smallest, MAX_DEFAULT_CORES));
    ok = ok && count_free(idle, takes_whole_nodes, excluded_nodes, free_slot);
    json_decref(idle);
    list_free(&wanted);
    return ok || fail_memory(error);
}
