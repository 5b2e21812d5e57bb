/*
 * The two instructions that the plugin inserts on x86-64, and how to recognise them again.
 *
 *     incb COUNTER(%rip)                 fe 05 disp32
 *     nopq HOOK-.(%first,%second)        4x 0f 1f 84 sib disp32
 *
 * Each names what it stands for in its displacement, and a hook names the registers that hold its
 * operands. So no table of sites is needed, and none can go wrong through inlining, COMDAT groups
 * or garbage collection. A hook with a third operand is followed by a second no-op.
 */
#ifndef GIMLET_COMMON_X86_X86_SITE_H
#define GIMLET_COMMON_X86_X86_SITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    X86_COUNTER_SIZE = 6,
    X86_HOOK_SIZE = 9,
};

struct x86_site {
    bool is_hook;
    uint8_t size;
    uint8_t registers[3];
    int64_t target; /* relative to the instruction's first byte */
};

static inline int64_t x86_displacement(const uint8_t *code)
{
    int32_t value;

    __builtin_memcpy(&value, code, sizeof value);
    return value;
}

static inline bool x86_is_hook(const uint8_t *code, size_t size)
{
    return size >= X86_HOOK_SIZE && code[1] == 0x0f && code[2] == 0x1f && code[3] == 0x84 &&
           (code[0] & 0xfc) == 0x48 && code[4] < 0x40;
}

static inline uint8_t x86_base_register(const uint8_t *hook)
{
    return (uint8_t)((hook[0] & 1) << 3 | (hook[4] & 7));
}

/* Returns whether the `size` bytes at `code` start with one of the two instructions. */
static inline bool x86_site_decode(const uint8_t *code, size_t size, struct x86_site *site)
{
    if (size >= X86_COUNTER_SIZE && code[0] == 0xfe && code[1] == 0x05) {
        *site = (struct x86_site){.size = X86_COUNTER_SIZE,
                                  .target = X86_COUNTER_SIZE + x86_displacement(code + 2)};
        return true;
    }
    if (!x86_is_hook(code, size))
        return false;
    *site = (struct x86_site){
        .is_hook = true,
        .size = X86_HOOK_SIZE,
        .registers = {x86_base_register(code), (uint8_t)((code[0] & 2) << 2 | code[4] >> 3)},
        .target = x86_displacement(code + 5),
    };

    /* The no-op for a third operand has a displacement of 1, which no real hook can have. */
    const uint8_t *next = code + X86_HOOK_SIZE;

    if (x86_is_hook(next, size - X86_HOOK_SIZE) && x86_displacement(next + 5) == 1) {
        site->registers[2] = x86_base_register(next);
        site->size += X86_HOOK_SIZE;
    }
    return true;
}

#endif
