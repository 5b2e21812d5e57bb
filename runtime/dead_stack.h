/* Pointers that a run left on the stack would make its leaks look reachable to LeakSanitizer. */
#ifndef GIMLET_RUNTIME_DEAD_STACK_H
#define GIMLET_RUNTIME_DEAD_STACK_H

#include <stddef.h>

__attribute__((noinline)) static void wipe_dead_stack(void)
{
    volatile long dead[8192];

    for (size_t i = 0; i < sizeof dead / sizeof dead[0]; i++)
        dead[i] = 0;
}

#endif
