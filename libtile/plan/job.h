// One run of one program, fully planned: what it reads, what it gives, and its fingerprint.
#ifndef PLAN_JOB_H
#define PLAN_JOB_H

#include "algorithm/recipe.h"
#include "plan/ancillary.h"

enum { JOB_KEY_SIZE = COLLECTION_SIZE + TILE_TEXT_SIZE, NO_MEMBER = -1 };

// How often a job is planned again because its inputs changed, before it fails.
enum { JOB_MAX_REPLANS = 3 };

typedef struct Job Job;

// Exactly one of path, maker and ancillary tells where it comes from.
typedef struct {
    char name[INPUT_NAME_SIZE];
    int member;      // of a stack, or NO_MEMBER
    int place;       // in a block: BLOCK_CENTRE, or a neighbour's
    bool has_margin; // on the centre, even if no neighbour exists
    bool is_from_set;
    bool is_part; // it is one of the tiles of a finer level that are averaged to give the input
    Cell cell;
    bool is_expired; // it is a cut tile of which only the header is left
    bool is_provisional;
    char *label; // COLLECTION/NAME, for provenance
    Fingerprint fingerprint;
    char *path;
    Fingerprint file_state; // of the path, when the job was planned; may be zero
    Job *maker;             // held until job_drop_inputs
    size_t output;
    Ancillary *ancillary;
} JobInput;

typedef struct {
    char layer[WORD_SIZE];
    Period step;                // in a series; otherwise {0}
    char *path;                 // where it was found or put; NULL until then
    bool is_empty;              // it has no valid pixel, so it lies outside its collection
    Fingerprint verified_state; // of a scene stage's file, when it was read whole; may be zero
} JobOutput;

typedef enum { JOB_PLANNED, JOB_WANTED, JOB_RUNNING, JOB_DONE, JOB_FAILED, JOB_OUTDATED } JobState;

// The jobs that somebody holds, so that each is planned and made once.
typedef struct {
    void *tree;
} JobTable;

struct Job {
    char key[JOB_KEY_SIZE]; // COLLECTION/SUBJECT, unique in its archive
    const Recipe *recipe;
    Subject subject;
    TileGrid grid;
    JobInput *inputs;
    size_t input_count;
    JobOutput *outputs;
    size_t output_count;
    json_t *members;    // for a stack: each one's scene and time
    Tags *left_out;     // for a stack: why each scene that is no member was left out; may be NULL
    Tags *sensor_files; // the fingerprints of those that it reads, by name; may be NULL
    Fingerprint record_status; // of its scene's record, when it was planned
    Fingerprint fingerprint;
    bool is_provisional;
    bool has_lost_inputs; // they have expired, so it cannot be made again
    Tags *provenance;     // the tags that every output gets
    JobTable *table;
    int holders;

    // These fields belong to whoever schedules the job.
    JobState state;

    unsigned visit;
    const char *scratch; // NULL, or a folder in which to leave the outputs instead of publishing
};

// Each returns a job that the caller holds. job_find is NULL if the table has none.
Job *job_new(const Recipe *recipe, const Subject *subject);
Job *job_find(JobTable *table, const Recipe *recipe, const Subject *subject);

void job_enter(JobTable *table, Job *job);

// These take one job, or all, out of the table, so that they are planned anew. Holders keep theirs.
void job_leave(Job *job);
void job_table_clear(JobTable *table);

Job *job_hold(Job *job);

// The last release frees the job, and removes what a job of a cell left in its scratch folder.
void job_release(Job *job);

StageKind job_stage(const Job *job);

// The name of an output's tile.
TileName job_output_name(const Job *job, size_t output);

// Keeps only the first `count` inputs.
void job_drop_inputs(Job *job, size_t count);

// Puts the job's name before the message.
void job_blame(const Recipe *recipe, const Subject *subject, TileError *error);

#endif
