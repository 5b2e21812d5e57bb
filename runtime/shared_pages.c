#include "runtime/shared_pages.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/proc_self.h"
#include "runtime/x86_copy.h"

enum {
    AREA_LIMIT = 64,
    MOST_BYTES = 16 << 20, /* they are copied for every run */
};

static struct area {
    void *start, *copy;
    size_t size;
} areas[AREA_LIMIT];
static size_t count;

static void *map_private(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

static void choose_areas(const struct mappings *mappings)
{
    size_t left = MOST_BYTES;

    for (uint32_t i = 0; i < mappings->count && count < AREA_LIMIT; i++) {
        const struct mapping *mapping = &mappings->items[i];
        struct area area = {(void *)mapping->start, .size = mapping->end - mapping->start};

        /* What is written to a file would outlive a run that is made by hand too. */
        if (!mapping->is_shared || !mapping->is_nameless || !(mapping->protection & PROT_WRITE) ||
            area.size > left || !(area.copy = map_private(area.size)))
            continue;
        areas[count++] = area;
        left -= area.size;
    }
}

void shared_pages_start(void)
{
    struct mappings *mappings = map_private(sizeof *mappings);
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);

    if (mappings && mappings_read(mappings, fd))
        choose_areas(mappings);
    close(fd);
    munmap(mappings, mappings ? sizeof *mappings : 0);
    shared_pages_save();
}

void shared_pages_save(void)
{
    for (const struct area *area = areas; area < areas + count; area++)
        x86_copy(area->copy, area->start, area->size);
}

void shared_pages_restore(void)
{
    for (const struct area *area = areas; area < areas + count; area++)
        x86_copy(area->start, area->copy, area->size);
}
