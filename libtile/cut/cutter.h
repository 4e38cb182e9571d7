// What lasts from one scene to the next.
#ifndef CUT_CUTTER_H
#define CUT_CUTTER_H

#include "archive/work_area.h"
#include "cut/cut.h"
#include "cut/package_queue.h"
#include "region/region.h"
#include "scene/item_mosaic.h"

struct Cutter {
    const CutOptions *options;
    Region *region;
    Terrain *terrain;
    Signature terrain_signature;
    bool has_archive; // a dry run makes none
    Archive archive;
    WorkArea work;           // not in a dry run
    char scratch[PATH_MAX];  // the work area, or a temporary folder
    Sampler **samplers;      // one for each thread
    Fingerprint options_key; // see package_cache.h
    json_t *package_cache;   // the files and scenes of the package in hand
    PackageQueue *queue;
    ItemMosaics mosaics; // that wait for the end of the input
};

#endif
