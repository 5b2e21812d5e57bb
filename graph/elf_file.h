/* An open ELF file for x86-64, through libelf. */
#ifndef GIMLET_GRAPH_ELF_FILE_H
#define GIMLET_GRAPH_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

#include "common/base/buffer.h"

struct elf_file {
    int fd;
    Elf *elf;
};

struct elf_section {
    const char *name;
    uint64_t address, size;
    bool is_code;
    struct bytes bytes; /* empty if the file holds none; valid until the file is closed */
};

/* Fails, saying why, for anything but a whole x86-64 executable or shared library. */
int elf_file_open(struct elf_file *file, const char *path, struct error *error);
void elf_file_close(struct elf_file *file);

/* Steps through the sections, from a `cursor` of NULL. Returns false after the last. */
bool elf_file_next_section(const struct elf_file *file, Elf_Scn **cursor,
                           struct elf_section *section);
bool elf_file_find_section(const struct elf_file *file, const char *name,
                           struct elf_section *section);

#endif
