// The header of a classic netCDF file, which we read to learn how long the file must be.
#include "fuzz.h"
#include "scene/truncation.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t size)
{
    double min = netcdf_min_size(file_of(bytes, size));
    assert(min >= 0);
    assert(min == 0 || memcmp(bytes, "CDF", 3) == 0);
    return 0;
}
