/* What an armed site does. */
#ifndef GIMLET_RUNTIME_HOOKS_H
#define GIMLET_RUNTIME_HOOKS_H

#include "common/formats/protocol.h"

/*
 * For code that runs in the middle of the program's own functions. It must keep every vector
 * register, errno and the floating-point flags, and so calls nothing in libc. The program may have
 * instrumented functions of libc's names, and thread-local storage may not exist yet.
 */
#define HOOK_CODE __attribute__((target("general-regs-only"), no_stack_protector))

/* Every hook that is armed with ARM_DISTANCE also shows here how deep the stack is. */
#define STACK_SLOTS ((struct range){VALUE_SLOT_FIRST, DISTANCE_SLOTS / 2})

void hook_fire(const struct arm *arm, uint64_t first, uint64_t second, uint64_t third);

/* Empties the log. */
void hooks_begin_run(void);

#endif
