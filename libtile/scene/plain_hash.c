// What tells one plain raster from another.
#include <cpl_minixml.h>
#include <cpl_string.h>
#include <ogr_srs_api.h>
#include <string.h>

#include "base/json_support.h"
#include "base/text.h"
#include "scene/digest.h"
#include "scene/plain.h"
#include "scene/selector.h"
#include "scene/truncation.h"

// Those that hold no pixels of the raster.
#define SIDECAR "\\.(ovr|aux|xml|txt|imd|rpb|tfw|wld|prj)$"

enum { MAX_VRT_DEPTH = 8 };

typedef struct {
    const PackageOptions *options;
    Fingerprint *hash;
    json_t *seen; // paths, with the hashes of those that select part of a file
} Hashing;

static bool add_files(const Hashing *hashing, GDALDatasetH dataset, int depth, TileError *error);

static bool is_vrt(GDALDriverH driver)
{
    return driver && strcmp(GDALGetDriverShortName(driver), "VRT") == 0;
}

// Viewers write statistics into sidecars, so what these say is hashed in place of their bytes.
static void add_placement(Fingerprint *hash, GDALDatasetH dataset)
{
    double grid[IMAGE_GRID_TERMS] = {0};
    GDALGetGeoTransform(dataset, grid);
    for (int i = 0; i < IMAGE_GRID_TERMS; i++)
        fingerprint_add_text(hash, CPLSPrintf("%.12g", grid[i]));
    OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
    char *definition = NULL;
    // A code, unlike a definition, is the same in every release of PROJ.
    const char *code = crs ? OSRGetAuthorityCode(crs, NULL) : NULL;
    if (code)
        fingerprint_add_text(hash, code);
    else if (crs && OSRExportToProj4(crs, &definition) == OGRERR_NONE)
        fingerprint_add_text(hash, definition);
    CPLFree(definition);
    const GDAL_GCP *points = GDALGetGCPs(dataset);
    for (int i = 0; i < GDALGetGCPCount(dataset); i++)
        fingerprint_add_text(hash,
                             CPLSPrintf("%.12g %.12g %.12g %.12g", points[i].dfGCPPixel,
                                        points[i].dfGCPLine, points[i].dfGCPX, points[i].dfGCPY));
    for (char **term = GDALGetMetadata(dataset, "RPC"); term && *term; term++)
        fingerprint_add_text(hash, *term);
}

static bool add_source(const Hashing *hashing, const char *path, int depth, TileError *error)
{
    GDALDatasetH source = NULL;
    if (depth > MAX_VRT_DEPTH)
        return fail(error, "%s: VRT files nest deeper than the limit of %d", path, MAX_VRT_DEPTH);
    if (!gdal_open_raster(path, path, &source, error))
        return false;
    bool ok = add_files(hashing, source, depth, error);
    GDALClose(source);
    return ok;
}

static bool add_bytes(const Hashing *hashing, const char *path, TileError *error)
{
    char digest[DIGEST_TEXT_SIZE];
    if (!digest_file(path, DIGEST_CONTENT, hashing->options, digest, error))
        return false;
    fingerprint_add_text(hashing->hash, digest);
    return true;
}

static bool add_file_or_folder(const Hashing *hashing, const char *path, TileError *error)
{
    VSIStatBufL status;
    if (VSIStatL(path, &status) != 0)
        return true;
    if (!VSI_ISDIR(status.st_mode))
        return add_bytes(hashing, path, error);
    FileListing files = {0};
    bool ok = listing_read_folder(path, "", LISTING_MAX_DEPTH, &files, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        fingerprint_add_text(hashing->hash, files.members[i].name);
        ok = add_bytes(hashing, files.members[i].path, error);
    }
    listing_free(&files);
    return ok;
}

