#include "tracer/code/describe.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "tracer/code/source_lines.h"

enum {
    LONGEST_STRING = 128,
    /* The symbolizer finds an address's function by a site that is at most this far before it. */
    SITE_SPACING = 512,
};

struct describer {
    struct map *map;
    const struct listing *listing;
    struct module *module;
    uint32_t module_index, first_block;
    uint32_t path; /* string */
    uint64_t module_key;
    source_rows rows;
    struct table addresses_used;
    uint32_t next_ref, next_hook; /* in the listing */
};

static struct place place_at(const struct describer *describer, uint64_t address)
{
    uint32_t row = source_lines_find(&describer->rows, address);

    return row != NONE && describer->rows.items[row].place.line
               ? describer->rows.items[row].place
               : (struct place){describer->path, 0};
}

static uint32_t block_of_slot(const struct describer *describer, uint32_t slot)
{
    return describer->first_block + slot;
}

static uint64_t key_at(const struct describer *describer, uint64_t address)
{
    return hash_combine(describer->module_key, address);
}

static bool starts_function(const struct listing *listing, uint32_t block)
{
    return block != NONE &&
           listing->functions.items[listing->blocks.items[block].function].blocks.first == block;
}

/* A way to the start of another function is a call, which the block has a ref for. */
static void add_successor(struct describer *describer, uint32_t function, uint32_t next)
{
    const struct listing *listing = describer->listing;

    if (next != NONE &&
        (listing->blocks.items[next].function == function || !starts_function(listing, next)))
        array_push(&describer->map->successors,
                   block_of_slot(describer, listing->blocks.items[next].slot));
}

/* Returns its position among the successors from `first` on, or NONE if no block starts there. */
static uint32_t add_case_successor(struct describer *describer, uint32_t first, uint64_t target)
{
    index_array *successors = &describer->map->successors;
    uint32_t next = listing_block_starting(describer->listing, target), at = first;

    if (next == NONE)
        return NONE;
    next = block_of_slot(describer, describer->listing->blocks.items[next].slot);
    while (at < successors->count && successors->items[at] != next)
        at++;
    if (at == successors->count)
        array_push(successors, next);
    return at - first;
}

static enum block_exit add_successors(struct describer *describer, const struct listed_block *block)
{
    const struct listing *listing = describer->listing;
    index_array *successors = &describer->map->successors;
    uint32_t first = successors->count;
    uint8_t flow = block->ending.flow;

    for (int way = 0; way < WAYS; way++)
        if (flow == FLOW_CONDITION)
            array_push(successors, block_of_slot(describer, listing_way_slot(listing, block, way)));
        else
            add_successor(describer, block->function, block->next[way]);
    range_each(i, block->ending.cases)
        add_case_successor(describer, first, listing->cases.items[i]);
    if (successors->count == first)
        return flow == FLOW_FAULT || flow == FLOW_NEXT ? EXIT_NEVER : EXIT_RETURN;
    return flow == FLOW_CONDITION       ? EXIT_CONDITION
           : flow == FLOW_INDIRECT_JUMP ? EXIT_SWITCH
           : flow == FLOW_COUNT         ? EXIT_JUMP
                                        : EXIT_FLOW;
}

/* Takes rows from `*row` on that start before `end`. */
static void add_lines(struct describer *describer, uint32_t *row, uint64_t end, uint32_t first_line)
{
    const source_rows *rows = &describer->rows;
    struct map *map = describer->map;

    for (; *row < rows->count && rows->items[*row].address < end; ++*row) {
        struct place place = rows->items[*row].place;
        struct place last = map->lines.count > first_line
                                ? map->lines.items[map->lines.count - 1].place
                                : (struct place){0};

        if (place.line && (place.line != last.line || place.file != last.file))
            array_push(&map->lines, {place, false});
    }
}

static struct bytes string_at(const struct layout *layout, uint64_t address)
{
    struct bytes text = layout_bytes(layout, address);
    size_t size = 0;

    while (size < MIN(text.size, LONGEST_STRING) &&
           (isprint(text.data[size]) || isspace(text.data[size])))
        size++;
    return (struct bytes){text.data, size < text.size && !text.data[size] ? size : 0};
}

static void add_ref(struct map *map, enum ref_kind kind, struct bytes name, uint64_t key)
{
    array_push(
        &map->refs,
        {.kind = kind, .name = intern_bytes(&map->strings, name.data, name.size), .key = key});
}

static void add_address_ref(struct describer *describer, uint64_t target)
{
    const struct listing *listing = describer->listing;
    struct bytes text = string_at(&listing->layout, target);

    if (starts_function(listing, listing_block_starting(listing, target)))
        add_ref(describer->map, REF_ADDRESS, text_bytes(""), key_at(describer, target));
    else if (text.size)
        add_ref(describer->map, REF_STRING, text, 0);
}

/* Machine code has no types, so a pointer may lead to any function of the module that has one. */
static struct signature pointer_signature(const struct describer *describer)
{
    return (struct signature){(uint32_t)describer->module_key, (uint32_t)describer->module_key};
}

