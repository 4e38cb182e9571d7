#include "remote/blocks.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

// COGs put a few bytes between their blocks.
enum { MAX_BLOCKS = 1 << 22, MAX_GAP_BYTES = 64, MAX_BOXES = 64, HEADER_BYTES = 12 };
enum { MARKER_START = 0xff4f, MARKER_TILE = 0xff90, LONG_BOX = 1, BOX_BYTES = 8 };

BlockChoice blocks_of(RemoteFile *file, GDALRasterBandH band)
{
    BlockChoice blocks = {.file = file};
    GDALGetBlockSize(band, &blocks.width, &blocks.height);
    blocks.columns = (GDALGetRasterBandXSize(band) - 1) / blocks.width + 1;
    blocks.rows = (GDALGetRasterBandYSize(band) - 1) / blocks.height + 1;
    if ((int64_t)blocks.columns * blocks.rows > MAX_BLOCKS)
        blocks.columns = blocks.rows = 0;
    blocks.is_wanted = memory_new((size_t)blocks.columns * (size_t)blocks.rows, sizeof(bool));
    return blocks;
}

void blocks_want(BlockChoice *blocks, int left, int top, int width, int height)
{
    if (left + width <= 0 || top + height <= 0)
        return;
    int last_row = MIN((top + height - 1) / blocks->height, blocks->rows - 1);
    int last_column = MIN((left + width - 1) / blocks->width, blocks->columns - 1);
    for (int row = MAX(top, 0) / blocks->height; row <= last_row; row++)
        for (int column = MAX(left, 0) / blocks->width; column <= last_column; column++)
            blocks->is_wanted[row * blocks->columns + column] = true;
}

static int64_t block_fact(GDALRasterBandH band, const char *fact, int column, int row)
{
    const char *text =
        GDALGetMetadataItem(band, CPLSPrintf("BLOCK_%s_%d_%d", fact, column, row), "TIFF");
    return text ? CPLAtoGIntBig(text) : 0;
}

void blocks_ask_tiff(const BlockChoice *blocks, GDALRasterBandH band)
{
    int64_t first = 0;
    int64_t end = 0;
    for (int i = 0; i < blocks->columns * blocks->rows; i++) {
        if (!blocks->is_wanted[i])
            continue;
        int64_t offset = block_fact(band, "OFFSET", i % blocks->columns, i / blocks->columns);
        int64_t size = block_fact(band, "SIZE", i % blocks->columns, i / blocks->columns);
        if (offset <= 0 || size <= 0 || size > INT32_MAX || offset > INT64_MAX / 2)
            continue;
        if (offset < end || offset > end + MAX_GAP_BYTES) {
            remote_ask_range(blocks->file, first, end - first);
            first = offset;
        }
        end = offset + size;
    }
    remote_ask_range(blocks->file, first, end - first);
}

static int64_t big_endian(const uint8_t *bytes, int count)
{
    int64_t number = 0;
    for (int i = 0; i < count; i++)
        number = number << 8 | bytes[i];
    return number;
}

static bool read_header(RemoteFile *file, int64_t offset, uint8_t bytes[HEADER_BYTES])
{
    TileError error;
    int64_t size = 0;
    return remote_size(file, &size, &error) && offset + HEADER_BYTES <= size &&
           remote_read(file, offset, HEADER_BYTES, bytes, &error);
}

// Passes the boxes before the codestream, and its main header. Returns 0 if it finds no tile.
static int64_t find_first_tile(RemoteFile *file)
{
    uint8_t bytes[HEADER_BYTES];
    int64_t at = 0;
    for (int i = 0; i < MAX_BOXES && read_header(file, at, bytes); i++) {
        int64_t length = big_endian(bytes, 4);
        if (big_endian(bytes, 2) == MARKER_TILE)
            return at;
        if (big_endian(bytes, 2) == MARKER_START)
            at += 2;
        else if (bytes[0] == UINT8_MAX)
            at += 2 + big_endian(bytes + 2, 2);
        else if (memcmp(bytes + 4, "jp2c", 4) == 0)
            at += length == LONG_BOX ? 2 * BOX_BYTES : BOX_BYTES;
        else
            at += length;
    }
    return 0;
}

typedef struct {
    const BlockChoice *blocks;
    int64_t at; // the next tile's header, or 0 when there is no more to do
    int last_wanted;
} TileWalk;

// A tile's header gives its number and its length.
static void step(TileWalk *walk)
{
    uint8_t bytes[HEADER_BYTES];
    RemoteFile *file = walk->blocks->file;
    bool is_tile = read_header(file, walk->at, bytes) && big_endian(bytes, 2) == MARKER_TILE;
    int64_t number = is_tile ? big_endian(bytes + 4, 2) : INT32_MAX;
    int64_t length = is_tile ? big_endian(bytes + 6, 4) : 0;
    if (number <= walk->last_wanted && walk->blocks->is_wanted[number])
        remote_ask_range(file, walk->at, length);
    walk->at = number <= walk->last_wanted && length > 0 ? walk->at + length : 0;
}

// With most of its tiles wanted, a file is better fetched whole than by many small steps.
static TileWalk begin_walk(const BlockChoice *blocks)
{
    TileWalk walk = {blocks, .last_wanted = -1};
    int count = blocks->columns * blocks->rows;
    int wanted = 0;
    for (int i = 0; i < count; i++) {
        wanted += blocks->is_wanted[i];
        walk.last_wanted = blocks->is_wanted[i] ? i : walk.last_wanted;
    }
    if (3 * wanted > 2 * count)
        remote_ask_range(blocks->file, 0, INT64_MAX);
    else if (wanted > 0)
        walk.at = find_first_tile(blocks->file);
    return walk;
}

void blocks_ask_jpeg2000(const BlockChoice *choices, size_t count)
{
    TileWalk *walks = memory_new(count, sizeof *walks);
    for (size_t i = 0; i < count; i++)
        walks[i] = begin_walk(&choices[i]);
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (size_t i = 0; i < count; i++)
            if (walks[i].at > 0)
                remote_ask_range(choices[i].file, walks[i].at, HEADER_BYTES);
        for (size_t i = 0; i < count; i++) {
            if (walks[i].at > 0)
                step(&walks[i]);
            goes_on |= walks[i].at > 0;
        }
    }
    free(walks);
}
