#include "cut/placement.h"

#include <string.h>

#include "archive/stored.h"
#include "base/text.h"
#include "base/text_buffer.h"

#define AT_HEIGHT "rpc at height %s m"
#define ESTIMATED "rpc at estimated height"
#define ON_ARCHIVE_DEM "rpc on the archive's dem"

static char *read_placement(const Archive *archive, const StoredFile *tile)
{
    char path[PATH_MAX];
    Raster header;
    TileError ignored;
    if (!stored_path(archive, tile, path, &ignored) || !raster_read_header(path, &header, &ignored))
        return NULL;
    const char *placement = tags_get(header.tags, TAG_PLACEMENT);
    char *copy = placement ? text_copy(placement) : NULL;
    raster_free(&header);
    return copy;
}

uint32_t placement_read_recorded(const Cutter *cutter, const Scene *scene,
                                 GeoreferencedImage *georeferenced)
{
    const SceneImage *image = georeferenced->image;
    uint32_t levels = 0;
    if (!cutter->has_archive || cutter->options->is_forced)
        return 0;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        StoredFile record = stored_record(&scene->name, level);
        size_t band_count = stored_exists(&cutter->archive, &record) ? image->band_count : 0;
        for (size_t i = 0; i < band_count && !(levels >> level & 1); i++) {
            StoredFile overview = stored_overview(&scene->name, level, image->bands[i].name);
            levels |= (uint32_t)stored_exists(&cutter->archive, &overview) << level;
            if (!georeferenced->recorded_placement)
                georeferenced->recorded_placement = read_placement(&cutter->archive, &overview);
        }
    }
    return levels;
}

void placement_describe(const CutOptions *options, GeoreferencedImage *georeferenced)
{
    static const char *const NAMES[] = {"crs", "rpc", "gcps", "geolocation arrays",
                                        "coordinate axes"};
    PlacementMethod method = georeferenced->geometries[0].placement;
    char *text = georeferenced->placement;
    char height[NUMBER_TEXT_SIZE];
    char dem[FINGERPRINT_TEXT_SIZE];
    char gaps[PLACEMENT_TEXT_SIZE] = "";
    text_of_double(georeferenced->height, height);
    fingerprint_text(georeferenced->summary.fingerprint, dem);
    if (options->has_height)
        text_format(gaps, sizeof gaps, ", gaps at height %s m", height);
    if (method != PLACED_BY_RPC)
        text_format(text, PLACEMENT_TEXT_SIZE, "%s", NAMES[method]);
    else if (georeferenced->height_source == HEIGHTS_ESTIMATED)
        text_format(text, PLACEMENT_TEXT_SIZE, ESTIMATED "%s %s m",
                    georeferenced->is_on_terrain ? "s around" : "", height);
    else if (georeferenced->height_source == HEIGHTS_OF_ARCHIVE)
        text_format(text, PLACEMENT_TEXT_SIZE, ON_ARCHIVE_DEM " %s", dem);
    else if (georeferenced->is_on_terrain)
        text_format(text, PLACEMENT_TEXT_SIZE, "rpc on dem %s above the %s%s", dem,
                    terrain_is_ellipsoidal(georeferenced->terrain) ? "ellipsoid" : "geoid", gaps);
    else
        text_format(text, PLACEMENT_TEXT_SIZE, AT_HEIGHT, height);
}

// The length of the part about heights.
static size_t heights_length(const char *placement)
{
    static const char *const STEPS[] = {PLACEMENT_REGISTERED, PLACEMENT_UNREGISTERED,
                                        PLACEMENT_MATCHED};
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        if (strstr(placement, STEPS[i]))
            return (size_t)(strstr(placement, STEPS[i]) - placement);
    return strlen(placement);
}

bool placement_is_at_own_height(const GeoreferencedImage *georeferenced)
{
    char height[NUMBER_TEXT_SIZE];
    char text[PLACEMENT_TEXT_SIZE];
    text_format(text, sizeof text, AT_HEIGHT,
                text_of_double(georeferenced->geometries[0].rpc_height, height));
    return georeferenced->recorded_placement &&
           text_starts_with(georeferenced->recorded_placement, text);
}

static bool is_open_to_any_registration(const char *placement)
{
    return strstr(placement, PLACEMENT_UNREGISTERED) ||
           (text_starts_with(placement, ESTIMATED) && !strstr(placement, PLACEMENT_REGISTERED));
}

bool placement_stays_without(const GeoreferencedImage *georeferenced, const char *step)
{
    const char *recorded = georeferenced->recorded_placement;
    return recorded && !strstr(recorded, step) && !is_open_to_any_registration(recorded);
}

static bool both_have(const char *a, const char *b, const char *text)
{
    return strstr(a, text) && strstr(b, text);
}

bool placement_gives_way(const char *old, const char *new)
{
    size_t old_length = heights_length(old);
    size_t new_length = heights_length(new);
    bool heights_do = (old_length == new_length && strncmp(old, new, old_length) == 0) ||
                      text_starts_with(old, ESTIMATED) || both_have(old, new, ON_ARCHIVE_DEM);
    bool registration_does = strcmp(old + old_length, new + new_length) == 0 ||
                             is_open_to_any_registration(old) ||
                             both_have(old, new, PLACEMENT_REGISTERED ARCHIVE_REFERENCE_TEXT);
    return heights_do && registration_does;
}
