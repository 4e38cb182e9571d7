#include "tileserve/overview_maker.h"

#include <pthread.h>
#include <sys/resource.h>
#include <time.h>

#include "base/clock.h"
#include "base/key_map.h"
#include "base/semaphore.h"
#include "base/thread.h"
#include "tileserve/planes.h"
#include "tileserve/summary.h"

enum { MAX_SCENES = 4000, PAUSE_SECONDS = 60, PARTING_SECONDS = 5, NICEST = 19 };

static struct {
    pthread_t thread;
    bool is_running;
    Semaphore stop;
    DbReader db_reader;
    Archive archive;
} maker;

// The semaphore is posted again, so that every later call returns true as well.
static bool is_stopped_within(int seconds)
{
    if (!semaphore_take_within(&maker.stop, seconds))
        return false;
    semaphore_post(&maker.stop);
    return true;
}

// A tile that fails here is reported when it is to be drawn.
static bool prepare_collection(const ServeCall *call, const char *collection)
{
    MapLayer layer = {0};
    Cover cover = {0};
    PlaneSource source;
    TileError error;
    bool ok = layer_parse(call, (LayerName){.collection = collection}, &layer, &error) &&
              cover_newest(call, &layer, MAX_SCENES, &cover, &error);
    for (size_t i = 0; ok && i < cover.count && !is_stopped_within(0); i++)
        for (int band = 0; band < layer.band_count; band++)
            if (!plane_source_open(call->archive, &layer, &cover.scenes[i], band, &source,
                                   &error) ||
                !source.identity.hash || !plane_prepare(&source, &error))
                break;
    cover_free(&cover);
    layer_free(&layer);
    return ok;
}

// `seen` holds how many files each collection had when it was last prepared.
static void prepare_changed(KeyMap *seen)
{
    const ServeCall call = {&(HttpCall){0}, "", &maker.db_reader, &maker.archive,
                            clock_seconds() + PAUSE_SECONDS};
    SummaryList summaries = {0};
    bool ok = summaries_read(&call, NULL, &summaries, &(TileError){0});
    for (size_t i = 0; ok && i < summaries.count && !is_stopped_within(0); i++) {
        const char *name = summaries.items[i]->name;
        uint64_t files = (uint64_t)summaries.items[i]->files;
        const uint64_t *before = key_map_find(seen, name);
        if ((!before || *before != files) && prepare_collection(&call, name))
            key_map_set(seen, name, files);
    }
    summaries_free(&summaries);
    db_reader_close(&maker.db_reader);
}

static void *keep_preparing(void *unused)
{
    // On Linux this applies to the calling thread alone.
    (void)setpriority(PRIO_PROCESS, 0, NICEST);
    KeyMap seen = {0};
    do
        prepare_changed(&seen);
    while (!is_stopped_within(PAUSE_SECONDS));
    key_map_free(&seen);
    return unused;
}

void overview_maker_start(const DbReader *model)
{
    maker.archive = model->catalog.archive;
    db_reader_init_like(&maker.db_reader, model);
    semaphore_init(&maker.stop, 0);
    maker.is_running = thread_start(&maker.thread, keep_preparing, NULL) == 0;
}

void overview_maker_stop(void)
{
    struct timespec deadline = {.tv_sec = time(NULL) + PARTING_SECONDS};
    if (!maker.is_running)
        return;
    semaphore_post(&maker.stop);
    pthread_timedjoin_np(maker.thread, NULL, &deadline);
}
