/* The second half of making a listing: cutting the swept code into blocks, and linking them. */
#include "tracer/code/listing.h"

#include <stdlib.h>

#include "tracer/code/sweep.h"

void listing_free(struct listing *listing)
{
    layout_free(&listing->layout);
    array_free(&listing->functions);
    array_free(&listing->blocks);
    array_free(&listing->refs);
    array_free(&listing->hooks);
    array_free(&listing->cases);
    array_free(&listing->landings);
}

uint32_t listing_block_from(const struct listing *listing, uint64_t address)
{
    uint32_t low = 0, high = listing->blocks.count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (block_end(&listing->blocks.items[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t listing_block_at(const struct listing *listing, uint64_t address)
{
    uint32_t index = listing_block_from(listing, address);

    return index < listing->blocks.count && listing->blocks.items[index].address <= address ? index
                                                                                            : NONE;
}

uint32_t listing_block_starting(const struct listing *listing, uint64_t address)
{
    uint32_t index = listing_block_at(listing, address);

    return index != NONE && listing->blocks.items[index].address == address ? index : NONE;
}

struct range listing_hooks_at(const struct listing *listing, uint64_t address)
{
    const struct listed_hook *hooks = listing->hooks.items;
    uint32_t low = 0, high = listing->hooks.count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (hooks[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < listing->hooks.count && hooks[high].address == address)
        high++;
    return (struct range){low, high - low};
}

/* Functions, endings, refs and landings all start with their address. */
static int compare_addresses(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int compare_hooks(const void *left, const void *right)
{
    const struct listed_hook *a = left, *b = right;

    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(a->kind, b->kind);
}

static uint64_t next_start(const struct sweep *sweep, uint64_t from, uint64_t limit)
{
    const unsigned start = MARK_INSTRUCTION | MARK_TARGET;

    while (from < limit && (sweep_marks(sweep, from) & start) != start)
        from++;
    return from;
}

/* `*ending` is the first ending that no block has yet. */
static void cut_function(const struct sweep *sweep, uint32_t index, uint32_t *ending)
{
    struct listing *listing = sweep->listing;
    struct listed_function *function = &listing->functions.items[index];
    uint64_t limit = function->extent.address + function->extent.size;

    function->blocks.first = listing->blocks.count;
    for (uint64_t start = function->extent.address, next; start < limit; start = next) {
        next = next_start(sweep, start + 1, limit);

        bool has_ending =
            *ending < sweep->endings.count && sweep->endings.items[*ending].address < next;

        array_push(
            &listing->blocks,
            {
                .address = start,
                .ending = has_ending ? sweep->endings.items[(*ending)++]
                                     : (struct ending){.address = next},
                .function = index,
                .has_hidden_way_in = function->is_opaque || sweep_marks(sweep, start) & MARK_HIDDEN,
            });
    }
    function->blocks.count = listing->blocks.count - function->blocks.first;
}

static void link_block(struct listing *listing, struct listed_block *block)
{
    uint8_t flow = block->ending.flow;

    block->next[WAY_TAKEN] =
        x86_is_direct_jump(flow) ? listing_block_starting(listing, block->ending.target) : NONE;
    block->next[WAY_FALL] =
        x86_falls_through(flow) ? listing_block_starting(listing, block_end(block)) : NONE;
    for (int way = 0; way < WAYS; way++)
        if (block->next[way] != NONE)
            listing->blocks.items[block->next[way]].ways_in++;
}

static bool needs_own_slot(const struct listing *listing, const struct listed_block *block,
                           enum way way)
{
    if (block->ending.flow != FLOW_CONDITION)
        return false;
    if (block->next[way] == NONE)
        return true;

    const struct listed_block *next = &listing->blocks.items[block->next[way]];

    return next->ways_in > 1 || next->has_hidden_way_in || next->function != block->function;
}

static void number_slots(struct listing *listing)
{
    array_each(block, &listing->blocks) {
        block->slot = listing->slot_count++;
        for (int way = 0; way < WAYS; way++)
            block->edge_slots[way] =
                needs_own_slot(listing, block, way) ? listing->slot_count++ : NONE;
    }
}

int listing_read(struct listing *listing, Elf *elf, struct error *error)
{
    struct sweep sweep = {.listing = listing};
    uint32_t ending = 0;

    *listing = (struct listing){0};
    if (layout_read(&listing->layout, elf, error) < 0)
        return -1;
    sweep_run(&sweep);
    array_sort(&sweep.endings, compare_addresses);
    array_sort(&listing->functions, compare_addresses);
    array_sort(&listing->refs, compare_addresses);
    array_sort(&listing->landings, compare_addresses);
    array_sort(&listing->hooks, compare_hooks);
    for (uint32_t i = 0; i < listing->functions.count; i++)
        cut_function(&sweep, i, &ending);
    array_each(block, &listing->blocks)
        link_block(listing, block);
    number_slots(listing);
    sweep_free(&sweep);
    return 0;
}
