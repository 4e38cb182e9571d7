// The public interface of libtile, for authors of algorithms. See libtile(3).
// A call that can fail returns NULL or false, and says why in its TileError.
// Threads may share a tile or a job in calls that take it as const.
#ifndef TILE_H
#define TILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TILE_VERSION "0.2.0"

// Pixels along each side of a tile.
#define TILE_SIZE 1000

// Room for any path.
#define TILE_PATH_SIZE 4096

#define TILE_API __attribute__((visibility("default")))

// This goes before a static function whose plain loops gain from wider vectors. The loader picks
// the copy. Sanitized code gains nothing from it, and would take minutes to compile.
#if !defined __x86_64__ || defined __SANITIZE_ADDRESS__
#define TILE_VECTOR_CLONES
#elif __GNUC__ >= 12
#define TILE_VECTOR_CLONES __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define TILE_VECTOR_CLONES __attribute__((target_clones("avx2", "default")))
#endif

// The kinds of failure that a program may want to tell apart. Later releases may add more.
typedef enum {
    TILE_ERROR_OTHER,
    TILE_ERROR_NOT_FOUND, // a file does not exist
    TILE_ERROR_DISK_FULL, // a disk, a quota or the limit on a file's size is reached
    TILE_ERROR_NO_MEMORY,
    TILE_ERROR_DAMAGED,  // a file does not match its checksum
    TILE_ERROR_USAGE,    // the request itself is wrong, so repeating it cannot help
    TILE_ERROR_OUTDATED, // an input changed while it was in use, so repeating may help
} TileErrorCode;

// Why a call failed. The message is one line that names the file and the cause.
typedef struct {
    char message[2047];
    unsigned char code; // a TileErrorCode
} TileError;

// One band in memory: a tile, a tile with a margin, or a scene's overview.
typedef struct Tile Tile;

// What tilerun asks of this run of the program.
typedef struct TileJob TileJob;

// In degrees. Row 0 is the northernmost.
typedef struct {
    int width, height;
    double west, north, pixel_width, pixel_height;
} TileGrid;

// What can be asked of each pixel.
typedef enum {
    TILE_PHYSICAL,       // scale * stored + offset
    TILE_REFLECTANCE,    // calibrated counts at the top of the atmosphere, or the stored toa or sr
    TILE_RADIANCE,       // W/(m2 sr um)
    TILE_TEMPERATURE,    // brightness temperature in kelvin
    TILE_SATURATED,      // 1 where the sensor was saturated, else 0
    TILE_COS_SUN,        // cosine of the sun's zenith angle
    TILE_COS_VIEW,       // cosine of the satellite's zenith angle
    TILE_COS_SCATTERING, // -1 with the sun right behind the satellite
    TILE_UNCORRECTED_REFLECTANCE, // of calibrated counts, not yet divided by TILE_COS_SUN
} TileMeasure;

// A measure that is linear: measure = gain * stored + offset.
typedef struct {
    double gain, offset;
} TileScaling;

// Whether and how a tile's values may be blended.
typedef enum {
    TILE_CONTINUOUS,     // may be interpolated and averaged
    TILE_CODES,          // classes, flags, dates and counts, which must stay exact
    TILE_PRESUMED_CODES, // plain numbers that may well be codes, though nothing declares it
    TILE_AZIMUTH,        // directions in degrees, so that 359 lies beside 0
} TileKind;

// In degrees. Azimuths run clockwise from north, from the ground towards the sun or satellite.
typedef struct {
    double sun_zenith, sun_azimuth, view_zenith, view_azimuth;
} TileAngles;

// In seconds since 1970 in UTC. The end is the start of the next period.
typedef struct {
    double start, end;
} TilePeriod;

typedef enum { TILE_UINT8, TILE_UINT16, TILE_INT16, TILE_INT32, TILE_FLOAT32 } TileType;

// How physical values are stored: physical = scale * stored + offset.
typedef struct {
    TileType type;
    double scale, offset, nodata;
} TileEncoding;

// Reading

TILE_API Tile *tile_read(const char *path, TileError *error);

// Decodes only a window of rows, which may be none. The tile keeps its whole grid, and its other
// rows are invalid.
TILE_API Tile *tile_read_rows(const char *path, int first_row, int row_count, TileError *error);

// Does the same more quickly, given an earlier window of that file, which may have no rows.
TILE_API Tile *tile_read_more(const Tile *earlier, const char *path, int first_row, int row_count,
                              TileError *error);

// The tile may be NULL.
TILE_API void tile_free(Tile *tile);

TILE_API TileGrid tile_grid(const Tile *tile);

// The metadata that tile(5) lists. NULL, or NaN, if absent.
TILE_API const char *tile_tag(const Tile *tile, const char *name);
TILE_API double tile_number(const Tile *tile, const char *name);

// Tells whether the tile has the calibration or the angles that the measure needs.
TILE_API bool tile_has(const Tile *tile, TileMeasure measure);

// Fills row_count * width values. Invalid pixels are NaN, as are all if tile_has is false.
// The cosines are also given at invalid pixels.
TILE_API void tile_get_rows(const Tile *tile, TileMeasure measure, int first_row, int row_count,
                            float *values);

// Does the same for the stored values, which stay exact.
TILE_API void tile_get_stored(const Tile *tile, int first_row, int row_count, double *values);

// Both numbers are NaN if the tile lacks the measure, or the measure is not linear.
TILE_API TileScaling tile_scaling(const Tile *tile, TileMeasure measure);

TILE_API TileKind tile_kind(const Tile *tile);

