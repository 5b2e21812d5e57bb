/* How much of the program's memory a hook may read: what is mapped, and what ASan allows. */
#ifndef GIMLET_RUNTIME_X86_READABLE_H
#define GIMLET_RUNTIME_X86_READABLE_H

#include "runtime/x86_peek.h"

void __asan_init(void) __attribute__((weak));

/* Pages that have been found readable. A zeroed one is empty. */
struct page_cache {
    uint64_t pages[256];
};

HOOK_CODE static inline bool x86_page_is_readable(struct page_cache *cache, uint64_t address)
{
    uint64_t page = address / PAGE, *known = &cache->pages[page % COUNT_OF(cache->pages)];
    uint8_t byte;

    if (!page || (*known != page && !x86_copy_carefully(&byte, address, 1)))
        return false;
    *known = page;
    return true;
}

/* ASan's byte for eight of the program's: 0 if all may be read, else how many, or negative. */
HOOK_CODE static inline int8_t x86_shadow(uint64_t address)
{
    const uint64_t shadow_start = 0x7fff8000, shadow_end = 0x10007fff8000;

    if (!__asan_init)
        return 0;
    if (address >= shadow_start && address < shadow_end)
        return -1;
    return *(const volatile int8_t *)(shadow_start + address / 8);
}

/* Up to `limit`. If `terminated`, it stops before a zero byte. */
HOOK_CODE static inline size_t x86_readable(struct page_cache *cache, uint64_t address,
                                            size_t limit, bool terminated)
{
    for (size_t size = 0; size < limit; size++) {
        uint64_t at = address + size;

        if ((!size || at % PAGE == 0) && !x86_page_is_readable(cache, at))
            return size;

        int8_t shadow = x86_shadow(at);

        if ((shadow && (int8_t)(at % 8) >= shadow) ||
            (terminated && !*(const volatile uint8_t *)at))
            return size;
        if (!shadow && !terminated)
            size += 7 - at % 8;
    }
    return limit;
}

HOOK_CODE static inline bool x86_starts_heap_block(struct page_cache *cache, uint64_t address)
{
    const int8_t heap_redzone = (int8_t)0xfa;

    return address % 8 == 0 && x86_page_is_readable(cache, address) &&
           x86_shadow(address - 1) == heap_redzone;
}

#endif