static void add_call_ref(struct describer *describer, const struct listed_ref *call,
                         uint32_t first_line)
{
    struct map *map = describer->map;
    struct signature any = pointer_signature(describer);
    uint64_t key = call->import             ? hash_text(call->import)
                   : call->kind == REF_CALL ? key_at(describer, call->target)
                                            : (uint64_t)any.exact << 32 | any.coarse;

    add_ref(map, call->kind, text_bytes(call->import ? call->import : ""), key);
    map->refs.items[map->refs.count - 1].line = place_at(describer, call->address).line;
    map->refs.items[map->refs.count - 1].lines_so_far = map->lines.count - first_line;
}

/* A call records how many of the block's lines come before it, so the two are added in step. */
static void add_lines_and_refs(struct describer *describer, const struct listed_block *block)
{
    const struct listing *listing = describer->listing;
    uint32_t first_line = describer->map->lines.count;
    uint32_t row = source_lines_find(&describer->rows, block->address);
    uint64_t end = block->ending.flow == FLOW_CONDITION ? block->ending.address : block_end(block);

    for (; describer->next_ref < listing->refs.count; describer->next_ref++) {
        const struct listed_ref *ref = &listing->refs.items[describer->next_ref];

        if (ref->address >= end)
            break;
        add_lines(describer, &row, ref->address + 1, first_line);
        if (ref->kind == REF_ADDRESS)
            add_address_ref(describer, ref->target);
        else
            add_call_ref(describer, ref, first_line);
    }
    add_lines(describer, &row, block_end(block), first_line);
}

/* A table's holes lead where the check of its index does, and are no cases. */
static struct range add_cases(struct describer *describer, const struct listed_block *block,
                              const struct listed_hook *hook, uint32_t first_successor)
{
    const struct listing *listing = describer->listing;
    const struct listed_block *check =
        &listing->blocks.items[listing_block_at(listing, hook->address)];
    struct map *map = describer->map;
    uint32_t first = map->cases.count;

    for (uint32_t i = 0; i < block->ending.cases.count; i++) {
        uint64_t target = listing->cases.items[block->ending.cases.first + i];
        uint32_t position = add_case_successor(describer, first_successor, target);

        if (position != NONE && target != check->ending.target)
            array_push(&map->cases, {i, i, position});
    }
    return (struct range){first, map->cases.count - first};
}

static void add_hooks(struct describer *describer, const struct listed_block *block,
                      uint32_t first_successor)
{
    const struct listing *listing = describer->listing;
    struct map *map = describer->map;

    for (; describer->next_hook < listing->hooks.count; describer->next_hook++) {
        const struct listed_hook *listed = &listing->hooks.items[describer->next_hook];

        if (listed->block_address >= block_end(block))
            break;

        uint8_t width = listed->call_size ? 8 : listed->operands[0].width;
        uint64_t mask = UINT64_MAX >> (64 - 8 * width);
        struct map_hook hook = {
            .block = block_of_slot(describer, block->slot),
            .line = place_at(describer, listed->address).line,
            .kind = listed->kind,
            .flags = listed->flags,
            .relation = listed->relation,
            .width = width,
            .constant = listed->flags & HOOK_CONSTANT ? listed->operands[1].value & mask : 0,
            .bias = listed->bias & mask,
        };

        if (hook.kind == HOOK_SWITCH)
            hook.cases = add_cases(describer, block, listed, first_successor);
        array_push(&describer->module->sites, {listed->address, map->hooks.count, true});
        array_push(&map->hooks, hook);
    }
}

static struct map_block begin_block(const struct describer *describer, uint32_t slot)
{
    const struct map *map = describer->map;

    return (struct map_block){
        .function = map->functions.count,
        .counter = describer->module->slots.first + slot,
        .exit_place = {describer->path, 0},
        .lines = {map->lines.count, 0},
        .successors = {map->successors.count, 0},
        .refs = {map->refs.count, 0},
        .hooks = {map->hooks.count, 0},
    };
}

static void finish_block(struct describer *describer, struct map_block block, struct extent code)
{
    struct map *map = describer->map;

    block.lines.count = map->lines.count - block.lines.first;
    block.successors.count = map->successors.count - block.successors.first;
    block.refs.count = map->refs.count - block.refs.first;
    block.hooks.count = map->hooks.count - block.hooks.first;
    array_push(&map->blocks, block);
    for (uint64_t offset = 0; offset < code.size; offset += SITE_SPACING)
        array_push(&describer->module->sites, {code.address + offset, block.counter, false});
}

static void add_edge_block(struct describer *describer, const struct listed_block *from,
                           enum way way)
{
    struct map_block block = begin_block(describer, from->edge_slots[way]);
    const struct listing *listing = describer->listing;

