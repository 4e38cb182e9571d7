// Enhanced vegetation index.
#include "common/index.h"

int main(void)
{
    return index_main(&(Index){"evi", "nir", "red", "blue", .gain = 2.5f, .b_weight = 6,
                               .c_weight = -7.5f, .constant = 1});
}
