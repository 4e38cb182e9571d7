// Normalised difference vegetation index.
#include "common/index.h"

int main(void)
{
    return index_main(&(Index){"ndvi", "nir", "red", .gain = 1, .b_weight = 1});
}
