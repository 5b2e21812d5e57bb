#include "runtime/largest_block.h"

#include <stddef.h>

#include "runtime/channel.h"

int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *))
    __attribute__((weak));

static void on_malloc(const volatile void *block, size_t size)
{
    (void)block;
    if (size > channel.results->largest_block)
        channel.results->largest_block = size;
}

static void on_free(const volatile void *block)
{
    (void)block;
}

void largest_block_start(void)
{
    static bool has_started;

    if (!has_started && __sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
    has_started = true;
}
