#include "runtime/objects.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/formats/protocol.h"

struct search {
    uintptr_t address;
    struct object *object;
};

static const char *program_path(void)
{
    static char path[PATH_LIMIT];

    if (!*path && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return "";
    return path;
}

static int visit(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct search *search = context;

    (void)size;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;

        if (segment->p_type != PT_LOAD || search->address - start >= segment->p_memsz)
            continue;
        *search->object = (struct object){
            .name = *info->dlpi_name ? info->dlpi_name : program_path(),
            .is_program = !*info->dlpi_name,
            .base = info->dlpi_addr,
            .start = start,
            .end = start + segment->p_memsz,
            .protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0),
        };
        return 1;
    }
    return 0;
}

bool object_find(uintptr_t address, struct object *object)
{
    return dl_iterate_phdr(visit, &(struct search){address, object}) != 0;
}
