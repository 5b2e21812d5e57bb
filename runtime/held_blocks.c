#include "runtime/held_blocks.h"

#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "common/base/hash.h"
#include "runtime/channel.h"
#include "runtime/evidence.h"

int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *))
    __attribute__((weak));
int __sanitizer_get_ownership(const volatile void *block) __attribute__((weak));
size_t __sanitizer_get_allocated_size(const volatile void *block) __attribute__((weak));
extern char __libc_single_threaded __attribute__((weak));

enum {
    BLOCK_LIMIT = 1 << 16,
    REACHED = 1, /* in the lowest bit of a block's address */
};

static struct {
    /* First the blocks that may still be allocated, and at the exit those that have been reached.
     */
    uintptr_t *list;
    uint32_t count;
    /* A hash set of the allocated ones. It and the list are mapped, so that no search sees them. */
    uintptr_t *set;
    uint32_t set_size, allocated;
} blocks;

static void on_malloc(const volatile void *block, size_t size)
{
    uint32_t count = blocks.count;

    (void)size;
    if (count >= BLOCK_LIMIT)
        return;
    blocks.list[count] = (uintptr_t)block;
    blocks.count = count + 1;
}

/* Most blocks are freed soon. The rest are sorted out at the exit, so that all runs stay fast. */
static void on_free(const volatile void *block)
{
    uint32_t count = blocks.count;

    if (count && count < BLOCK_LIMIT && blocks.list[count - 1] == (uintptr_t)block)
        blocks.count = count - 1;
}

static uintptr_t *place_in_set(uintptr_t block)
{
    uint64_t at = hash_combine(0, block);

    while (blocks.set[at &= blocks.set_size - 1] && (blocks.set[at] & ~(uintptr_t)REACHED) != block)
        at++;
    return &blocks.set[at];
}

static void gather_allocated(void)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < blocks.count; i++)
        if (__sanitizer_get_ownership((void *)blocks.list[i]))
            blocks.list[count++] = blocks.list[i];
    for (blocks.set_size = 2; blocks.set_size < 2 * count;)
        blocks.set_size *= 2;
    for (uint32_t i = 0; i < count; i++) {
        uintptr_t *place = place_in_set(blocks.list[i]);

        blocks.allocated += !*place;
        *place = blocks.list[i];
    }
    blocks.count = 0;
}

static void reach_from(uintptr_t start, size_t size)
{
    const uintptr_t *words = (const uintptr_t *)start;

    for (size_t i = 0; i < size / sizeof *words && blocks.count < blocks.allocated; i++) {
        uintptr_t *place = words[i] && !(words[i] & REACHED) ? place_in_set(words[i]) : NULL;

        if (place && *place == words[i]) {
            *place |= REACHED;
            blocks.list[blocks.count++] = words[i];
        }
    }
}

/* Most of a large segment has never been touched, and reading it would take a fault a page. */
static void reach_from_segment(uintptr_t start, uintptr_t end)
{
    uint8_t is_resident[1024];

    for (uintptr_t at = start / PAGE * PAGE; at < end; at += sizeof is_resident * PAGE) {
        size_t size = MIN(end - at, sizeof is_resident * PAGE);

        if (mincore((void *)at, size, is_resident) < 0)
            return;
        for (size_t offset = 0; offset < size; offset += PAGE)
            if (is_resident[offset / PAGE] & 1)
                reach_from(at + offset, MIN(size - offset, (size_t)PAGE));
    }
}

static int reach_from_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;

        if (segment->p_type != PT_LOAD)
            continue;
        /* The sanitizer's own records hold nothing for the program. Its code comes before them. */
        if (*object->dlpi_name && (uintptr_t)__sanitizer_get_ownership - start < segment->p_memsz)
            break;
        if (segment->p_flags & PF_W)
            reach_from_segment(start, start + segment->p_memsz);
    }
    return blocks.count == blocks.allocated;
}

static void prove_at_exit(void)
{
    if (channel.requests->command != COMMAND_RUN || blocks.count >= BLOCK_LIMIT ||
        !__libc_single_threaded || !evidence_is_of_run())
        return;
    gather_allocated();
    dl_iterate_phdr(reach_from_object, NULL);
    for (uint32_t i = 0; i < blocks.count; i++)
        reach_from(blocks.list[i], __sanitizer_get_allocated_size((void *)blocks.list[i]));
    channel.results->holds_all_blocks = blocks.count == blocks.allocated;
}

void held_blocks_start(void)
{
    if (!__sanitizer_install_malloc_and_free_hooks || !__sanitizer_get_ownership ||
        !&__libc_single_threaded)
        return;
    blocks.list = mmap(NULL, 3 * BLOCK_LIMIT * sizeof *blocks.list, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (blocks.list == MAP_FAILED || !__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free))
        return;
    blocks.set = blocks.list + BLOCK_LIMIT;
    atexit(prove_at_exit);
}
