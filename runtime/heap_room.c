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
    GROWTH = 2,
    /* New room takes a new process, and every later run pays for the pages that any has written.
       So a class grows only if this many of a window of runs have needed more. */
    WINDOW = 64,
    LEAST_MISSES = 8,
};

/* In shared memory. */
static struct needs {
    struct need {
        uint32_t size, misses, excess_blocks;
    } classes[CLASS_LIMIT];
} * needs;
/* The blocks that this run has taken, and those for which there is room. */
static uint32_t taken[CLASS_LIMIT], room[CLASS_LIMIT];

static void on_malloc(const volatile void *block, size_t size)
{
    size_t region = ((uintptr_t)block >> REGION_BITS) % CLASS_LIMIT;

    struct need *need = &needs->classes[region];

    if (size > LARGEST_SMALL_BLOCK || taken[region]++ < room[region] ||
        taken[region] * (size + BLOCK_OVERHEAD) > MOST_BYTES_PER_CLASS)
        return;
    need->size = (uint32_t)size;
    need->misses += taken[region] == room[region] + 1;
    need->excess_blocks++;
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
    static uint32_t runs;
    bool has_grown = false;

    /* The first runs have no room at all, so their window is short. */
    if (!needs || ++runs % WINDOW != LEAST_MISSES + 1)
        return false;

    const struct needs wanted = *needs;

    for (size_t region = 0; region < CLASS_LIMIT; region++) {
        struct need need = wanted.classes[region];
        uint32_t size = MIN(need.size, (uint32_t)LARGEST_SMALL_BLOCK) + BLOCK_OVERHEAD;

        if (need.misses < LEAST_MISSES)
            continue;
        room[region] = GROWTH * (room[region] + need.excess_blocks / need.misses);
        room[region] =
            MIN(MAX(room[region], LEAST_BYTES_PER_CLASS / size), MOST_BYTES_PER_CLASS / size);
        allocate_and_free(size - BLOCK_OVERHEAD, room[region]);
        has_grown = true;
    }
    /* That takes the blocks out of quarantine. */
    if (has_grown)
        __sanitizer_purge_allocator();
    *needs = (struct needs){0};
    for (size_t region = 0; region < CLASS_LIMIT; region++)
        taken[region] = 0;
    return has_grown;
}
