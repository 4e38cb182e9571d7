// The directories at the start of a COG. GDAL writes a GeoTIFF of one pixel with the mosaic's place
// and description, and its tags are copied. So only those of the layout are made here.
#include <stdlib.h>
#include <string.h>
#include <tiff.h>
#include <tiffio.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "mosaic/cog.h"
#include "raster/tiff.h"

enum { MAX_ENTRIES = 48, MAX_MODEL_BYTES = 1 << 26, NOTE_SIZE = 256 };

// The bytes of a BigTIFF's preamble, and those of an entry's tag and type.
enum { BIG_PREAMBLE = 16, TAG_AND_TYPE = 4 };

typedef struct {
    uint16_t tag, type;
    uint64_t count;
    const void *values; // NULL if the value is `number`
    uint32_t number;
} CogEntry;

typedef struct {
    CogEntry entries[MAX_ENTRIES];
    int count;
} CogDirectory;

struct CogHeader {
    const Cog *cog;
    char *model; // the bytes of GDAL's file
    CogDirectory directories[2 * COG_MAX_IMAGES];
    int count;
    char note[NOTE_SIZE]; // tells GDAL how the file is laid out
    size_t word;          // the bytes of an offset
};

// The model's tags that describe the samples, which the overviews need too.
static const uint16_t SAMPLE_TAGS[] = {
    TIFFTAG_BITSPERSAMPLE, TIFFTAG_PHOTOMETRIC,  TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_PLANARCONFIG,
    TIFFTAG_COLORMAP,      TIFFTAG_EXTRASAMPLES, TIFFTAG_SAMPLEFORMAT,    GDAL_NODATA};

// The model's tags that are not copied.
static const uint16_t LAYOUT_TAGS[] = {
    TIFFTAG_IMAGEWIDTH,   TIFFTAG_IMAGELENGTH,     TIFFTAG_COMPRESSION, TIFFTAG_STRIPOFFSETS,
    TIFFTAG_ROWSPERSTRIP, TIFFTAG_STRIPBYTECOUNTS, TIFFTAG_PREDICTOR};

static bool is_among(uint16_t tag, const uint16_t *tags, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tags[i] == tag)
            return true;
    return false;
}

static size_t entry_bytes(const CogEntry *entry)
{
    return entry->count * (size_t)TIFFDataWidth(entry->type);
}

static bool write_model(const MosaicPlan *plan, const char *path, TileError *error)
{
    static const char *const OPTIONS[] = {"BIGTIFF=YES", "ENDIANNESS=NATIVE", "INTERLEAVE=PIXEL",
                                          NULL};
    GDALDatasetH pixel = NULL;
    if (!dataset_create_sized(plan, "MEM", "", 1, 1, NULL, &pixel, error))
        return false;
    if (plan->target.is_needed)
        target_place(plan, pixel);
    GDALSetRasterColorInterpretation(GDALGetRasterBand(pixel, 1), GCI_GrayIndex);
    dataset_describe(&plan->mosaic_bands, pixel);
    GDALDatasetH model = GDALCreateCopy(GDALGetDriverByName("GTiff"), path, pixel, false,
                                        (char **)OPTIONS, NULL, NULL);
    bool ok = dataset_finish(plan, model, model || fail_output(plan, error), error);
    return dataset_finish(plan, pixel, ok, error);
}

// GDAL puts a CRS that the tags cannot hold in a file beside the model, which must not count.
static bool check_model_crs(const MosaicPlan *plan, const char *path, TileError *error)
{
    static const char *const OPTIONS[] = {"GEOREF_SOURCES=INTERNAL", NULL};
    if (!plan->request->crs)
        return true;
    GDALDatasetH model = GDALOpenEx(path, GDAL_OF_RASTER, NULL, OPTIONS, NULL);
    if (!model)
        return fail_output(plan, error);
    bool ok = target_check_stored_crs(plan, GDALGetSpatialRef(model), error);
    GDALClose(model);
    return ok;
}