// GDAL does not list such sources among a VRT's files.
static bool add_selected_source(const Hashing *hashing, const char *vrt, const CPLXMLNode *node,
                                int depth, TileError *error)
{
    char name[PATH_MAX];
    bool is_relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
    if (!selector_resolve(CPLGetXMLValue(node, NULL, ""), is_relative ? vrt : "", name))
        return true;
    if (!json_object_get(hashing->seen, name)) {
        Fingerprint hash = {0};
        char text[FINGERPRINT_TEXT_SIZE];
        if (!add_source(&(Hashing){hashing->options, &hash, hashing->seen}, name, depth + 1, error))
            return false;
        json_object_set_new_nocheck(hashing->seen, name, json_string(fingerprint_text(hash, text)));
    }
    const char *known = member_text(hashing->seen, name);
    fingerprint_add_text(hashing->hash, known ? known : "");
    return true;
}

// A VRT is known by its text, less the paths and statistics in it, and by its sources.
static bool add_vrt_text(const Hashing *hashing, const char *vrt, const CPLXMLNode *node, int depth,
                         TileError *error)
{
    static const char *const SOURCES[] = {"SourceFilename", "SourceDataset"};
    static const char *const IGNORED[] = {"Metadata", "Histograms"};
    bool ok = true;
    for (; ok && node; node = node->psNext) {
        const char *tag = node->eType == CXT_Text ? "" : node->pszValue;
        if (text_choice(tag, SOURCES, COUNT_OF(SOURCES)) >= 0) {
            ok = add_selected_source(hashing, vrt, node, depth, error);
        } else if (text_choice(tag, IGNORED, COUNT_OF(IGNORED)) < 0) {
            fingerprint_add_text(hashing->hash, node->pszValue);
            ok = add_vrt_text(hashing, vrt, node->psChild, depth, error);
        }
    }
    return ok;
}

static bool add_listed_files(const Hashing *hashing, GDALDatasetH dataset, char **files, int depth,
                             TileError *error)
{
    bool has_sources = is_vrt(GDALGetDatasetDriver(dataset));
    bool ok = true;
    for (char **file = files; ok && *file; file++) {
        if (file > files && name_matches(*file, SIDECAR, NULL))
            continue;
        if (!has_sources) {
            ok = add_file_or_folder(hashing, *file, error);
        } else if (strcmp(*file, GDALGetDescription(dataset)) == 0) {
            CPLXMLNode *tree = CPLParseXMLFile(*file);
            ok = add_vrt_text(hashing, *file, tree, depth, error);
            CPLDestroyXMLNode(tree);
        } else if (!json_object_get(hashing->seen, *file)) {
            json_object_set_new_nocheck(hashing->seen, *file, json_true());
            ok = add_source(hashing, *file, depth + 1, error);
        }
    }
    return ok;
}

static bool add_files(const Hashing *hashing, GDALDatasetH dataset, int depth, TileError *error)
{
    SubdatasetName selection;
    selector_split(dataset, &selection);
    if (selection.selector[0])
        fingerprint_add_text(hashing->hash, selection.selector);
    if (selection.is_view)
        return add_source(hashing, selection.file, depth + 1, error);
    if (!truncation_check(dataset, selection.file, error))
        return false;
    char **files = GDALGetFileList(dataset);
    VSIStatBufL status;
    bool ok = true;
    if (CSLCount(files) > 0)
        ok = add_listed_files(hashing, dataset, files, depth, error);
    else if (selection.selector[0] && VSIStatL(selection.file, &status) == 0)
        ok = add_file_or_folder(hashing, selection.file, error);
    else // A service has no files, only its address.
        fingerprint_add_text(hashing->hash, GDALGetDescription(dataset));
    CSLDestroy(files);
    return ok;
}

bool plain_hash(const char *label, GDALDatasetH dataset, const PackageOptions *options,
                Fingerprint *content, Fingerprint *identity, TileError *error)
{
    *content = (Fingerprint){0};
    Hashing hashing = {options, content, json_object()};
    bool ok = add_files(&hashing, dataset, 0, error) || fail_within(error, "%s", label);
    json_decref(hashing.seen);
    *identity = *content;
    add_placement(identity, dataset);
    fingerprint_add_text(identity, ""); // ends the placement, whose length varies
    return ok;
}
