#include "tracer/process/traps.h"

#include <stdlib.h>
#include <string.h>

#include "tracer/process/stopped_hook.h"

enum {
    /* How much a hook may log in one run. Operands that have not changed count for more. */
    HOOK_ALLOWANCE = 16,
    CALL_ALLOWANCE = 64,
    REPEAT_COST = 6,
};

struct hook_use {
    uint32_t digest;
    uint8_t spent;
};

struct traps {
    struct trap_options options;
    uint8_t *retired; /* by slot: `seen`, as the template has it */
    uint16_t *waste;  /* by a block's slot */
    bool *guarded;    /* by a block's slot */
    bool *is_current; /* by module: whether the template's code is */
    struct hook_use *uses;
    bool has_offspring;
};

/* One module in one process. Addresses are the module's own. */
struct site_view {
    struct traps *traps;
    const struct image_module *module;
    const struct listing *listing;
    const struct listed_block *blocks;
    const struct wiring *wiring;
    struct tracee *tracee;
};

struct traps *traps_create(const struct trap_options *options)
{
    struct traps *traps = memory_zeroed(1, sizeof *traps);
    const struct image *image = options->image;

    traps->options = *options;
    traps->retired = memory_zeroed(image->slot_count, sizeof *traps->retired);
    traps->waste = memory_zeroed(image->slot_count, sizeof *traps->waste);
    traps->guarded = memory_zeroed(image->slot_count, sizeof *traps->guarded);
    traps->is_current = memory_zeroed(image->modules.count, sizeof *traps->is_current);
    traps->uses = memory_zeroed(image->arms.count, sizeof *traps->uses);
    return traps;
}

void traps_free(struct traps *traps)
{
    if (!traps)
        return;
    free(traps->retired);
    free(traps->waste);
    free(traps->guarded);
    free(traps->is_current);
    free(traps->uses);
    free(traps);
}

static size_t index_of(const struct traps *traps, const struct image_module *module)
{
    return (size_t)(module - traps->options.image->modules.items);
}

static struct site_view view_of(struct traps *traps, const struct image_module *module,
                                struct tracee *tracee)
{
    return (struct site_view){traps,
                              module,
                              &module->listing,
                              module->listing.blocks.items,
                              &traps->options.wirings[index_of(traps, module)],
                              tracee};
}

/* What the code should be. */

static bool is_retired(const struct site_view *view, uint32_t slot)
{
    return view->traps->retired[view->module->first_slot + slot];
}

static bool is_wanted(const struct site_view *view, uint32_t slot)
{
    const struct trap_options *options = &view->traps->options;

    return slot != NONE && options->covers && !is_retired(view, slot) &&
           !options->slots[view->module->first_slot + slot];
}

static bool *guard_of(const struct site_view *view, uint32_t index)
{
    return &view->traps->guarded[view->module->first_slot + view->blocks[index].slot];
}

static bool is_guarded(const struct site_view *view, uint32_t index)
{
    return index != NONE && *guard_of(view, index);
}

static uint16_t *waste_of(const struct site_view *view, uint32_t index)
{
    return &view->traps->waste[view->module->first_slot + view->blocks[index].slot];
}

static bool jump_needs_trap(const struct site_view *view, uint32_t index)
{
    const struct listed_block *block = &view->blocks[index];

    return *waste_of(view, index) < view->traps->options.patience &&
           ((is_wanted(view, block->edge_slots[WAY_TAKEN]) &&
             !view->wiring->blocks[index].landing) ||
            (is_wanted(view, block->edge_slots[WAY_FALL]) &&
             !is_guarded(view, block->next[WAY_FALL])));
}

static bool goes_to_landing(const struct site_view *view, uint32_t index)
{
    const struct listed_block *block = &view->blocks[index];

    return view->wiring->blocks[index].landing && (is_wanted(view, block->edge_slots[WAY_TAKEN]) ||
                                                   is_guarded(view, block->next[WAY_TAKEN]));
}

static struct range hooks_at(const struct site_view *view, uint64_t address)
{
    return view->traps->options.logs ? listing_hooks_at(view->listing, address) : (struct range){0};
}

static bool hook_is_live(const struct site_view *view, uint32_t index, uint32_t hook)
{
    const struct listed_hook *listed = &view->listing->hooks.items[hook];
    const struct listed_block *block = &view->blocks[index];
    uint32_t id = view->module->first_hook + hook;

    if (!view->traps->options.image->arms.items[id] ||
        view->traps->uses[id].spent >=
            (listed->kind == HOOK_COMPARE ? HOOK_ALLOWANCE : CALL_ALLOWANCE))
        return false;
    return listed->kind != HOOK_COMPARE ||
           !is_retired(view, listing_way_slot(view->listing, block, WAY_TAKEN)) ||
           !is_retired(view, listing_way_slot(view->listing, block, WAY_FALL));
}

static bool is_jump_at(const struct listed_block *block, uint64_t address)
{
    return address == block->ending.address && x86_is_direct_jump(block->ending.flow);
}

