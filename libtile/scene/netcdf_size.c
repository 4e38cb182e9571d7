// Walks the header of a classic netCDF file (CDF-1, 2 or 5). The netCDF library tells no offsets.
#include <cpl_vsi.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "scene/truncation.h"

enum { WORD_BYTES = 4, LONG_BYTES = 8, CLASSIC = 1, LONG_COUNTS = 5 };

typedef struct {
    VSILFILE *file;
    bool ok;
    size_t count_bytes, offset_bytes;
    double *lengths; // of the dimensions; 0 for that of the records
    size_t dimension_count;
} Header;

static uint64_t read_number(Header *header, size_t size)
{
    unsigned char bytes[LONG_BYTES] = {0};
    header->ok = header->ok && VSIFReadL(bytes, 1, size, header->file) == size;
    uint64_t number = 0;
    for (size_t i = 0; header->ok && i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static uint64_t read_count(Header *header)
{
    return read_number(header, header->count_bytes);
}

// A list starts with a tag and its length.
static uint64_t read_list(Header *header)
{
    read_number(header, WORD_BYTES);
    return read_count(header);
}

static unsigned read_type_size(Header *header)
{
    static const unsigned SIZES[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    uint64_t type = read_number(header, WORD_BYTES);
    header->ok = header->ok && type < COUNT_OF(SIZES);
    return header->ok ? SIZES[type] : 0;
}

static void skip_values(Header *header, unsigned size)
{
    uint64_t bytes = (read_count(header) * size + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES;
    header->ok = header->ok && bytes <= INT32_MAX &&
                 VSIFSeekL(header->file, VSIFTellL(header->file) + bytes, SEEK_SET) == 0;
}

static void skip_attributes(Header *header)
{
    for (uint64_t left = read_list(header); header->ok && left > 0; left--) {
        skip_values(header, 1);
        skip_values(header, read_type_size(header));
    }
}

static void read_dimensions(Header *header)
{
    for (uint64_t left = read_list(header); header->ok && left > 0; left--) {
        skip_values(header, 1);
        double *length = ARRAY_APPEND(header->lengths, header->dimension_count);
        if (length)
            *length = (double)read_count(header);
        else
            header->ok = false;
    }
}

// The bytes of the variable, or of one of its records.
static double read_variable_size(Header *header, bool *has_records)
{
    double values = 1;
    skip_values(header, 1);
    for (uint64_t left = read_count(header); header->ok && left > 0; left--) {
        uint64_t id = read_count(header);
        if (id >= header->dimension_count)
            header->ok = false;
        else if (header->lengths[id] == 0)
            *has_records = true;
        else
            values *= header->lengths[id];
    }
    skip_attributes(header);
    double size = values * read_type_size(header);
    read_count(header); // The stated size overflows for large variables.
    return size;
}

static double read_end(Header *header, double records)
{
    double end = 0;
    double first_record_end = 0;
    double stride = 0;
    double padded_stride = 0;
    size_t record_variables = 0;
    for (uint64_t left = read_list(header); header->ok && left > 0; left--) {
        bool has_records = false;
        double size = read_variable_size(header, &has_records);
        double start = (double)read_number(header, header->offset_bytes);
        if (has_records) {
            first_record_end = fmax(first_record_end, start + size);
            // The records of a lone variable are not padded.
            padded_stride += ceil(size / WORD_BYTES) * WORD_BYTES;
            stride = ++record_variables == 1 ? size : padded_stride;
        } else {
            end = fmax(end, start + size);
        }
    }
    return records > 0 ? fmax(end, first_record_end + (records - 1) * stride) : end;
}

double netcdf_min_size(const char *file)
{
    Header header = {.file = VSIFOpenL(file, "rb")};
    if (!header.file)
        return 0;
    char magic[sizeof "CDF"] = "";
    header.ok = VSIFReadL(magic, 1, strlen("CDF"), header.file) > 0 && strcmp(magic, "CDF") == 0;
    uint64_t version = read_number(&header, 1);
    header.count_bytes = version == LONG_COUNTS ? LONG_BYTES : WORD_BYTES;
    header.offset_bytes = version == CLASSIC ? WORD_BYTES : LONG_BYTES;
    uint64_t records = read_count(&header);
    bool is_streamed = records == (version == LONG_COUNTS ? UINT64_MAX : UINT32_MAX);
    read_dimensions(&header);
    skip_attributes(&header);
    double end = read_end(&header, is_streamed ? 0 : (double)records);
    free(header.lengths);
    VSIFCloseL(header.file);
    return header.ok ? end : 0;
}
