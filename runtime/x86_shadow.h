/*
 * Reading ASan's shadow memory from a hook. A shadow byte stands for eight bytes, and is 0 if all
 * of them may be used, N if the first N may, and negative if none may. GCC compiles this layout
 * into every access, so it holds wherever the plugin has put a HOOK_ACCESS.
 */
#ifndef GIMLET_RUNTIME_X86_SHADOW_H
#define GIMLET_RUNTIME_X86_SHADOW_H

#include "runtime/hooks.h"

#define SHADOW_OFFSET UINT64_C(0x7fff8000)
#define HIGH_MEMORY_START UINT64_C(0x10007fff8000)
#define HIGH_MEMORY_END (UINT64_C(1) << 47)

/* How many bytes from `address` on may be used. `limit` or more if no end is that near. */
HOOK_CODE static inline uint64_t x86_shadow_room(uint64_t address, uint64_t limit)
{
    const uint64_t word_covers = 64, reach = limit + 2 * word_covers;
    uint64_t at = address & ~UINT64_C(7);

    /* The shadow itself has none. */
    if (at >= SHADOW_OFFSET - reach && (at < HIGH_MEMORY_START || at >= HIGH_MEMORY_END - reach))
        return limit;
    for (; at < address + limit; at += word_covers) {
        uint64_t word;

        __builtin_memcpy(&word, (const void *)(at / 8 + SHADOW_OFFSET), sizeof word);
        if (!word)
            continue;

        unsigned shift = (unsigned)__builtin_ctzll(word) & ~7U;
        uint8_t usable = (uint8_t)(word >> shift);
        uint64_t end = at + shift + (usable < 8 ? usable : 0);

        return end - MIN(end, address);
    }
    return limit;
}

#endif