static bool needs_trap(const struct site_view *view, uint32_t index, uint64_t address)
{
    const struct listed_block *block = &view->blocks[index];
    struct range hooks = hooks_at(view, address);

    range_each(hook, hooks)
        if (hook_is_live(view, index, hook))
            return true;
    return (address == block->address &&
            (is_wanted(view, block->slot) || is_guarded(view, index))) ||
           (is_jump_at(block, address) && jump_needs_trap(view, index));
}

/* Writes the first byte of the block's instruction at `address`, or all of a jump. Returns how many
   bytes that is. */
static size_t compose(const struct site_view *view, uint32_t index, uint64_t address, uint8_t *to)
{
    const struct listed_block *block = &view->blocks[index];
    size_t size = is_jump_at(block, address) ? block->ending.size : 1;

    memcpy(to, layout_bytes(&view->listing->layout, address).data, size);
    if (size > 1 && goes_to_landing(view, index)) {
        uint64_t displacement = view->wiring->blocks[index].landing - block_end(block);

        memcpy(to + size - block->ending.displacement_size, &displacement,
               block->ending.displacement_size);
    }
    if (needs_trap(view, index, address))
        to[0] = X86_INT3;
    return size;
}

/* Making it so. */

static void refresh(const struct site_view *view, uint32_t index, uint64_t address)
{
    uint8_t bytes[X86_LONGEST];

    tracee_write(view->tracee, view->module->base + address, bytes,
                 compose(view, index, address, bytes));
}

static void compose_segment(const struct site_view *view, const struct segment *segment,
                            uint8_t *code)
{
    const struct listing *listing = view->listing;
    struct extent extent = {segment->address, segment->bytes.size};
    uint32_t hook = 0, hook_count = view->traps->options.logs ? listing->hooks.count : 0;

    for (uint32_t i = listing_block_from(listing, extent.address);
         i < listing->blocks.count && extent_holds(extent, view->blocks[i].address); i++) {
        const struct listed_block *block = &view->blocks[i];

        compose(view, i, block->address, code + (block->address - extent.address));
        if (x86_is_direct_jump(block->ending.flow))
            compose(view, i, block->ending.address,
                    code + (block->ending.address - extent.address));
        for (; hook < hook_count && listing->hooks.items[hook].address < block_end(block); hook++) {
            uint64_t address = listing->hooks.items[hook].address;

            if (address >= block->address)
                compose(view, i, address, code + (address - extent.address));
        }
    }
}

/* Pages that need no change are not written, so that they stay shared with the file. */
static void install_segment(const struct site_view *view, const struct segment *segment)
{
    size_t size = segment->bytes.size;
    uint64_t start = view->module->base + segment->address;
    uint8_t *now = memory_resize(NULL, size, 2), *wanted = now + size;

    if (tracee_read(view->tracee, start, now, size)) {
        memcpy(wanted, now, size);
        compose_segment(view, segment, wanted);
        for (size_t at = 0, part; at < size; at += part) {
            part = MIN(size - at, PAGE - (start + at) % PAGE);
            if (memcmp(now + at, wanted + at, part) != 0)
                tracee_write(view->tracee, start + at, wanted + at, part);
        }
    }
    free(now);
}

static void install(struct traps *traps, const struct image_module *module, struct tracee *tracee)
{
    struct site_view view = view_of(traps, module, tracee);

    array_each(segment, &module->listing.layout.segments)
        if (segment->is_code)
            install_segment(&view, segment);
}

void traps_begin_run(struct traps *traps, struct tracee *template)
{
    const struct trap_options *options = &traps->options;

    traps->has_offspring = false;
    if (!options->seen) {
        memset(traps->waste, 0, options->image->slot_count * sizeof *traps->waste);
        memset(traps->guarded, 0, options->image->slot_count * sizeof *traps->guarded);
    }
    if (options->logs)
        memset(traps->uses, 0, options->image->arms.count * sizeof *traps->uses);
    array_each(module, &options->image->modules) {
        bool *is_current = &traps->is_current[index_of(traps, module)];
        uint32_t first = module->first_slot, count = module->listing.slot_count;

        if (options->seen && memcmp(traps->retired + first, options->seen + first, count) != 0) {
            memcpy(traps->retired + first, options->seen + first, count);
            *is_current = false;
        }
        if (!*is_current && module->presence == IN_TEMPLATE)
            install(traps, module, template);
        *is_current = true;
    }
}

void traps_follow_loader(struct traps *traps, struct tracee *tracee)
{
    array_each(module, &traps->options.image->modules)
        if (module->presence == IN_RUN && module->is_mapped)
            install(traps, module, tracee);
}

void traps_note_offspring(struct traps *traps)
{
    traps->has_offspring = true;
}

/* What a trap means. */

/* Returns whether the slot was wanted. */
static bool hit(const struct site_view *view, uint32_t slot)
{
    bool was_wanted = is_wanted(view, slot);

    if (slot != NONE && view->traps->options.covers)
        view->traps->options.slots[view->module->first_slot + slot] = 1;
    return was_wanted;
}

