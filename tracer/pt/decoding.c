#include "tracer/pt/decoding.h"

void slots_of_stretch(const struct image *image, struct extent stretch, index_array *slots)
{
    const struct image_module *module = image_module_at(image, stretch.address);

    if (!module)
        return;

    const struct listing *listing = &module->listing;
    uint64_t start = stretch.address - module->base;

    for (uint32_t i = listing_block_from(listing, start);
         i < listing->blocks.count && listing->blocks.items[i].address < start + stretch.size; i++)
        if (listing->blocks.items[i].address >= start)
            array_push(slots, module->first_slot + listing->blocks.items[i].slot);
}

void slots_of_condition(const struct image *image, uint64_t address, uint32_t slots[WAYS])
{
    const struct image_module *module = image_module_at(image, address);
    uint32_t index = module ? listing_block_at(&module->listing, address - module->base) : NONE;
    const struct listed_block *block = index != NONE ? &module->listing.blocks.items[index] : NULL;

    for (int way = 0; way < WAYS; way++)
        slots[way] = block && block->ending.address == address - module->base &&
                             block->edge_slots[way] != NONE
                         ? module->first_slot + block->edge_slots[way]
                         : NONE;
}