// Returns 0 if the bytes lie past the end.
static uint64_t word_at(const char *bytes, size_t size, uint64_t at)
{
    uint64_t word = 0;
    if (at < size && sizeof word <= size - at)
        memcpy(&word, bytes + at, sizeof word);
    return word;
}

// Returns false if the file is not whole.
static bool parse_model(const char *bytes, size_t size, CogDirectory *model)
{
    const size_t word = sizeof(uint64_t);
    const size_t entry_size = TAG_AND_TYPE + 2 * word;
    uint64_t at = word_at(bytes, size, BIG_PREAMBLE - word);
    uint64_t count = word_at(bytes, size, at);
    if (count == 0 || count > MAX_ENTRIES - COUNT_OF(LAYOUT_TAGS) ||
        word + count * entry_size > size - at)
        return false;
    for (at += word; count > 0; count--, at += entry_size) {
        CogEntry entry = {.count = word_at(bytes, size, at + TAG_AND_TYPE)};
        memcpy(&entry.tag, bytes + at, sizeof entry.tag);
        memcpy(&entry.type, bytes + at + sizeof entry.tag, sizeof entry.type);
        uint64_t place = at + TAG_AND_TYPE + word;
        if (entry_bytes(&entry) > word)
            place = word_at(bytes, size, place);
        if (place > size || entry_bytes(&entry) > size - place)
            return false;
        entry.values = bytes + place;
        if (!is_among(entry.tag, LAYOUT_TAGS, COUNT_OF(LAYOUT_TAGS)))
            model->entries[model->count++] = entry;
    }
    return true;
}

// Entries are kept in the order of their tags.
static void add_entry(CogDirectory *directory, CogEntry entry)
{
    int at = directory->count++;
    for (; at > 0 && directory->entries[at - 1].tag > entry.tag; at--)
        directory->entries[at] = directory->entries[at - 1];
    directory->entries[at] = entry;
}

static void add_number(CogDirectory *directory, uint16_t tag, uint16_t type, int number)
{
    add_entry(directory, (CogEntry){tag, type, 1, NULL, (uint32_t)number});
}

static CogDirectory *add_directory(CogHeader *header, int index, bool is_mask)
{
    const Cog *cog = header->cog;
    const CogImage *image = &cog->images[index];
    const CogBlockList *list = is_mask ? &image->mask : &image->pixels;
    CogDirectory *directory = &header->directories[header->count++];
    int kind = (index > 0 ? FILETYPE_REDUCEDIMAGE : 0) | (is_mask ? FILETYPE_MASK : 0);
    if (kind)
        add_number(directory, TIFFTAG_SUBFILETYPE, TIFF_LONG, kind);
    add_number(directory, TIFFTAG_IMAGEWIDTH, TIFF_LONG, image->canvas.whole.width);
    add_number(directory, TIFFTAG_IMAGELENGTH, TIFF_LONG, image->canvas.whole.height);
    add_number(directory, TIFFTAG_TILEWIDTH, TIFF_SHORT, cog->block_side);
    add_number(directory, TIFFTAG_TILELENGTH, TIFF_SHORT, cog->block_side);
    add_entry(directory, (CogEntry){TIFFTAG_TILEOFFSETS, cog->is_big ? TIFF_LONG8 : TIFF_LONG,
                                    (uint64_t)image->block_count, list->offsets, 0});
    add_entry(directory, (CogEntry){TIFFTAG_TILEBYTECOUNTS, TIFF_LONG, (uint64_t)image->block_count,
                                    list->sizes, 0});
    return directory;
}

