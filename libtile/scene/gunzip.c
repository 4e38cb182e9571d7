#include "scene/gunzip.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/thread.h"

enum { INPUT_BYTES = 256 << 10, BLOCK_BYTES = 1 << 20, BLOCK_COUNT = 8 };

typedef struct {
    uint8_t bytes[BLOCK_BYTES];
    size_t size; // 0 in the last one
    const char *fault;
} GzipBlock;

struct Gunzip {
    VSILFILE *file;
    struct inflate_state state;
    uint8_t input[INPUT_BYTES];
    GzipBlock blocks[BLOCK_COUNT];
    sem_t vacant, filled;
    atomic_bool stopping;
    pthread_t thread;
    const GzipBlock *held; // by the reader
    size_t taken;
};

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static bool has_input(Gunzip *gunzip)
{
    if (gunzip->state.avail_in == 0) {
        gunzip->state.next_in = gunzip->input;
        gunzip->state.avail_in = (uint32_t)VSIFReadL(gunzip->input, 1, INPUT_BYTES, gunzip->file);
    }
    return gunzip->state.avail_in > 0;
}

// Zeros may pad a member to the size of a tape block.
static bool start_next_member(Gunzip *gunzip)
{
    struct inflate_state *state = &gunzip->state;
    for (; has_input(gunzip); state->next_in++, state->avail_in--) {
        if (*state->next_in != 0) {
            isal_inflate_reset(state);
            state->crc_flag = ISAL_GZIP;
            return true;
        }
    }
    return false;
}

static const char *inflate_until_full(Gunzip *gunzip)
{
    struct inflate_state *state = &gunzip->state;
    while (state->avail_out > 0) {
        if (state->block_state == ISAL_BLOCK_FINISH && !start_next_member(gunzip))
            break;
        bool was_fed = has_input(gunzip);
        int status = isal_inflate(state);
        if (status == ISAL_INCORRECT_CHECKSUM)
            return "its gzip checksum fails";
        if (status != ISAL_DECOMP_OK)
            return "its gzip stream is corrupt";
        if (!was_fed && state->avail_out > 0 && state->block_state != ISAL_BLOCK_FINISH)
            return "its gzip stream is truncated";
    }
    return NULL;
}

static void *inflate_blocks(void *context)
{
    Gunzip *gunzip = context;
    for (size_t made = 0;; made++) {
        wait_for(&gunzip->vacant);
        if (gunzip->stopping)
            return NULL;
        GzipBlock *block = &gunzip->blocks[made % BLOCK_COUNT];
        gunzip->state.next_out = block->bytes;
        gunzip->state.avail_out = BLOCK_BYTES;
        block->fault = inflate_until_full(gunzip);
        block->size = block->fault ? 0 : BLOCK_BYTES - gunzip->state.avail_out;
        sem_post(&gunzip->filled);
        if (block->size == 0)
            return NULL;
    }
}

bool gunzip_start(VSILFILE *file, Gunzip **gunzip, TileError *error)
{
    Gunzip *made = memory_new(1, sizeof *made);
    made->file = file;
    isal_inflate_init(&made->state);
    made->state.crc_flag = ISAL_GZIP;
    sem_init(&made->vacant, 0, BLOCK_COUNT);
    sem_init(&made->filled, 0, 0);
    errno = thread_start(&made->thread, inflate_blocks, made);
    if (errno != 0) {
        free(made);
        return fail_errno(error, "cannot start a thread");
    }
    *gunzip = made;
    return true;
}

bool gunzip_next(Gunzip *gunzip, const void **bytes, size_t *size, TileError *error)
{
    if (!gunzip->held || gunzip->held->size > 0) {
        if (gunzip->held)
            sem_post(&gunzip->vacant);
        wait_for(&gunzip->filled);
        gunzip->held = &gunzip->blocks[gunzip->taken++ % BLOCK_COUNT];
    }
    *bytes = gunzip->held->bytes;
    *size = gunzip->held->size;
    return !gunzip->held->fault || fail(error, "%s; fetch the package again", gunzip->held->fault);
}

void gunzip_stop(Gunzip *gunzip)
{
    if (!gunzip)
        return;
    gunzip->stopping = true;
    sem_post(&gunzip->vacant);
    pthread_join(gunzip->thread, NULL);
    sem_destroy(&gunzip->vacant);
    sem_destroy(&gunzip->filled);
    free(gunzip);
}
