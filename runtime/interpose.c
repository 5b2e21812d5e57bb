#include "runtime/interpose.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include "runtime/channel.h"

/* Before glibc 2.34 it is in a library that the program may not have. */
#pragma weak dlsym

enum {
    /* Of data that starts out as zeros. More is mostly buffers, and costs a fault for each page. */
    ZEROED_DATA_SEARCHED = 1 << 16,
};

struct rewriting {
    struct stand_in *table, *end;
    uintptr_t lowest, highest; /* of the real functions */
};

static void rewrite_word(const struct rewriting *rewriting, void **word)
{
    if ((uintptr_t)*word < rewriting->lowest || (uintptr_t)*word > rewriting->highest ||
        (word >= (void **)rewriting->table && word < (void **)rewriting->end))
        return;
    for (const struct stand_in *entry = rewriting->table; entry < rewriting->end; entry++)
        if (*word == entry->real)
            *word = entry->replacement;
}

static void rewrite_segment(const struct rewriting *rewriting, uintptr_t start, size_t size)
{
    for (uintptr_t at = start + -start % sizeof(void *); at + sizeof(void *) <= start + size;
         at += sizeof(void *))
        rewrite_word(rewriting, (void **)at);
}

/* As the loader rounds it. Returns whether it could. */
static bool protect_relocated(const struct dl_phdr_info *object, int protection)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        uintptr_t first = start / PAGE * PAGE, end = (start + segment->p_memsz) / PAGE * PAGE;

        if (segment->p_type == PT_GNU_RELRO)
            return mprotect((void *)first, end - first, protection) == 0;
    }
    return true;
}

static bool is_instrumented(const struct dl_phdr_info *object)
{
    for (uint32_t i = 0; i < channel.requests->setup.module_count; i++)
        if (channel.results->bases[i] == object->dlpi_addr)
            return true;
    return false;
}

static int rewrite_object(struct dl_phdr_info *object, size_t size, void *rewriting)
{
    (void)size;
    if (!is_instrumented(object) || !protect_relocated(object, PROT_READ | PROT_WRITE))
        return 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            rewrite_segment(rewriting, object->dlpi_addr + segment->p_vaddr,
                            MIN(segment->p_memsz, segment->p_filesz + ZEROED_DATA_SEARCHED));
    }
    protect_relocated(object, PROT_READ);
    return 0;
}

void interpose(struct stand_in *table, size_t count)
{
    struct rewriting rewriting = {table, table + count, UINTPTR_MAX, 0};

    /* The runtime is in the executable, so the next definition is a sanitizer's or libc's. */
    for (struct stand_in *entry = table; dlsym && entry < rewriting.end; entry++) {
        if (!(entry->real = dlsym(RTLD_NEXT, entry->name)))
            continue;
        rewriting.lowest = MIN(rewriting.lowest, (uintptr_t)entry->real);
        rewriting.highest = MAX(rewriting.highest, (uintptr_t)entry->real);
    }
    dl_iterate_phdr(rewrite_object, &rewriting);
}
