// Leaf area index. See decitile-lai(7).
#include "common/canopy/retrieve.h"

int main(int argc, char **argv)
{
    return frame_main(argc, argv, (FrameProgram){.scene = traits_tabulate, .cell = trait_retrieve});
}
