#include "tracer/code/unwind_ranges.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

/* 0 for the encodings of variable size, which no linker uses for addresses. */
static size_t encoded_size(uint8_t encoding)
{
    switch (encoding & 15) {
    case DW_EH_PE_udata4:
    case DW_EH_PE_sdata4:
        return 4;
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return 8;
    default:
        return 0;
    }
}

static uint64_t read_encoded(const uint8_t *at, uint8_t encoding, uint64_t address)
{
    uint64_t value = 0;

    memcpy(&value, at, encoded_size(encoding));
    if ((encoding & 15) == DW_EH_PE_sdata4)
        value = (uint64_t)(int32_t)value;
    return (encoding & 0x70) == DW_EH_PE_pcrel ? value + address : value;
}

uint64_t unwind_tables_address(struct bytes index, uint64_t address)
{
    const size_t field = 4;

    if (index.size < field + 8 || index.data[0] != 1 || !encoded_size(index.data[1]))
        return 0;
    return read_encoded(index.data + field, index.data[1], address + field);
}

/* Each letter of the augmentation has its data in turn, and that of 'R' is the encoding. */
static uint8_t address_encoding(const Dwarf_CIE *common)
{
    size_t at = 0;

    for (const char *letter = common->augmentation; *letter && at < common->augmentation_data_size;
         letter++) {
        if (*letter == 'R')
            return common->augmentation_data[at];
        if (*letter == 'P')
            at += encoded_size(common->augmentation_data[at]);
        at += *letter == 'P' || *letter == 'L';
    }
    return DW_EH_PE_absptr;
}

void unwind_ranges_read(struct bytes tables, uint64_t address, extent_array *ranges)
{
    static const unsigned char identity[EI_NIDENT] = {
        [EI_CLASS] = ELFCLASS64, [EI_DATA] = ELFDATA2LSB};
    Elf_Data data = {.d_buf = (void *)tables.data, .d_size = tables.size};
    struct table encodings = {0};
    Dwarf_CFI_Entry entry;

    for (Dwarf_Off at = 0, next = 0;
         at < tables.size && dwarf_next_cfi(identity, &data, true, at, &next, &entry) == 0;
         at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            table_put(&encodings, at, address_encoding(&entry.cie));
            continue;
        }

        /* NONE, for an entry with no common part, is DW_EH_PE_omit. */
        uint8_t encoding = (uint8_t)table_get(&encodings, entry.fde.CIE_pointer);
        size_t size = encoded_size(encoding);
        const uint8_t *field = entry.fde.start;

        if (size && entry.fde.end - field >= (ptrdiff_t)(2 * size))
            array_push(ranges,
                       {read_encoded(field, encoding, address + (uint64_t)(field - tables.data)),
                        read_encoded(field + size, encoding & 15, 0)});
    }
    table_free(&encodings);
}
