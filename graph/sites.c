#include "graph/sites.h"

#include <stdlib.h>

#include "common/x86/x86_site.h"
#include "graph/elf_file.h"

static uint32_t hook_at(const struct map *map, const struct module *module, uint64_t target)
{
    const struct map_function *functions = map->functions.items + module->functions.first;
    uint32_t low = 0, high = module->functions.count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (functions[middle].record <= target)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || target - functions[low - 1].record >= functions[low - 1].hooks.count)
        return NONE;
    return functions[low - 1].hooks.first + (uint32_t)(target - functions[low - 1].record);
}

static uint32_t counter_at(const struct program *program, const struct module *module,
                           uint64_t target)
{
    uint64_t offset = target - module->counter_address;
    uint32_t slot = module->slots.first + (uint32_t)offset;

    return offset < module->slots.count && program_block_of(program, slot) != NONE ? slot : NONE;
}

/* No disassembly is needed: other bytes would have to point exactly at a counter or a hook. */
static void scan(const struct program *program, const struct module *module,
                 const struct elf_section *code, site_array *sites)
{
    for (size_t at = 0; at < code->bytes.size; at++) {
        struct x86_site found;

        if (!x86_site_decode(code->bytes.data + at, code->bytes.size - at, &found))
            continue;

        uint64_t target = code->address + at + (uint64_t)found.target;
        uint32_t index = found.is_hook ? hook_at(&program->map, module, target)
                                       : counter_at(program, module, target);

        if (index == NONE)
            continue;
        array_push(sites, {code->address + at, index, found.is_hook});
        at += found.size - 1U;
    }
}

int sites_find(const struct program *program, const struct module *module, site_array *sites,
               struct error *error)
{
    struct elf_section section;
    struct elf_file file;

    array_each(site, &module->sites)
        array_push(sites, *site);
    if (module->is_plain)
        return 0;
    if (elf_file_open(&file, module->path, error) < 0)
        return -1;
    for (Elf_Scn *cursor = NULL; elf_file_next_section(&file, &cursor, &section);)
        if (section.is_code)
            scan(program, module, &section, sites);
    elf_file_close(&file);
    return 0;
}
