#include "graph/identical.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/x86/x86_site.h"
#include "graph/elf_file.h"
#include "graph/libraries.h"

/* A copy of an ELF file, in which what may differ between equal programs has been wiped. */
struct image {
    struct elf_file file;
    struct buffer bytes;
};

static void wipe(struct image *image, uint64_t offset, uint64_t size)
{
    if (offset < image->bytes.size)
        memset(image->bytes.data + offset, 0, MIN(size, image->bytes.size - offset));
}

/* A hook is a no-op, whose displacement points into the map. */
static void wipe_hooks(struct image *image, const GElf_Shdr *code, const struct elf_section *map)
{
    if (code->sh_offset > image->bytes.size || code->sh_size > image->bytes.size - code->sh_offset)
        return;
    for (uint64_t at = 0; at < code->sh_size; at++) {
        struct x86_site site;

        if (x86_site_decode(image->bytes.data + code->sh_offset + at, code->sh_size - at, &site) &&
            site.is_hook && code->sh_addr + at + (uint64_t)site.target - map->address < map->size)
            wipe(image, code->sh_offset + at + X86_HOOK_SIZE - sizeof(int32_t), sizeof(int32_t));
    }
}

static void wipe_sections(struct image *image)
{
    struct elf_section map, section;
    GElf_Shdr header;

    if (!elf_file_find_section(&image->file, MAP_SECTION, &map))
        map = (struct elf_section){0};
    for (Elf_Scn *cursor = NULL; elf_file_next_section(&image->file, &cursor, &section);) {
        if (!gelf_getshdr(cursor, &header))
            continue;
        if (strcmp(section.name, MAP_SECTION) == 0 ||
            strcmp(section.name, ".note.gnu.build-id") == 0)
            wipe(image, header.sh_offset, header.sh_size);
        else if (section.is_code)
            wipe_hooks(image, &header, &map);
    }
}

/* The loader does not read the table of sections, which lies after the debug information. */
static void wipe_section_table(struct image *image)
{
    wipe(image, offsetof(Elf64_Ehdr, e_shoff), sizeof(Elf64_Off));
    wipe(image, offsetof(Elf64_Ehdr, e_shnum), sizeof(Elf64_Half));
    wipe(image, offsetof(Elf64_Ehdr, e_shstrndx), sizeof(Elf64_Half));
}

static bool can_run_other_code(const struct elf_file *file)
{
    static const char *const loaders[] = {"dlopen", "dlmopen",     "system",
                                          "popen",  "posix_spawn", "posix_spawnp",
                                          "execl",  "execlp",      "execve"};
    GElf_Shdr header;
    GElf_Sym symbol;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
            continue;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
            const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

            for (size_t j = 0; name && j < COUNT_OF(loaders); j++)
                if (strcmp(name, loaders[j]) == 0)
                    return true;
        }
    }
    return false;
}

static bool image_open(struct image *image, const char *path)
{
    struct error ignored;
    size_t size = 0;

    if (elf_file_open(&image->file, path, &ignored) < 0 || can_run_other_code(&image->file))
        return false;

    const char *bytes = elf_rawfile(image->file.elf, &size);

    buffer_append(&image->bytes, bytes, size);
    wipe_sections(image);
    wipe_section_table(image);
    return true;
}

static void image_close(struct image *image)
{
    elf_file_close(&image->file);
    buffer_free(&image->bytes);
}

/* Where `a` names its root and `b` names its own, `b` is made to name that of `a`. */
static void unify_roots(const struct buffer *a, struct buffer *b, const char *root_a,
                        const char *root_b)
{
    size_t size = strlen(root_a), end = MIN(a->size, b->size);

    for (size_t at = 0; size == strlen(root_b) && at + size <= end; at++)
        if (a->data[at] == '/' && memcmp(a->data + at, root_a, size) == 0 &&
            memcmp(b->data + at, root_b, size) == 0)
            memcpy(b->data + at, root_a, size);
}

static bool have_same_bytes(const struct image *a, const struct image *b, uint64_t offset,
                            uint64_t size)
{
    size_t end = MIN(a->bytes.size, b->bytes.size);

    return offset <= end && size <= end - offset &&
           memcmp(a->bytes.data + offset, b->bytes.data + offset, size) == 0;
}

/* The headers give the entry point, and each segment's place, size and permissions. */
static bool load_same_bytes(const struct image *a, const struct image *b)
{
    GElf_Ehdr header;
    GElf_Phdr segment;

    if (!gelf_getehdr(a->file.elf, &header) || !have_same_bytes(a, b, 0, sizeof header) ||
        !have_same_bytes(a, b, header.e_phoff, (uint64_t)header.e_phnum * header.e_phentsize))
        return false;
    for (int i = 0; i < header.e_phnum; i++)
        if (!gelf_getphdr(a->file.elf, i, &segment) ||
            !have_same_bytes(a, b, segment.p_offset, segment.p_filesz))
            return false;
    return true;
}

static bool files_identical(const char *path_a, const char *path_b, const char *root_a,
                            const char *root_b)
{
    struct image a = {.file.fd = -1}, b = {.file.fd = -1};

    /* If both load a file of one tree, the other tree's version of it was never seen. */
    if (strcmp(path_a, path_b) == 0)
        return !path_below(path_a, root_a) && !path_below(path_b, root_b);

    bool same = image_open(&a, path_a) && image_open(&b, path_b);

    if (same) {
        unify_roots(&a.bytes, &b.bytes, root_a, root_b);
        same = load_same_bytes(&a, &b);
    }
    image_close(&a);
    image_close(&b);
    return same;
}

bool programs_identical(const struct program *a, const struct program *b, const char *root_a,
                        const char *root_b)
{
    struct interned of_a = {0}, of_b = {0};

    libraries_find(a, root_a, &of_a);
    libraries_find(b, root_b, &of_b);

    bool same = of_a.strings.count == of_b.strings.count && a->modules.count && b->modules.count &&
                strcmp(a->modules.items->path, b->modules.items->path) != 0;

    for (uint32_t i = 0; same && i < of_a.strings.count; i++)
        same = files_identical((const char *)of_a.strings.items[i].data,
                               (const char *)of_b.strings.items[i].data, root_a, root_b);
    intern_free(&of_a);
    intern_free(&of_b);
    return same;
}
