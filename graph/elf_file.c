#include "graph/elf_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char *problem_with(Elf *elf)
{
    GElf_Ehdr header;
    size_t size = 0;

    if (!elf || elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header))
        return "is not an ELF program";
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
        return "is a 32-bit program, and Gimlet runs only x86-64 ones";
    if (header.e_machine != EM_X86_64)
        return "is for another processor, and Gimlet runs only x86-64 programs";
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return "is not linked into a program or shared library";
    elf_rawfile(elf, &size);
    if (header.e_shoff > size ||
        (uint64_t)header.e_shnum * header.e_shentsize > size - header.e_shoff)
        return "is cut short";
    return NULL;
}

int elf_file_open(struct elf_file *file, const char *path, struct error *error)
{
    elf_version(EV_CURRENT);
    file->elf = NULL;
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->fd < 0)
        return error_errno(error, "cannot open %s", path);
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);

    const char *problem = problem_with(file->elf);

    if (!problem)
        return 0;
    elf_file_close(file);
    return error_set(error, "%s %s", path, problem);
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
    *file = (struct elf_file){.fd = -1};
}

bool elf_file_next_section(const struct elf_file *file, Elf_Scn **cursor,
                           struct elf_section *section)
{
    GElf_Shdr header;
    size_t names;

    *cursor = elf_nextscn(file->elf, *cursor);
    if (!*cursor || !gelf_getshdr(*cursor, &header) || elf_getshdrstrndx(file->elf, &names) < 0)
        return false;

    const char *name = elf_strptr(file->elf, names, header.sh_name);
    const Elf_Data *data = header.sh_type == SHT_PROGBITS ? elf_rawdata(*cursor, NULL) : NULL;

    *section = (struct elf_section){
        .name = name ? name : "",
        .address = header.sh_addr,
        .size = header.sh_size,
        .is_code = header.sh_flags & SHF_EXECINSTR,
    };
    if (data && data->d_buf)
        section->bytes = (struct bytes){data->d_buf, data->d_size};
    return true;
}

bool elf_file_find_section(const struct elf_file *file, const char *name,
                           struct elf_section *section)
{
    for (Elf_Scn *cursor = NULL; elf_file_next_section(file, &cursor, section);)
        if (strcmp(section->name, name) == 0)
            return true;
    return false;
}
