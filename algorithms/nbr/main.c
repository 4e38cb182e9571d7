// Normalised burn ratio.
#include "common/index.h"

int main(void)
{
    return index_main(&(Index){"nbr", "nir", "swir2", .gain = 1, .b_weight = 1});
}
