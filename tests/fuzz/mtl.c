// Landsat's metadata, as ODL, XML and JSON.
#include "fuzz.h"

#include <math.h>

#include "scene/mtl.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t size)
{
    TileError error = {0};
    Mtl *mtl = NULL;
    if (accepted(mtl_parse("MTL", bytes, size, &mtl, &error), &error)) {
        assert(mtl_own(mtl, "LANDSAT_PRODUCT_ID") && mtl_text(mtl, "DATE_ACQUIRED"));
        assert(!isinf(mtl_number(mtl, "SUN_ELEVATION")));
    } else {
        assert(!mtl);
    }
    json_decref(mtl);
    return 0;
}
