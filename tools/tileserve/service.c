#include "tileserve/service.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/file.h"
#include "base/install.h"
#include "base/memory.h"
#include "base/pages.h"
#include "base/report.h"
#include "base/semaphore.h"
#include "http/assets.h"
#include "tileserve/files.h"
#include "tileserve/overview_maker.h"
#include "tileserve/overview_store.h"
#include "tileserve/point_series.h"
#include "tileserve/stac_api.h"
#include "tileserve/style.h"
#include "tileserve/summary.h"
#include "tileserve/web_tile.h"
#include "tileserve/wmts.h"

// Only so many requests are worked on at once, each with a connection to the catalogue. That bounds
// the memory, whatever the number of clients.
enum { MAX_SLOTS = 12, SPARE_SLOTS = 2, WAIT_SECONDS = 30, WORK_SECONDS = 10, PARTING_SECONDS = 2 };
enum { MIN_MAPPED_BYTES = 16 << 20 };

// A path that ends in a slash also takes all that starts so.
static const struct {
    const char *path;
    ServeHandler *handler;
} HANDLERS[] = {
    {"/tiles/", serve_web_tile}, {"/wmts", serve_wmts},         {"/sample", serve_point_series},
    {"/stac", serve_stac},       {"/stac/", serve_stac},        {"/api/layers", serve_layers},
    {"/api/dates", serve_dates}, {"/api/legend", serve_legend},
};

typedef struct {
    Assets assets;
    Archive archive;
    Semaphore free_slots;
    int slot_count;
    DbReader db_readers[MAX_SLOTS];
    atomic_flag is_taken[MAX_SLOTS];
} TileService;

static HttpResponse *work_on(TileService *service, ServeHandler *handler, const HttpCall *http,
                             const char *rest)
{
    if (!semaphore_take_within(&service->free_slots, WAIT_SECONDS))
        return response_of_error(RESPONSE_UNAVAILABLE, "the server is busy; try again later");
    int slot = 0;
    while (atomic_flag_test_and_set(&service->is_taken[slot]))
        slot = (slot + 1) % service->slot_count;
    HttpResponse *response = handler(&(ServeCall){
        http, rest, &service->db_readers[slot], &service->archive, clock_seconds() + WORK_SECONDS});
    atomic_flag_clear(&service->is_taken[slot]);
    semaphore_post(&service->free_slots);
    return response;
}

static HttpResponse *answer(void *context, const HttpCall *http)
{
    TileService *service = context;
    if (text_starts_with(http->path, FILES_ROUTE))
        return serve_file(&service->archive, http->path + strlen(FILES_ROUTE));
    for (size_t i = 0; i < COUNT_OF(HANDLERS); i++) {
        const char *path = HANDLERS[i].path;
        if (text_ends_with_any_case(path, "/") ? text_starts_with(http->path, path)
                                               : strcmp(http->path, path) == 0)
            return work_on(service, HANDLERS[i].handler, http, http->path + strlen(path));
    }
    HttpResponse *asset = assets_find(&service->assets, http->path);
    return asset ? asset : response_of_error(RESPONSE_NOT_FOUND, "no such route; see tileserve(1)");
}

// Those who wait for a slot would hold up the server's end, so it ends without them.
static bool quieten(void *context)
{
    TileService *service = context;
    overview_maker_stop();
    for (int i = 0; i < service->slot_count; i++)
        if (!semaphore_take_within(&service->free_slots, PARTING_SECONDS))
            break;
    return false;
}

static void close_service(void *context)
{
    TileService *service = context;
    overview_maker_stop();
    for (int i = 0; i < service->slot_count; i++)
        db_reader_close(&service->db_readers[i]);
    assets_free(&service->assets);
    free(service);
}

// Leaflet is the system's, or lies under our own prefix.
static bool add_leaflet(Assets *assets, TileError *error)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    if (!install_path("share/javascript/leaflet", folder, error))
        return false;
    if (!file_exists(folder))
        text_format(folder, sizeof folder, "/usr/share/javascript/leaflet");
    if (!file_exists(folder)) {
        report_warning("%s: is missing, so the map stays empty; install libjs-leaflet", folder);
        return true;
    }
    return path_format(path, error, "%s/leaflet.js", folder) &&
           assets_add_file(assets, path, error) &&
           path_format(path, error, "%s/leaflet.css", folder) &&
           assets_add_file(assets, path, error);
}

static bool read_assets(Assets *assets, TileError *error)
{
    static const char *const OF_STATUS_PAGE[] = {"share/decitile/web/dom.js",
                                                 "share/decitile/web/icon.svg"};
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(OF_STATUS_PAGE); i++)
        if (!install_path(OF_STATUS_PAGE[i], path, error) || !assets_add_file(assets, path, error))
            return false;
    return assets_add_folder(assets, "share/decitile/map", error) && add_leaflet(assets, error);
}

bool service_open(const DbReader *model, HttpService *opened, TileError *error)
{
    pages_keep_plain();
    TileService *service = NEW(TileService);
    service->archive = model->catalog.archive;
    service->slot_count = MIN(cpu_count() + SPARE_SLOTS, MAX_SLOTS);
    semaphore_init(&service->free_slots, service->slot_count);
    for (int i = 0; i < service->slot_count; i++)
        db_reader_init_like(&service->db_readers[i], model);
    *opened = (HttpService){answer,
                            quieten,
                            close_service,
                            service,
                            .post_path = "/stac/search",
                            .min_mapped_bytes = MIN_MAPPED_BYTES,
                            .has_leaflet = true};
    if (overview_store_open())
        overview_maker_start(model);
    if (read_assets(&service->assets, error))
        return true;
    close_service(service);
    return false;
}
