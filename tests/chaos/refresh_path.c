// refresh_path TIMES PATH: refreshes the path so many times, as jobs do with those that they use.
#include <stdlib.h>

#include "base/refresh.h"

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        path_refresh(argv[2]);
    return EXIT_SUCCESS;
}
