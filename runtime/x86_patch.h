/* Switches sites on, by turning each into a jump to a stub that is made for it. */
#ifndef GIMLET_RUNTIME_X86_PATCH_H
#define GIMLET_RUNTIME_X86_PATCH_H

#include "common/formats/protocol.h"

/* `arms` are sorted by address, and lie in the module loaded at `base`. */
bool x86_patch(uintptr_t base, const struct arm *arms, uint32_t count);

#endif