// What keeps two tiles' stored values from making one band: the name of a tag, "encoding", or NULL.
TILE_API const char *tile_difference(const Tile *a, const Tile *b);

// The directions for this band, at a position in pixels. The first pixel's centre is 0.5, 0.5.
// Unknown angles are NaN.
TILE_API TileAngles tile_angles(const Tile *tile, double column, double row);

// Writing

// Rows that are never put are nodata.
TILE_API Tile *tile_new(TileGrid grid, TileEncoding encoding, TileError *error);

// A tile that stores its values as `model` does, with the tags that say what they are.
TILE_API Tile *tile_new_like(const Tile *model, TileGrid grid, TileError *error);

// Rounds physical values to the nearest step. NaN, and what the type cannot hold, become nodata;
// a value that would land on nodata moves one step. Threads may put different rows at once.
TILE_API void tile_put_rows(Tile *tile, int first_row, int row_count, const float *values);

// The nearest value that the tile can store, or NaN if that does not fit or is nodata.
TILE_API double tile_round_stored(const Tile *tile, double stored);

// Puts values that the tile can store. NaN leaves a pixel as it is.
TILE_API void tile_put_stored(Tile *tile, int first_row, int row_count, const double *values);

TILE_API bool tile_set_tag(Tile *tile, const char *name, const char *value, TileError *error);
TILE_API bool tile_write(Tile *tile, const char *path, TileError *error);

// Jobs. Names are those of algorithm.ini(5); texts live as long as the job.

// Reads the file that $TILE_JOB names.
TILE_API TileJob *tile_job_open(TileError *error);

// The job may be NULL.
TILE_API void tile_job_close(TileJob *job);

// The job's cell, or in a scene stage the grid of the overviews.
TILE_API TileGrid tile_job_grid(const TileJob *job);

// Returns NULL if there is no such parameter; NaN also if it is not a number.
TILE_API const char *tile_job_parameter(const TileJob *job, const char *key);
TILE_API double tile_job_number(const TileJob *job, const char *key);

// The names of this job's inputs and outputs, in the manifest's order; NULL past the last.
TILE_API const char *tile_job_input_name(const TileJob *job, int index);
TILE_API const char *tile_job_output_name(const TileJob *job, int index);

// A path, or NULL if this job has no input or output of that name.
TILE_API const char *tile_job_input(const TileJob *job, const char *name);
TILE_API const char *tile_job_output(const TileJob *job, const char *name);

// Reads an input with `margin` pixels of its neighbours on each side, up to the manifest's margin.
TILE_API Tile *tile_job_read(const TileJob *job, const char *name, int margin, TileError *error);

// Writes an output with its provenance, which spares tilerun from rewriting the file.
TILE_API bool tile_job_write(const TileJob *job, const char *name, Tile *tile, TileError *error);

// A stack's scenes, oldest first, each with its own inputs; NULL past the last.
TILE_API const TileJob *tile_job_member(const TileJob *job, int index);

// The steps of a series, oldest first, each with its own outputs; NULL past the last.
TILE_API const TileJob *tile_job_step(const TileJob *job, int index);

// When a member was acquired, or the middle of a member or step that is a period. It is in seconds
// since 1970 in UTC, and NaN for any other job.
TILE_API double tile_job_time(const TileJob *member);

// That of a stack, a step, or a member that is a period. Otherwise both ends are NaN.
TILE_API TilePeriod tile_job_period(const TileJob *job);

// A number that the members of one observation share. They follow one another, the preferred first.
TILE_API int tile_job_observation(const TileJob *member);

// Expressions, as decitile-calc(7) describes them

typedef struct TileExpression TileExpression;

TILE_API TileExpression *tile_expression_parse(const char *text, TileError *error);

// The expression may be NULL.
TILE_API void tile_expression_free(TileExpression *expression);

// The inputs that it names, as written and each once; NULL past the last.
TILE_API const char *tile_expression_input(const TileExpression *expression, size_t index);

// inputs[i] holds `count` values of input i. A result is NaN if any input is, or if a step that it
// depends on has no finite value.
TILE_API void tile_expression_evaluate(const TileExpression *expression, const float *const *inputs,
                                       size_t count, float *results);

// Tells whether the results are codes, given for each input whether it holds codes.
TILE_API bool tile_expression_gives_codes(const TileExpression *expression, const bool *is_code);

// Support

// Describes a failure in one line. The old message may be among the arguments.
TILE_API void tile_set_error(TileError *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// This is for `return tile_fail(error, "format", ...)`.
#define tile_fail(...) (tile_set_error(__VA_ARGS__), false)

// Finds SATELLITE_SENSOR.KIND on $TILE_SENSOR_PATH, or else among the installed sensors.
TILE_API bool tile_sensor_file(const char *satellite, const char *sensor, const char *kind,
                               char path[TILE_PATH_SIZE], TileError *error);

// The path of something installed with Decitile, such as "share/decitile/tables".
TILE_API bool tile_installed_file(const char *relative, char path[TILE_PATH_SIZE],
                                  TileError *error);

// The hash that checksums and fingerprints use. Its method never changes.
TILE_API uint64_t tile_hash(const void *bytes, size_t size);

// The mean direction in degrees, from -180 to 180 if any is negative, and otherwise from 0 to 360.
TILE_API double tile_mean_azimuth(const double *degrees, size_t count);

// Tells whether the processor has AVX2, BMI and BMI2, and $TILE_VECTOR does not forbid them.
TILE_API bool tile_has_avx2(void);

#ifdef __cplusplus
}
#endif

#endif
