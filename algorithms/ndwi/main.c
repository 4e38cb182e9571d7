// Normalised difference water index.
#include "common/index.h"

int main(void)
{
    return index_main(&(Index){"ndwi", "green", "nir", .gain = 1, .b_weight = 1});
}
