#include "runtime/warm_up.h"

#include <link.h>
#include <sys/mman.h>

#include "common/formats/protocol.h"

enum {
    /* Past this, a run uses too little of the code for copying its page tables to pay. */
    LARGEST_SEGMENT = 2 << 20,
};

/* fork() copies the page tables of a file's mapping only if some page of it is private. */
static void hold_code(uintptr_t address, size_t size)
{
    volatile uint8_t *start = (uint8_t *)(address / PAGE * PAGE);

    size += address % PAGE;
    if (mprotect((void *)start, size, PROT_READ | PROT_WRITE | PROT_EXEC) < 0)
        return;

    uint8_t first = *start;

    *start = first;
    mprotect((void *)start, size, PROT_READ | PROT_EXEC);
    for (size_t at = 0; at < size; at += PAGE)
        (void)start[at];
}

static int hold_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

        /* One of a few pages, such as the vDSO, costs a child one fault at most. */
        if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X) &&
            segment->p_filesz > 4 * PAGE && segment->p_filesz <= LARGEST_SEGMENT)
            hold_code(object->dlpi_addr + segment->p_vaddr, segment->p_filesz);
    }
    return 0;
}

void warm_up(void)
{
    dl_iterate_phdr(hold_object, NULL);
}
