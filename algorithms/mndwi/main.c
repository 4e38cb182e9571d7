// Modified normalised difference water index.
#include "common/index.h"

int main(void)
{
    return index_main(&(Index){"mndwi", "green", "swir1", .gain = 1, .b_weight = 1});
}
