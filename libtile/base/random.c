#include "base/random.h"

#include <stdlib.h>
#include <unistd.h>

uint32_t random_uint32(void)
{
    uint32_t number = 0;
    // This fails only before Linux 3.17.
    if (getentropy(&number, sizeof number) != 0)
        abort();
    return number;
}
