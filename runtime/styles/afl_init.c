/* __AFL_INIT(): the program chooses where the forkserver starts. */
#include "runtime/entry.h"

const bool __gimlet_has_init = true;

void __gimlet_afl_init(void)
{
    __gimlet_start();
}