static void set_guard(const struct site_view *view, uint32_t index, bool is_on)
{
    const struct block_wiring *wiring = view->wiring->blocks;

    *guard_of(view, index) = is_on;
    for (uint32_t i = wiring[index].first_jumper; i != NONE; i = wiring[i].next_jumper)
        refresh(view, i, view->blocks[i].ending.address);
    refresh(view, index, view->blocks[index].address);
    refresh(view, index - 1, view->blocks[index - 1].ending.address);
}

static void note_waste(const struct site_view *view, uint32_t index, enum way way)
{
    struct traps *traps = view->traps;
    uint32_t below = view->blocks[index].next[WAY_FALL];

    if (++*waste_of(view, index) == traps->options.patience && traps->options.seen)
        traps->is_current[index_of(traps, view->module)] = false;
    /* A guard holds only where all the code is as the state says: in one run, with one thread. */
    if (way == WAY_TAKEN && !traps->options.seen && !traps->has_offspring && below != NONE &&
        view->wiring->blocks[below].can_guard)
        set_guard(view, below, true);
}

/* Carries out the jump that ends a block. Returns where it leads. */
static uint64_t go(const struct site_view *view, uint32_t index, enum way way)
{
    const struct listed_block *block = &view->blocks[index];
    uint32_t next = block->next[way];

    if (!hit(view, block->edge_slots[way]) && jump_needs_trap(view, index))
        note_waste(view, index, way);
    refresh(view, index, block->ending.address);
    if (is_guarded(view, next))
        set_guard(view, next, false);
    /* That saves the trap at the next block. */
    if (next != NONE && hit(view, view->blocks[next].slot))
        refresh(view, next, view->blocks[next].address);
    return way == WAY_TAKEN ? block->ending.target : block_end(block);
}

static void enter(const struct site_view *view, uint32_t index)
{
    hit(view, view->blocks[index].slot);
    if (!is_guarded(view, index))
        return;
    if (!view->traps->has_offspring)
        hit(view, view->blocks[index - 1].edge_slots[WAY_FALL]);
    set_guard(view, index, false);
}

static void fire(const struct site_view *view, uint32_t hook,
                 const struct stopped_hook *stopped_hook)
{
    uint32_t id = view->module->first_hook + hook;
    struct hook_use *use = &view->traps->uses[id];
    uint32_t digest = (uint32_t)stopped_hook_log(stopped_hook, &view->listing->hooks.items[hook],
                                                 view->traps->options.image->arms.items[id]);

    use->spent = (uint8_t)(use->spent + (digest == use->digest ? REPEAT_COST : 1));
    use->digest = digest;
}

/* Returns whether it made a call for the thread. */
static bool fire_hooks(const struct site_view *view, uint32_t index, struct range hooks,
                       register_set *values)
{
    const struct stopped_hook stopped_hook = {view->tracee, values, view->module->base};

    range_each(hook, hooks) {
        const struct listed_hook *listed = &view->listing->hooks.items[hook];

        if (hook_is_live(view, index, hook))
            fire(view, hook, &stopped_hook);
        if (!listed->call_size || !hook_is_live(view, index, hook))
            continue;
        if (stopped_hook_make_call(&stopped_hook, listed))
            return true;
        view->traps->uses[view->module->first_hook + hook].spent = CALL_ALLOWANCE;
    }
    return false;
}

static bool handle_int3(const struct site_view *view, uint64_t address, register_set *values)
{
    uint32_t index = listing_block_at(view->listing, address);
    struct range hooks = hooks_at(view, address);

    if (index == NONE)
        return false;

    const struct listed_block *block = &view->blocks[index];

    if (address == block->address)
        enter(view, index);
    else if (!is_jump_at(block, address) && !hooks.count)
        return false;
    if (*layout_bytes(&view->listing->layout, address).data == X86_INT3)
        return false;
    if (fire_hooks(view, index, hooks, values))
        return true;
    if (is_jump_at(block, address) && block->ending.flow == FLOW_CONDITION)
        address =
            go(view, index,
               x86_condition_holds(block->ending.condition, values->eflags) ? WAY_TAKEN : WAY_FALL);
    else
        refresh(view, index, address);
    values->rip = view->module->base + address;
    return true;
}

bool traps_handle(struct traps *traps, struct tracee *tracee, int signal, register_set *values)
{
    uint64_t address = signal == SIGTRAP ? values->rip - 1 : values->rip;
    const struct image_module *module = image_module_at(traps->options.image, address);

    if (!module)
        return false;

    struct site_view view = view_of(traps, module, tracee);

    if (signal == SIGTRAP)
        return handle_int3(&view, address - module->base, values);

    uint32_t jumper = table_get(&view.wiring->jumper_by_landing, address - module->base);

    if (jumper != NONE)
        values->rip = module->base + go(&view, jumper, WAY_TAKEN);
    return jumper != NONE;
}
