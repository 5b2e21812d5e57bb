#include "tracer/process/loader.h"

#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

static uint64_t find_function(const struct layout *layout, const char *name)
{
    array_each(function, &layout->functions) {
        const struct symbol *symbol = layout_symbol(layout, function->address);

        if (symbol && strcmp(symbol->name, name) == 0)
            return function->address;
    }
    return 0;
}

/* The loader's first page need not be code, but no other file comes between that and its code. */
static const struct mapping *loader_code(const struct image *image, uint64_t loader_base)
{
    array_each(mapping, &image->code)
        if (loader_base && mapping->extent.address >= loader_base)
            return mapping;
    return NULL;
}

uint64_t loader_find_signal(const struct image *image, uint64_t loader_base)
{
    const struct mapping *code = loader_code(image, loader_base);
    struct elf_file file;
    struct layout layout;
    struct error ignored;
    uint64_t address = 0;

    if (!code || elf_file_open(&file, code->path, &ignored) < 0)
        return 0;
    if (layout_read(&layout, file.elf, &ignored) == 0) {
        address = find_function(&layout, "_dl_debug_state");
        layout_free(&layout);
    }
    elf_file_close(&file);
    return address ? loader_base + address : 0;
}

static bool is_reported(const struct image *image, const struct results *results, const char *path)
{
    array_each(module, &image->modules)
        if (strcmp(module->path, path) == 0)
            return true;
    for (uint32_t i = 0; i < results->unknown_count; i++)
        if (strcmp(results->unknown[i], path) == 0)
            return true;
    return false;
}

void loader_report(const struct image *image, struct results *results)
{
    for (uint32_t i = 0; i < image->modules.count; i++)
        if (image->modules.items[i].presence != ABSENT)
            results->bases[i] = image->modules.items[i].base;
    array_each(mapping, &image->code)
        if (mapping->path[0] == '/' && !text_ends_with(mapping->path, " (deleted)") &&
            results->unknown_count < MODULE_LIMIT && !is_reported(image, results, mapping->path))
            snprintf(results->unknown[results->unknown_count++], PATH_LIMIT, "%s", mapping->path);
}
