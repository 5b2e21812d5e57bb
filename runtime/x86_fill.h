/* What a site does that is armed with ARM_FILL or ARM_TRACE. */
#ifndef GIMLET_RUNTIME_X86_FILL_H
#define GIMLET_RUNTIME_X86_FILL_H

#include "common/formats/protocol.h"

/* `registers` are the saved ones, `operands` index them, and `stack` is the site's own pointer. */
void x86_fill_fire(const struct arm *arm, uint64_t registers[16], const uint8_t operands[2],
                   const void *stack);

#endif
