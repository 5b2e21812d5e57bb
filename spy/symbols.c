#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "spy/spy.h"

/* The linker's name for where this library starts. */
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

static struct spy_watch watches[SPY_WATCH_LIMIT];
static uint32_t watch_count;
static bool shows_every_call;

static bool is_system(const char *path)
{
    static const char *const folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};

    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0)
            return true;
    return false;
}

/* Returns whether the function is one of those asked for. */
static bool watch_function(uintptr_t address, const char *name)
{
    bool is_watched = false;

    if (shows_every_call)
        breakpoint_add(address, name, NULL, 0);
    for (uint32_t i = 0; i < watch_count; i++) {
        if (*name != *watches[i].function || strcmp(name, watches[i].function) != 0)
            continue;
        is_watched = true;
        if (watches[i].extent != EXTENT_NONE)
            breakpoint_add(address, name, &watches[i], i);
    }
    return is_watched || shows_every_call;
}

static bool lies_within(const Elf64_Shdr *section, size_t file_size)
{
    return section->sh_offset <= file_size && section->sh_size <= file_size - section->sh_offset;
}

/* A program that Gimlet's wrappers linked is the project's, whatever its functions. */
static bool watch_table(const char *file, const Elf64_Shdr *table, const Elf64_Shdr *names,
                        uintptr_t load_address)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)(file + table->sh_offset);
    bool is_ours = false;

    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const char *name = file + names->sh_offset + symbols[i].st_name;

        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_shndx != SHN_UNDEF &&
            symbols[i].st_name < names->sh_size)
            is_ours |= strcmp(name, "__gimlet_register") == 0 ||
                       watch_function(load_address + symbols[i].st_value, name);
    }
    return is_ours;
}

static bool watch_file(const char *file, size_t size, uintptr_t load_address)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff), *table = NULL;

    if (header->e_shoff > size || header->e_shnum > (size - header->e_shoff) / sizeof *sections)
        return false;
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
        if (section->sh_type == SHT_SYMTAB || (section->sh_type == SHT_DYNSYM && !table))
            table = section;
    return table && table->sh_link < header->e_shnum && lies_within(table, size) &&
           lies_within(&sections[table->sh_link], size) &&
           watch_table(file, table, &sections[table->sh_link], load_address);
}

/* The file stays mapped, since breakpoints keep its names. */
static int watch_object(struct dl_phdr_info *object, size_t unused, void *is_ours)
{
    const char *path = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
    bool is_this_library = object->dlpi_addr == (uintptr_t)&__ehdr_start;
    long fd = is_system(path) || is_this_library
                  ? -1
                  : syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long size = syscall(SYS_lseek, fd, 0L, SEEK_END);
    const char *file = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, (int)fd, 0);

    (void)unused;
    if (file != MAP_FAILED)
        *(bool *)is_ours |= watch_file(file, (size_t)size, object->dlpi_addr);
    syscall(SYS_close, fd);
    return 0;
}

bool symbols_watch(void)
{
    int fd = log_open(SPY_WATCHES, O_RDONLY);
    long size = syscall(SYS_read, fd, watches, sizeof watches);
    bool is_ours = false;

    syscall(SYS_close, fd);
    shows_every_call = fd < 0;
    watch_count = size > 0 ? (uint32_t)((size_t)size / sizeof *watches) : 0;
    dl_iterate_phdr(watch_object, &is_ours);
    return is_ours;
}
