#include "tracer/process/wiring.h"

#include <stdlib.h>

void wiring_free(struct wiring *wiring)
{
    free(wiring->blocks);
    table_free(&wiring->jumper_by_landing);
}

/* Whether a condition falls into the block, and is not the only way in. */
static bool has_shared_fall(const struct listing *listing, uint32_t index)
{
    const struct listed_block *above =
        index && index != NONE ? &listing->blocks.items[index - 1] : NULL;

    return above && above->next[WAY_FALL] == index && above->edge_slots[WAY_FALL] != NONE;
}

static bool needs_landing(const struct listing *listing, const struct listed_block *block)
{
    return block->edge_slots[WAY_TAKEN] != NONE ||
           (block->ending.flow == FLOW_JUMP && has_shared_fall(listing, block->next[WAY_TAKEN]));
}

/* Jumps come in order and all reach equally far, so the lowest free landing is the best choice. */
static void assign_landings(struct wiring *wiring, const struct listing *listing, uint8_t flow,
                            bool is_short)
{
    const address_array *landings = &listing->landings;
    int64_t reach = is_short ? INT8_MAX : INT32_MAX;
    uint32_t next = 0;

    for (uint32_t i = 0; i < listing->blocks.count; i++) {
        const struct listed_block *block = &listing->blocks.items[i];
        uint64_t from = block_end(block);

        if (block->ending.flow != flow || block->ending.displacement_size != (is_short ? 1 : 4) ||
            !needs_landing(listing, block))
            continue;
        while (next < landings->count &&
               ((int64_t)(from - landings->items[next]) > reach ||
                table_get(&wiring->jumper_by_landing, landings->items[next]) != NONE))
            next++;
        if (next == landings->count || (int64_t)(landings->items[next] - from) > reach)
            continue;
        wiring->blocks[i].landing = landings->items[next];
        table_put(&wiring->jumper_by_landing, landings->items[next], i);
    }
}

void wiring_build(struct wiring *wiring, const struct listing *listing)
{
    *wiring = (struct wiring){memory_zeroed(listing->blocks.count, sizeof *wiring->blocks), {0}};
    for (int is_short = 1; is_short >= 0; is_short--) {
        assign_landings(wiring, listing, FLOW_CONDITION, is_short);
        assign_landings(wiring, listing, FLOW_JUMP, is_short);
    }
    for (uint32_t i = 0; i < listing->blocks.count; i++) {
        wiring->blocks[i].first_jumper = NONE;
        wiring->blocks[i].can_guard =
            has_shared_fall(listing, i) && !listing->blocks.items[i].has_hidden_way_in;
    }
    for (uint32_t i = 0; i < listing->blocks.count; i++) {
        uint32_t target = listing->blocks.items[i].next[WAY_TAKEN];

        if (target == NONE)
            continue;
        wiring->blocks[i].next_jumper = wiring->blocks[target].first_jumper;
        wiring->blocks[target].first_jumper = i;
        wiring->blocks[target].can_guard &= wiring->blocks[i].landing != 0;
    }
}
