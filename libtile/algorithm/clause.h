// A line of a manifest that may end in a condition, as in "cloud@1 if mask=cloud and ROLE!=qa".
#ifndef ALGORITHM_CLAUSE_H
#define ALGORITHM_CLAUSE_H

#include "base/fingerprint.h"
#include "base/tokens.h"
#include "grid/name.h"
#include "raster/tags.h"

enum { CLAUSE_MAX_TESTS = 8, CLAUSE_KEY_SIZE = 2 * WORD_SIZE };

// One band of a scene, as conditions and the planner see it.
typedef struct {
    char name[BAND_SIZE];
    Tags *tags;      // NULL if its file cannot be read
    char *fault;     // and then why
    bool is_expired; // only its header is left
    bool has_content;
    Fingerprint content;    // see plan/content.h
    Fingerprint file_state; // when it was read, or zero; see plan/band_cache.h
} KnownBand;

// The names are sorted so that band 2 comes before band 10.
typedef struct {
    KnownBand *items;
    size_t count;
} KnownBands;

typedef struct {
    char key[WORD_SIZE]; // a parameter, or else a tag
    bool negated;
    StringList values;
} Test;

typedef struct {
    char key[CLAUSE_KEY_SIZE];
    char *text; // what comes before the condition
    Test tests[CLAUSE_MAX_TESTS];
    int test_count;
} Clause;

typedef struct {
    Clause *items;
    size_t count;
} Clauses;

MUST_CHECK bool clauses_add(Clauses *clauses, const char *key, const char *line, TileError *error);
void clauses_free(Clauses *clauses);

// Refuses a test of something that is neither one of `parameters` nor written like a tag.
MUST_CHECK bool clauses_check(const Clauses *clauses, const Tags *parameters, TileError *error);

// Tells whether the name stands in some line, whatever its condition.
bool clauses_mention(const Clauses *clauses, const char *name);

// If `bands` is NULL, tests of tags are taken to hold.
bool clause_holds(const Clause *clause, const Tags *parameters, const KnownBands *bands);

// Adds the words of the lines that hold, each once.
void clauses_list_words(const Clauses *clauses, const Tags *parameters, const KnownBands *bands,
                        StringList *words);

#endif
