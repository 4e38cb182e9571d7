// Fraction of absorbed photosynthetically active radiation. See decitile-fapar(7).
#include "common/canopy/retrieve.h"

static bool tabulate(Retrieval *run)
{
    return trait_tabulate(run, TRAIT_FAPAR);
}

int main(int argc, char **argv)
{
    return retrieval_main(argc, argv, tabulate, trait_retrieve);
}
