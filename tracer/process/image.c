#include "tracer/process/image.h"

#include <stdlib.h>
#include <string.h>

int image_add(struct image *image, const char *path, uint32_t first_slot, struct error *error)
{
    struct image_module module = {path, .first_slot = first_slot, .first_hook = image->arms.count};

    if (elf_file_open(&module.file, path, error) < 0)
        return -1;
    if (listing_read(&module.listing, module.file.elf, error) < 0) {
        elf_file_close(&module.file);
        return error_set(error, "%s %s", path, error->message);
    }
    for (uint32_t i = 0; i < module.listing.hooks.count; i++)
        array_push(&image->arms, NULL);
    image->slot_count = MAX(image->slot_count, first_slot + module.listing.slot_count);
    array_push(&image->modules, module);
    return 0;
}

/* The fuzzer has read the same files in the same request, so its numbers are the image's. */
int image_read(struct image *image, const struct setup *setup, struct error *error)
{
    for (uint32_t i = 0; i < setup->module_count; i++) {
        const struct module_slots *wanted = &setup->modules[i];

        if (image_add(image, wanted->path, wanted->slots.first, error) < 0)
            return -1;
        if (image->modules.items[i].listing.slot_count != wanted->slots.count)
            return error_set(error, "%s changed during the campaign", wanted->path);
        range_each(index, wanted->arms) {
            const struct arm *arm = &setup->arms[index];

            image->wants_exact |= arm->action == ARM_SATURATE;
            if (arm->action == ARM_LOG && arm->id < image->arms.count) {
                image->arms.items[arm->id] = arm;
                image->logs = true;
                image->logs_operands |= arm->kind != HOOK_INDIRECT_CALL;
            }
        }
    }
    return 0;
}

void image_free(struct image *image)
{
    array_each(module, &image->modules) {
        listing_free(&module->listing);
        elf_file_close(&module->file);
    }
    array_free(&image->modules);
    array_free(&image->arms);
    mappings_free(&image->code);
}

static bool is_known(const struct image *image, const struct mapping *mapping)
{
    const struct mapping *known = mappings_find(&image->code, mapping->extent.address);

    return known && strcmp(known->path, mapping->path) == 0 &&
           known->extent.address - known->offset == mapping->extent.address - mapping->offset;
}

static void add_mapping(struct image *image, struct mapping mapping, enum presence presence)
{
    mapping.path = string_copy(mapping.path);
    array_push(&image->code, mapping);
    array_each(module, &image->modules) {
        if (module->presence == IN_TEMPLATE)
            continue;
        if (strcmp(module->path, mapping.path) == 0 &&
            mapping_base(&mapping, &module->listing.layout, &module->base))
            module->presence = presence;
    }
}

static void check_mapping(struct image_module *module, const mapping_array *now)
{
    const struct mapping *there =
        mappings_find(now, module->base + module->listing.layout.code.address);

    module->is_mapped = there && strcmp(there->path, module->path) == 0;
    /* A library that has been closed may have given its place to another. */
    if (there && !module->is_mapped)
        module->presence = ABSENT;
}

void image_locate(struct image *image, pid_t pid, enum presence presence)
{
    mapping_array now = {0};

    mappings_read(pid, &now);
    array_each(mapping, &now)
        if (!is_known(image, mapping))
            add_mapping(image, *mapping, presence);
    array_each(module, &image->modules)
        if (module->presence == IN_RUN)
            check_mapping(module, &now);
    if (presence == IN_TEMPLATE)
        image->template_mappings = image->code.count;
    mappings_free(&now);
}

void image_reset(struct image *image)
{
    while (image->code.count > image->template_mappings)
        free(image->code.items[--image->code.count].path);
    array_each(module, &image->modules)
        if (module->presence == IN_RUN)
            module->presence = ABSENT;
}

struct image_module *image_module_at(const struct image *image, uint64_t address)
{
    array_each(module, &image->modules)
        if (module->presence != ABSENT &&
            extent_holds(module->listing.layout.code, address - module->base))
            return module;
    return NULL;
}
