#include "runtime/heap_room.h"

#include <stdlib.h>

#include "runtime/child.h"

void __sanitizer_purge_allocator(void) __attribute__((weak));
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *))
    __attribute__((weak));

enum {
    /* ASan keeps each class of sizes in a region of its own, and maps larger blocks one by one. */
    REGION_BITS = 36,
    CLASS_LIMIT = 128,
    LARGEST_SMALL_BLOCK = (128 << 10) - 2048,
    /* Past this, a run takes so long that the search no longer matters. */
    MOST_BYTES_PER_CLASS = 1 << 20,
    LEAST_BYTES_PER_CLASS = 16 << 10,
    BLOCK_OVERHEAD = 32,
    GROWTH = 4,
};

/* In shared memory. */
static struct needs {
    bool have_grown;
    struct need {
        uint32_t size, blocks;
    } classes[CLASS_LIMIT];
} * needs;
/* The blocks that this run has taken, and those for which there is room. */
static uint32_t taken[CLASS_LIMIT], room[CLASS_LIMIT];

static void on_malloc(const volatile void *block, size_t size)
{
    size_t region = ((uintptr_t)block >> REGION_BITS) % CLASS_LIMIT;

    if (size > LARGEST_SMALL_BLOCK || taken[region]++ != room[region] ||
        room[region] * (size + BLOCK_OVERHEAD) >= MOST_BYTES_PER_CLASS)
        return;
    needs->classes[region] = (struct need){(uint32_t)size, taken[region]};
    needs->have_grown = true;
}

static void on_free(const volatile void *block)
{
    (void)block;
}

/* The blocks form a list, since there is nowhere else to keep them. */
static void allocate_and_free(size_t size, uint32_t count)
{
    void **volatile list = NULL;

    for (void **block; count-- && (block = malloc(MAX(size, sizeof *block))); list = block)
        *block = list;
    for (void **next; list; list = next) {
        next = *list;
        free(list);
    }
}

void heap_room_start(void)
{
    /* The C library makes its heap at the first call. */
    allocate_and_free(1, 1);
    if (__sanitizer_purge_allocator && __sanitizer_install_malloc_and_free_hooks &&
        (needs = shared_with_children(sizeof *needs)))
        __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

bool heap_room_grow(void)
{
    if (!needs || !needs->have_grown)
        return false;

    const struct needs wanted = *needs;

    for (size_t region = 0; region < CLASS_LIMIT; region++) {
        uint32_t size = MIN(wanted.classes[region].size, (uint32_t)LARGEST_SMALL_BLOCK);

        if (wanted.classes[region].blocks <= room[region])
            continue;
        room[region] =
            MAX(GROWTH * (room[region] + 1), LEAST_BYTES_PER_CLASS / (size + BLOCK_OVERHEAD));
        allocate_and_free(size, room[region]);
    }
    /* That takes the blocks out of quarantine. */
    __sanitizer_purge_allocator();
    *needs = (struct needs){0};
    for (size_t region = 0; region < CLASS_LIMIT; region++)
        taken[region] = 0;
    return true;
}
