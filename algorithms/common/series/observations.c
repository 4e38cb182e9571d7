#include "common/series/observations.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/cloud_flags.h"

enum { BLOCKS = TILE_SIZE / LANES };

struct ObservedPlane {
    const char *path, *cloud_path; // the second may be NULL
    const Tile *header, *cloud_header;
    double seconds;
};

// Tiles are stored in strips of 50 rows, so a smaller window decodes each strip several times.
int window_rows_for(size_t row_bytes)
{
    enum { STRIP_ROWS = 50, MAX_WINDOW_BYTES = 400 << 20 };
    int rows = STRIP_ROWS;
    while (rows > 1 && (STRIP_ROWS % rows != 0 || rows * row_bytes > MAX_WINDOW_BYTES))
        rows--;
    return rows;
}

static const char *tag_or_unknown(const Tile *tile, const char *name)
{
    return tile_tag(tile, name) ? tile_tag(tile, name) : "unknown";
}

bool layer_check_alike(const Tile *model, const Tile *header, const char *path, TileError *error)
{
    const char *difference = tile_difference(model, header);
    if (!difference)
        return true;
    if (strcmp(difference, "encoding") == 0)
        return tile_fail(error,
                         "%s: differs in type, scale or nodata from an earlier scene's layer",
                         basename(path));
    return tile_fail(
        error,
        "%s: its quantity is %s and an earlier scene's is %s; select with -p satellite= or "
        "-p sensor=, or use surface reflectance, as with -p from=sr",
        basename(path), tag_or_unknown(header, difference), tag_or_unknown(model, difference));
}

static const Tile *read_header(Frame *frame, const char *path)
{
    const Tile *header = frame_adopt(frame, NULL, tile_read_rows(path, 0, 0, frame->error));
    if (!header || (tile_grid(header).width == TILE_SIZE && tile_grid(header).height == TILE_SIZE))
        return header;
    tile_set_error(frame->error, "%s: is not a tile", path);
    return NULL;
}

static double decimal_year(double seconds)
{
    enum { FIRST_YEAR = 1900 };
    struct tm date;
    gmtime_r(&(time_t){(time_t)seconds}, &date);
    double start = (double)timegm(&(struct tm){.tm_year = date.tm_year, .tm_mday = 1});
    double end = (double)timegm(&(struct tm){.tm_year = date.tm_year + 1, .tm_mday = 1});
    return FIRST_YEAR + date.tm_year + (seconds - start) / (end - start);
}

// The scenes of one pass come in the order of preference, so a few may be out of time.
static void insert_plane(Observations *observations, ObservedPlane plane)
{
    int at = observations->count++;
    for (; at > 0 && observations->planes[at - 1].seconds > plane.seconds; at--)
        observations->planes[at] = observations->planes[at - 1];
    observations->planes[at] = plane;
}

static bool add_member(Frame *frame, const TileJob *member, const char *name,
                       Observations *observations)
{
    ObservedPlane plane = {tile_job_input(member, name), tile_job_input(member, "clouds"),
                           .seconds = tile_job_time(member)};
    if (!plane.path)
        return true;
    plane.header = read_header(frame, plane.path);
    plane.cloud_header =
        plane.header && plane.cloud_path ? read_header(frame, plane.cloud_path) : NULL;
    if (!plane.header || (plane.cloud_path && !plane.cloud_header))
        return false;
    if (!observations->model)
        observations->model = plane.header;
    insert_plane(observations, plane);
    return layer_check_alike(observations->model, plane.header, plane.path, frame->error);
}

bool observations_open(Frame *frame, const char *name, Observations *observations)
{
    int members = 0;
    while (tile_job_member(frame->job, members))
        members++;
    *observations = (Observations){.days = frame_memory(frame, members, sizeof(double)),
                                   .years = frame_memory(frame, members, sizeof(double)),
                                   .planes = frame_memory(frame, members, sizeof(ObservedPlane))};
    for (int i = 0; i < members; i++)
        if (!add_member(frame, tile_job_member(frame->job, i), name, observations))
            return false;
    for (int i = 0; i < observations->count; i++) {
        double seconds = observations->planes[i].seconds;
        observations->days[i] = (seconds - tile_job_period(frame->job).start) / SECONDS_A_DAY;
        observations->years[i] = decimal_year(seconds);
    }
    return observations->count > 0 || tile_fail(frame->error, "no member has the layer %s", name);
}

