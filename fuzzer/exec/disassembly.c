/* A block's machine code, for people to read. */
#include "fuzzer/exec/binary.h"

#include <inttypes.h>
#include <stdlib.h>

#include "graph/elf_file.h"
#include "tracer/code/listing.h"

enum {
    INSTRUCTIONS_SHOWN = 6
};

/* From the block's first site to that of the next block with code, so with any padding. */
static struct extent extent_of(const struct program *program, const struct module *module,
                               uint32_t counter)
{
    struct extent extent = {0};

    array_each(site, &module->sites) {
        if (site->is_hook || site->index < counter)
            continue;
        if (site->index == counter && !extent.size)
            extent = (struct extent){site->address, UINT32_MAX};
        if (site->index > counter && site->address > extent.address &&
            !(program->map.blocks.items[program_block_of(program, site->index)].flags &
              BLOCK_EMPTY))
            return (struct extent){extent.address, site->address - extent.address};
    }
    return extent;
}

static void append_ending(const struct layout *layout, struct extent block, struct buffer *text)
{
    address_array starts = {0};
    struct x86_instruction instruction = {0};

    for (uint64_t at = block.address;
         extent_holds(block, at) && !x86_ends_block(instruction.flow) &&
         x86_decode(layout_code(layout, at), at, &instruction);
         at += instruction.size)
        array_push(&starts, at);
    for (uint32_t i = starts.count - MIN(starts.count, INSTRUCTIONS_SHOWN); i < starts.count; i++) {
        buffer_printf(text, "0x%" PRIx64 "  ", starts.items[i]);
        x86_format(layout_code(layout, starts.items[i]), starts.items[i], text);
        buffer_append_byte(text, '\n');
    }
    array_free(&starts);
}

bool binary_block_code(const struct program *program, uint32_t block, uint64_t *address,
                       struct buffer *text)
{
    const struct map *map = &program->map;
    const struct module *module = &program->modules.items[map_function_of(map, block)->module];
    struct elf_file file;
    struct layout layout;
    struct error ignored;

    if (!module->is_plain)
        return false;

    struct extent extent = extent_of(program, module, map->blocks.items[block].counter);

    *address = extent.address;
    if (!text || elf_file_open(&file, module->path, &ignored) < 0)
        return true;
    if (layout_read_segments(&layout, file.elf, &ignored) == 0)
        append_ending(&layout, extent, text);
    layout_free(&layout);
    elf_file_close(&file);
    return true;
}