static void add_image(CogHeader *header, int index, const CogDirectory *model)
{
    static const int CODECS[] = {[COMPRESS_DEFLATE] = COMPRESSION_ADOBE_DEFLATE,
                                 [COMPRESS_ZSTD] = COMPRESSION_ZSTD,
                                 [COMPRESS_NONE] = COMPRESSION_NONE};
    const Cog *cog = header->cog;
    CogDirectory *directory = add_directory(header, index, false);
    add_number(directory, TIFFTAG_COMPRESSION, TIFF_SHORT, CODECS[cog->plan->request->compression]);
    if (cog->predictor != PREDICTOR_NONE)
        add_number(directory, TIFFTAG_PREDICTOR, TIFF_SHORT, cog->predictor);
    for (const CogEntry *at = model->entries; at < model->entries + model->count; at++)
        if (index == 0 || is_among(at->tag, SAMPLE_TAGS, COUNT_OF(SAMPLE_TAGS)))
            add_entry(directory, *at);
}

static void add_mask(CogHeader *header, int index)
{
    CogDirectory *directory = add_directory(header, index, true);
    add_number(directory, TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, 1);
    add_number(directory, TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_ADOBE_DEFLATE);
    add_number(directory, TIFFTAG_PHOTOMETRIC, TIFF_SHORT, PHOTOMETRIC_MASK);
    add_number(directory, TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, 1);
    add_number(directory, TIFFTAG_PLANARCONFIG, TIFF_SHORT, PLANARCONFIG_CONTIG);
}

// The space after the last NO leaves room for GDAL to write YES, if it ever edits the file.
static void write_note(CogHeader *header)
{
    static const char LAYOUT[] = "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\n"
                                 "BLOCK_LEADER=SIZE_AS_UINT4\nBLOCK_TRAILER=LAST_4_BYTES_REPEATED\n"
                                 "KNOWN_INCOMPATIBLE_EDITION=NO\n ";
    const char *mask = header->cog->has_mask ? "MASK_INTERLEAVED_WITH_IMAGERY=YES\n" : "";
    text_format(header->note, sizeof header->note,
                "GDAL_STRUCTURAL_METADATA_SIZE=%06zu bytes\n%s%s", strlen(LAYOUT) + strlen(mask),
                LAYOUT, mask);
}

bool cog_header_plan(const Cog *cog, CogHeader **planned, TileError *error)
{
    CogHeader *header = *planned = memory_new(1, sizeof *header);
    header->cog = cog;
    header->word = cog->is_big ? sizeof(uint64_t) : sizeof(uint32_t);
    char path[PATH_MAX];
    size_t size = 0;
    if (!path_format(path, error, "%s/model.tif", cog->plan->staging.folder) ||
        !write_model(cog->plan, path, error) || !check_model_crs(cog->plan, path, error) ||
        !file_read(path, MAX_MODEL_BYTES, &header->model, &size, error))
        return false;
    CogDirectory model = {0};
    if (!parse_model(header->model, size, &model))
        return fail_output(cog->plan, error);
    add_image(header, 0, &model);
    if (cog->has_mask)
        add_mask(header, 0);
    for (int i = 1; i < cog->image_count; i++)
        add_image(header, i, &model);
    for (int i = 1; cog->has_mask && i < cog->image_count; i++)
        add_mask(header, i);
    write_note(header);
    return true;
}

void cog_header_free(CogHeader *header)
{
    if (header)
        free(header->model);
    free(header);
}

static size_t made_even(size_t size)
{
    return size + size % 2;
}

static size_t first_directory(const CogHeader *header)
{
    return made_even(2 * header->word + strlen(header->note));
}

static size_t count_bytes(const CogHeader *header)
{
    return header->cog->is_big ? sizeof(uint64_t) : sizeof(uint16_t);
}

static size_t directory_bytes(const CogHeader *header, const CogDirectory *directory)
{
    return count_bytes(header) + (size_t)directory->count * (TAG_AND_TYPE + 2 * header->word) +
           header->word;
}

static bool is_block_list(const CogEntry *entry)
{
    return entry->tag == TIFFTAG_TILEOFFSETS || entry->tag == TIFFTAG_TILEBYTECOUNTS;
}

