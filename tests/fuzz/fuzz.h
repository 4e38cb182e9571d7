// Included by every fuzz target.
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t size);

// Passes on a parser's result, and checks that a refusal came with one line of explanation.
static inline bool accepted(bool ok, TileError *error)
{
    assert(ok || (error->message[0] && !strpbrk(error->message, "\r\n")));
    error->message[0] = '\0';
    return ok;
}

#endif
