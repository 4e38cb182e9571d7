// Fraction of absorbed photosynthetically active radiation. See decitile-fapar(7).
#include "common/canopy/retrieve.h"

int main(int argc, char **argv)
{
    return frame_main(argc, argv, (FrameProgram){.cell = trait_retrieve});
}