// The room that an entry takes outside its directory.
static size_t outside_bytes(const CogHeader *header, const CogEntry *entry)
{
    return entry_bytes(entry) > header->word ? made_even(entry_bytes(entry)) : 0;
}

// Where each part of the header starts. The long block lists come last, so that a reader's first
// request brings all the rest.
typedef struct {
    size_t values, block_lists, end;
} HeaderParts;

static HeaderParts parts_of(const CogHeader *header)
{
    size_t directories = 0;
    size_t values = 0;
    size_t lists = 0;
    for (const CogDirectory *at = header->directories; at < header->directories + header->count;
         at++) {
        directories += directory_bytes(header, at);
        for (const CogEntry *entry = at->entries; entry < at->entries + at->count; entry++)
            *(is_block_list(entry) ? &lists : &values) += outside_bytes(header, entry);
    }
    size_t start = first_directory(header) + directories;
    return (HeaderParts){start, start + values, start + values + lists};
}

size_t cog_header_size(const CogHeader *header)
{
    return parts_of(header).end;
}

// Writes in the machine's byte order, and returns the place after the number.
static uint8_t *put_number(uint8_t *at, uint64_t number, size_t size)
{
    size_t skipped = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof number - size : 0;
    memcpy(at, (const uint8_t *)&number + skipped, size);
    return at + size;
}

static void put_values(uint8_t *at, const CogEntry *entry)
{
    size_t size = (size_t)TIFFDataWidth(entry->type);
    if (!entry->values)
        put_number(at, entry->number, size);
    else if (entry->tag != TIFFTAG_TILEOFFSETS)
        memcpy(at, entry->values, entry_bytes(entry));
    else
        for (size_t i = 0; i < entry->count; i++)
            at = put_number(at, ((const uint64_t *)entry->values)[i], size);
}

// `next` holds the first free place in each part.
static uint8_t *put_entry(const CogHeader *header, uint8_t *bytes, uint8_t *at,
                          const CogEntry *entry, HeaderParts *next)
{
    at = put_number(at, entry->tag, sizeof entry->tag);
    at = put_number(at, entry->type, sizeof entry->type);
    at = put_number(at, entry->count, header->word);
    if (outside_bytes(header, entry) == 0) {
        put_values(at, entry);
        return at + header->word;
    }
    size_t *place = is_block_list(entry) ? &next->block_lists : &next->values;
    put_values(bytes + *place, entry);
    at = put_number(at, *place, header->word);
    *place += outside_bytes(header, entry);
    return at;
}

static void put_preamble(const CogHeader *header, uint8_t *at)
{
    bool is_big = header->cog->is_big;
    at = put_number(at, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? TIFF_BIGENDIAN : TIFF_LITTLEENDIAN,
                    2);
    at = put_number(at, is_big ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
    if (is_big)
        at = put_number(at, header->word, 2) + 2;
    at = put_number(at, first_directory(header), header->word);
    memcpy(at, header->note, strlen(header->note)); // NOLINT(bugprone-not-null-terminated-result)
}

bool cog_header_write(const CogHeader *header, int descriptor, TileError *error)
{
    HeaderParts next = parts_of(header);
    uint8_t *bytes = calloc(next.end, 1);
    if (!bytes)
        return fail_memory(error);
    put_preamble(header, bytes);
    uint8_t *at = bytes + first_directory(header);
    for (int i = 0; i < header->count; i++) {
        const CogDirectory *directory = &header->directories[i];
        at = put_number(at, (uint64_t)directory->count, count_bytes(header));
        for (int entry = 0; entry < directory->count; entry++)
            at = put_entry(header, bytes, at, &directory->entries[entry], &next);
        size_t following = i + 1 < header->count ? (size_t)(at - bytes) + header->word : 0;
        at = put_number(at, following, header->word);
    }
    bool ok = staged_write(header->cog->plan, descriptor, bytes, next.end, 0, error);
    free(bytes);
    return ok;
}
