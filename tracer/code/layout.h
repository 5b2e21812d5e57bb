/*
 * What an ELF file says about itself, before any disassembly: its segments, its symbols, and where
 * its functions lie. Addresses are the file's own. All pointers are valid while the file is open.
 */
#ifndef GIMLET_TRACER_CODE_LAYOUT_H
#define GIMLET_TRACER_CODE_LAYOUT_H

#include <gelf.h>

#include "common/base/buffer.h"
#include "common/base/table.h"

enum {
    CODE_SPAN_LIMIT = 1 << 29
};

struct extent {
    uint64_t address, size;
};

typedef ARRAY(struct extent) extent_array;

struct segment {
    uint64_t address, offset;
    struct bytes bytes;
    bool is_code;
};

struct symbol {
    const char *name;
    bool is_exported;
};

struct layout {
    uint64_t entry;
    uint64_t unwind_index; /* .eh_frame_hdr, which a file without sections still has; or 0 */
    bool is_fixed;         /* it is loaded at its own addresses */
    bool has_loader;
    ARRAY(struct segment) segments;
    struct extent code;     /* from the first byte of code to the last */
    extent_array functions; /* in order, and apart */
    extent_array stubs;     /* the sections of the procedure linkage table */
    ARRAY(struct symbol) symbols;
    struct table symbol_by_address;
    struct table import_by_cell; /* cells of the global offset table; the values are symbols */
    struct table pointed_at;     /* addresses that the data holds */
};

/* The error's message continues a sentence that starts with the file's name. */
int layout_read(struct layout *layout, Elf *elf, struct error *error);
/* Reads no more than the segments and the entry point. */
int layout_read_segments(struct layout *layout, Elf *elf, struct error *error);
void layout_free(struct layout *layout);

/* NULL if the file gives that address no content. */
const struct segment *layout_segment(const struct layout *layout, uint64_t address);
/* From the address to the end of its segment. */
struct bytes layout_bytes(const struct layout *layout, uint64_t address);
/* As layout_bytes(), but empty unless the segment is code. */
struct bytes layout_code(const struct layout *layout, uint64_t address);
bool layout_is_stub(const struct layout *layout, uint64_t address);
/* The function that starts there, or NULL. */
const struct symbol *layout_symbol(const struct layout *layout, uint64_t address);
/* What the loader puts in a cell: a name, "" for a routine chosen at run time, or NULL. */
const char *layout_import(const struct layout *layout, uint64_t cell);

static inline bool extent_holds(struct extent extent, uint64_t address)
{
    return address - extent.address < extent.size;
}

#endif