bool observations_check_numbers(const Observations *observations, TileError *error)
{
    const Tile *model = observations->model;
    bool is_ordered = tag_is(model, "QUANTITY", "date") || tag_is(model, "QUANTITY", "count");
    return is_ordered || tile_kind(model) == TILE_CONTINUOUS ||
           tile_kind(model) == TILE_PRESUMED_CODES ||
           tile_fail(error,
                     "its input holds %s, which are no amounts; choose another layer, as with -p "
                     "of=ALGORITHM:LAYER",
                     tag_or_unknown(model, "QUANTITY"));
}

TILE_VECTOR_CLONES static void hide_row(const float *flags, float *restrict values)
{
    for (int i = 0; i < TILE_SIZE; i++)
        values[i] = has_flags(flags[i], FLAGS_HIDDEN) ? NAN : values[i];
}

// A window holds one block after another, and each block all its observations, so that the work on
// a block reads memory that lies together.
static bool read_plane(const Observations *observations, int index, int first_row, int rows,
                       Lanes *window, TileError *error)
{
    const ObservedPlane *plane = &observations->planes[index];
    Tile *tile = tile_read_more(plane->header, plane->path, first_row, rows, error);
    Tile *clouds =
        tile && plane->cloud_path
            ? tile_read_more(plane->cloud_header, plane->cloud_path, first_row, rows, error)
            : NULL;
    bool ok = tile && (clouds || !plane->cloud_path);
    window += index;
    for (int row = first_row; ok && row < first_row + rows; row++) {
        float values[TILE_SIZE];
        float flags[TILE_SIZE];
        tile_get_rows(tile, TILE_PHYSICAL, row, 1, values);
        if (clouds) {
            tile_get_rows(clouds, TILE_PHYSICAL, row, 1, flags);
            hide_row(flags, values);
        }
        for (int block = 0; block < BLOCKS; block++, window += observations->count)
            memcpy(window, values + block * LANES, sizeof *window);
    }
    tile_free(tile);
    tile_free(clouds);
    return ok;
}

TILE_VECTOR_CLONES static bool has_value(const float *values)
{
    int count = 0;
    for (int i = 0; i < LANES; i++)
        count += !isnan(values[i]);
    return count > 0;
}

// What one thread needs for a row.
typedef struct {
    void *scratch;
    Lanes (*rows)[BLOCKS];
    Lanes **results;
} RowRoom;

static void work_on_row(const Observations *observations, const BlockWork *work,
                        const Lanes *values, int row, const RowRoom *room)
{
    for (int block = 0; block < BLOCKS; block++, values += observations->count) {
        int first = 0;
        while (first < observations->count && !has_value(values[first]))
            first++;
        for (int i = 0; i < work->output_count; i++) {
            room->results[i] = &room->rows[i][block];
            for (int lane = 0; lane < LANES; lane++)
                room->rows[i][block][lane] = NAN;
        }
        if (first < observations->count)
            work->work(work->context, room->scratch, values, room->results);
    }
    for (int i = 0; i < work->output_count; i++)
        tile_put_rows(work->outputs[i], row, 1, (const float *)room->rows[i]);
}

bool observations_map(const Observations *observations, const BlockWork *work, TileError *error)
{
    size_t row_size = (size_t)BLOCKS * observations->count;
    int rows = window_rows_for(row_size * sizeof(Lanes));
    Lanes *window = zeroed(rows * row_size, sizeof *window);
    bool ok = true;
#pragma omp parallel
    {
        RowRoom room = {zeroed(work->scratch_bytes, 1),
                        zeroed(work->output_count, sizeof *room.rows),
                        zeroed(work->output_count, sizeof(Lanes *))};
        for (int top = 0; top < TILE_SIZE; top += rows) {
#pragma omp for schedule(static)
            for (int i = 0; i < observations->count; i++) {
                TileError own;
                if (read_plane(observations, i, top, rows, window, &own))
                    continue;
#pragma omp critical
                {
                    ok = false;
                    *error = own;
                }
            }
            if (!ok)
                break;
#pragma omp for schedule(dynamic)
            for (int row = 0; row < rows; row++)
                work_on_row(observations, work, window + row * row_size, top + row, &room);
        }
        free(room.scratch);
        free(room.rows);
        free(room.results);
    }
    free(window);
    return ok;
}