    /* A jump to another function is a call that is made only on this way. */
    if (way == WAY_TAKEN && describer->next_ref < listing->refs.count &&
        listing->refs.items[describer->next_ref].address == from->ending.address)
        add_call_ref(describer, &listing->refs.items[describer->next_ref++], block.lines.first);
    add_successor(describer, from->function, from->next[way]);
    block.flags = BLOCK_EMPTY;
    block.exit =
        describer->map->successors.count > block.successors.first ? EXIT_FLOW : EXIT_RETURN;
    finish_block(describer, block, (struct extent){from->ending.address, 1});
}

/* `alias` is the name by which other modules call the block, or NULL. */
static void add_block(struct describer *describer, const struct listed_block *listed,
                      const char *alias)
{
    struct map *map = describer->map;
    struct map_block block = begin_block(describer, listed->slot);

    if (alias)
        add_ref(map, REF_ALIAS, text_bytes(alias), hash_text(alias));
    block.exit = (uint8_t)add_successors(describer, listed);
    block.exit_place = place_at(describer, block_end(listed) - 1);
    add_lines_and_refs(describer, listed);
    add_hooks(describer, listed, block.successors.first);
    finish_block(describer, block,
                 (struct extent){listed->address, block_end(listed) - listed->address});
    for (int way = 0; way < WAYS; way++)
        if (listed->edge_slots[way] != NONE)
            add_edge_block(describer, listed, way);
}

static uint32_t name_function(struct describer *describer, uint64_t address)
{
    const struct symbol *symbol = layout_symbol(&describer->listing->layout, address);
    char *name = symbol ? string_copy(symbol->name)
                 : address == describer->listing->main
                     ? string_copy("main")
                     : string_format("%s+0x%" PRIx64, path_base(describer->module->path), address);
    uint32_t string = intern_text(&describer->map->strings, name);

    free(name);
    return string;
}

static uint32_t function_flags(const struct describer *describer,
                               const struct listed_function *function)
{
    const struct layout *layout = &describer->listing->layout;
    uint64_t address = function->extent.address;
    bool is_entry = layout->entry && address == layout->entry;
    bool has_pointer = table_get(&layout->pointed_at, address) != NONE ||
                       table_get(&describer->addresses_used, address) != NONE;

    /* In a static program, what enters the kernel is the C library, and a crash is blamed on
       whatever called that. */
    return (has_pointer ? FUNCTION_ADDRESS_TAKEN : 0U) | (is_entry ? FUNCTION_STARTUP : 0U) |
           (is_entry || (function->enters_kernel && !layout->has_loader) ? FUNCTION_SYSTEM : 0U);
}

static uint32_t last_line_of(const struct map *map, struct place start, uint32_t first_line)
{
    uint32_t last = start.line;

    for (uint32_t i = first_line; i < map->lines.count; i++)
        if (map->lines.items[i].place.file == start.file)
            last = MAX(last, map->lines.items[i].place.line);
    return last;
}

static void add_function(struct describer *describer, const struct listed_function *listed)
{
    const struct listing *listing = describer->listing;
    struct map *map = describer->map;
    uint64_t address = listed->extent.address;
    const struct symbol *symbol = layout_symbol(&listing->layout, address);
    const char *alias = symbol && symbol->is_exported ? symbol->name : NULL;
    uint32_t first_block = map->blocks.count, first_hook = map->hooks.count;
    uint32_t first_line = map->lines.count, name = name_function(describer, address);
    struct place start = place_at(describer, address);

    range_each(i, listed->blocks)
        add_block(describer, &listing->blocks.items[i], i == listed->blocks.first ? alias : NULL);
    array_push(&map->functions, {
                                    .key = key_at(describer, address),
                                    .symbol = name,
                                    .name = name,
                                    .file = start.file,
                                    .first_line = start.line,
                                    .last_line = last_line_of(map, start, first_line),
                                    .flags = function_flags(describer, listed),
                                    .signature = pointer_signature(describer),
                                    .blocks = {first_block, map->blocks.count - first_block},
                                    .hooks = {first_hook, map->hooks.count - first_hook},
                                    .counters = {map->blocks.items[first_block].counter,
                                                 map->blocks.count - first_block},
                                    .module = describer->module_index,
                                });
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;

    return a->address != b->address ? ORDER(a->address, b->address) : ORDER(a->index, b->index);
}

void describe_listing(struct program *program, const struct listing *listing, struct module *module)
{
    struct map *map = &program->map;
    struct describer describer = {
        .map = map,
        .listing = listing,
        .module = module,
        .module_index = program->modules.count,
        .first_block = map->blocks.count,
        .path = intern_text(&map->strings, module->path),
        .module_key = hash_text(module->path),
    };

    source_lines_read(module->path, &map->strings, &describer.rows);
    array_each(ref, &listing->refs)
        if (ref->kind == REF_ADDRESS)
            table_add(&describer.addresses_used, ref->target);
    array_each(function, &listing->functions)
        add_function(&describer, function);
    array_sort(&module->sites, compare_sites);
    array_free(&describer.rows);
    table_free(&describer.addresses_used);
}
