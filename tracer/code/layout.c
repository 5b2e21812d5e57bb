#include "tracer/code/layout.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "tracer/code/unwind_ranges.h"

void layout_free(struct layout *layout)
{
    array_free(&layout->segments);
    array_free(&layout->functions);
    array_free(&layout->stubs);
    array_free(&layout->symbols);
    table_free(&layout->symbol_by_address);
    table_free(&layout->import_by_cell);
    table_free(&layout->pointed_at);
}

const struct segment *layout_segment(const struct layout *layout, uint64_t address)
{
    array_each(segment, &layout->segments)
        if (address - segment->address < segment->bytes.size)
            return segment;
    return NULL;
}

struct bytes layout_bytes(const struct layout *layout, uint64_t address)
{
    const struct segment *segment = layout_segment(layout, address);

    if (!segment)
        return (struct bytes){0};
    address -= segment->address;
    return (struct bytes){segment->bytes.data + address, segment->bytes.size - address};
}

struct bytes layout_code(const struct layout *layout, uint64_t address)
{
    const struct segment *segment = layout_segment(layout, address);

    return segment && segment->is_code ? layout_bytes(layout, address) : (struct bytes){0};
}

bool layout_is_stub(const struct layout *layout, uint64_t address)
{
    array_each(stubs, &layout->stubs)
        if (extent_holds(*stubs, address))
            return true;
    return false;
}

const struct symbol *layout_symbol(const struct layout *layout, uint64_t address)
{
    uint32_t index = table_get(&layout->symbol_by_address, address);

    return index == NONE ? NULL : &layout->symbols.items[index];
}

const char *layout_import(const struct layout *layout, uint64_t cell)
{
    uint32_t index = table_get(&layout->import_by_cell, cell);

    return index == NONE ? NULL : layout->symbols.items[index].name;
}

static int add_segment(struct layout *layout, const GElf_Phdr *header, struct bytes file,
                       struct error *error)
{
    const struct segment *earlier = layout->segments.items;
    uint32_t count = layout->segments.count;
    uint64_t lowest = count ? earlier[count - 1].address + earlier[count - 1].bytes.size : 0;
    uint64_t end = header->p_vaddr + header->p_filesz;

    if (header->p_offset > file.size || header->p_filesz > file.size - header->p_offset)
        return error_set(error, "is cut short");
    if (end < header->p_vaddr || end > INT64_MAX || header->p_vaddr < lowest)
        return error_set(error, "has segments that overlap or are out of order");
    array_push(&layout->segments, {header->p_vaddr,
                                   header->p_offset,
                                   {file.data + header->p_offset, header->p_filesz},
                                   header->p_flags & PF_X});
    if (!(header->p_flags & PF_X))
        return 0;
    if (!layout->code.size)
        layout->code.address = header->p_vaddr;
    layout->code.size = end - layout->code.address;
    if (layout->code.size > CODE_SPAN_LIMIT)
        return error_set(error, "is past the limit of %d MB of code", CODE_SPAN_LIMIT >> 20);
    return 0;
}

static int read_segments(struct layout *layout, Elf *elf, struct error *error)
{
    struct bytes file = {0};
    size_t count = 0;

    file.data = (const uint8_t *)elf_rawfile(elf, &file.size);
    if (elf_getphdrnum(elf, &count) < 0)
        return error_set(error, "is cut short");
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;

        if (!gelf_getphdr(elf, (int)i, &header))
            return error_set(error, "is cut short");
        layout->has_loader |= header.p_type == PT_INTERP;
        if (header.p_type == PT_GNU_EH_FRAME)
            layout->unwind_index = header.p_vaddr;
        if (header.p_type == PT_LOAD && header.p_filesz &&
            add_segment(layout, &header, file, error) < 0)
            return -1;
    }
    return layout->code.size ? 0 : error_set(error, "holds no code");
}

static void read_symbols(struct layout *layout, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;

    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
        const struct symbol *known = layout_symbol(layout, symbol.st_value);

        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF || !name)
            continue;
        array_push(&layout->functions, {symbol.st_value, symbol.st_size});
        if (known && (known->is_exported || GELF_ST_BIND(symbol.st_info) != STB_GLOBAL))
            continue;
        table_put(&layout->symbol_by_address, symbol.st_value, layout->symbols.count);
        array_push(&layout->symbols, {name, header->sh_type == SHT_DYNSYM});
    }
}

static void add_import(struct layout *layout, uint64_t cell, const char *name)
{
    if (!name)
        return;
    table_put(&layout->import_by_cell, cell, layout->symbols.count);
    array_push(&layout->symbols, {name, false});
}

static void read_relocations(struct layout *layout, Elf *elf, Elf_Scn *section,
                             const GElf_Shdr *header)
{
    Elf_Scn *table = elf_getscn(elf, header->sh_link);
    Elf_Data *data = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
    GElf_Shdr table_header = {0};
    GElf_Rela relocation;
    GElf_Sym symbol;

    gelf_getshdr(table, &table_header);
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);

        if (type == R_X86_64_RELATIVE)
            table_add(&layout->pointed_at, (uint64_t)relocation.r_addend);
        else if (type == R_X86_64_IRELATIVE)
            add_import(layout, relocation.r_offset, "");
        else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
                 gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            add_import(layout, relocation.r_offset,
                       elf_strptr(elf, table_header.sh_link, symbol.st_name));
    }
}

/* Returns the address of the unwinding tables, or 0. */
static uint64_t read_sections(struct layout *layout, Elf *elf)
{
    uint64_t unwind_tables = 0;
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at)) && gelf_getshdr(at, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);

        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            read_symbols(layout, elf, at, &header);
        else if (header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
            read_relocations(layout, elf, at, &header);
        else if (name && (text_starts_with(name, ".plt") || strcmp(name, ".iplt") == 0))
            array_push(&layout->stubs, {header.sh_addr, header.sh_size});
        else if (name && strcmp(name, ".eh_frame") == 0)
            unwind_tables = header.sh_addr;
    }
    return unwind_tables;
}

static int compare_extents(const void *left, const void *right)
{
    const struct extent *a = left, *b = right;

    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(b->size, a->size);
}

/* Symbols and unwinding tables mostly describe the same functions. */
static void tidy_functions(struct layout *layout)
{
    uint32_t kept = 0;
    uint64_t end = 0;

    array_sort(&layout->functions, compare_extents);
    array_each(function, &layout->functions) {
        if (!function->size || function->address < end ||
            function->size > layout_code(layout, function->address).size ||
            layout_is_stub(layout, function->address))
            continue;
        end = function->address + function->size;
        layout->functions.items[kept++] = *function;
    }
    layout->functions.count = kept;
}

int layout_read_segments(struct layout *layout, Elf *elf, struct error *error)
{
    GElf_Ehdr header;

    *layout = (struct layout){0};
    if (!gelf_getehdr(elf, &header) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return error_set(error, "is not an x86-64 ELF file");
    if (read_segments(layout, elf, error) < 0) {
        layout_free(layout);
        return -1;
    }
    layout->entry = header.e_entry;
    layout->is_fixed = header.e_type == ET_EXEC;
    return 0;
}

int layout_read(struct layout *layout, Elf *elf, struct error *error)
{
    if (layout_read_segments(layout, elf, error) < 0)
        return -1;

    uint64_t tables = read_sections(layout, elf), index = layout->unwind_index;

    if (!tables && index)
        tables = unwind_tables_address(layout_bytes(layout, index), index);
    if (tables)
        unwind_ranges_read(layout_bytes(layout, tables), tables, &layout->functions);
    tidy_functions(layout);
    return 0;
}
