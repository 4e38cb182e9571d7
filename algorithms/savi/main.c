// Soil-adjusted vegetation index.
#include "common/index.h"

int main(void)
{
    return index_main(
        &(Index){"savi", "nir", "red", .gain = 1.5f, .b_weight = 1, .constant = 0.5f});
}
