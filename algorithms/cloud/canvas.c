#include "cloud/canvas.h"

#include <string.h>

#include "common/field.h"

enum { FAR = UINT8_MAX - 1, VECTOR_BYTES = 64 };

Canvas canvas_with_margin(int margin)
{
    return (Canvas){margin, TILE_SIZE + 2 * margin};
}

uint8_t *canvas_plane(Frame *frame, Canvas canvas)
{
    return frame_memory(frame, (size_t)canvas.side * canvas.side, 1);
}

Reach reach_of(TileGrid grid, double km, int most)
{
    return (Reach){(int)fmin(round(km / grid_pixel_km_east(grid)), most),
                   (int)fmin(round(km / grid_pixel_km_north(grid)), most)};
}

// Gives each pixel the distance to the nearest in its column that has any of the bits.
TILE_VECTOR_CLONES static void measure_columns(const uint8_t *restrict plane, int side,
                                               uint8_t bits, uint8_t *restrict distances)
{
    uint8_t last[MAX_ROW];
    memset(last, FAR, side);
    for (int row = 0; row < side; row++)
        for (int i = 0; i < side; i++) {
            uint8_t next = last[i] < FAR ? last[i] + 1 : FAR;
            distances[row * side + i] = last[i] = plane[row * side + i] & bits ? 0 : next;
        }
    for (int row = side - 2; row >= 0; row--)
        for (int i = 0; i < side; i++) {
            uint8_t next = last[i] + 1;
            uint8_t own = distances[row * side + i];
            distances[row * side + i] = last[i] = next < own ? next : own;
        }
}

// Turns a row of those distances into 1 wherever one that lies `across` away is within
// `limits[across]`, and into 0 elsewhere. The copies are padded to whole vectors.
TILE_VECTOR_CLONES static void spread_row(uint8_t *row, int side, const uint8_t *limits, int reach)
{
    uint8_t padded[MAX_MARGIN + MAX_ROW + VECTOR_BYTES + MAX_MARGIN];
    uint8_t near[MAX_ROW + VECTOR_BYTES];
    int count = (side + VECTOR_BYTES - 1) / VECTOR_BYTES * VECTOR_BYTES;
    const uint8_t *distances = memcpy(padded + MAX_MARGIN, row, side);
    memset(padded, FAR, MAX_MARGIN);
    memset(padded + MAX_MARGIN + side, FAR, VECTOR_BYTES + MAX_MARGIN);
    memset(near, 0, count);
    for (int across = 0; across <= reach; across++)
        for (int i = 0; i < count; i++) {
            uint8_t west = distances[i - across];
            uint8_t east = distances[i + across];
            near[i] |= (west < east ? west : east) <= limits[across];
        }
    memcpy(row, near, side);
}

void canvas_spread(Canvas canvas, const uint8_t *plane, int bits, Reach reach, uint8_t *near)
{
    uint8_t limits[MAX_MARGIN + 1];
    for (int across = 0; across <= reach.across; across++)
        limits[across] =
            (uint8_t)((reach.down + 0.5) * sqrt(1 - pow(across / (reach.across + 0.5), 2)));
    measure_columns(plane, canvas.side, (uint8_t)bits, near);
    for (int row = 0; row < canvas.side; row++)
        spread_row(near + row * canvas.side, canvas.side, limits, reach.across);
}

TILE_VECTOR_CLONES static void add_set(const uint8_t *restrict from, int count, uint8_t bits,
                                       uint8_t *restrict near)
{
    for (int i = 0; i < count; i++)
        near[i] |= (from[i] & bits) != 0;
}

void canvas_add_moved(Canvas canvas, const uint8_t *plane, int bits, int across, int down,
                      uint8_t *near)
{
    int side = canvas.side;
    int left = across > 0 ? across : 0;
    for (int row = down > 0 ? down : 0; row < side && row - down < side; row++)
        add_set(plane + (row - down) * side + left - across, side - abs(across), (uint8_t)bits,
                near + row * side + left);
}
