#include "graph/join.h"

#include <stdlib.h>

#include "common/base/hash.h"

struct copier {
    struct program *whole;
    struct map *to;
    const struct map *from;
    uint32_t *strings; /* the copy of each, plus one */
    uint32_t *blocks;
};

static uint64_t name_of(const struct map *map, const struct map_function *function)
{
    return hash_combine(function->key, hash_text(map_text(map, function->file)));
}

/* Equal only if blocks, lines and hooks correspond one to one. */
static uint64_t shape_of(const struct map *map, const struct map_function *function)
{
    uint64_t hash = hash_combine(name_of(map, function), function->first_line);

    range_each(i, function->blocks) {
        const struct map_block *block = &map->blocks.items[i];
        const uint32_t parts[] = {block->fingerprint, block->exit,        block->counter != NONE,
                                  block->lines.count, block->hooks.count, block->successors.count};

        hash = hash_combine(hash, hash_bytes(parts, sizeof parts));
        range_each(way, block->successors)
            hash = hash_combine(hash, map->successors.items[way] - function->blocks.first);
    }
    return hash;
}

static uint32_t copy_string(const struct copier *copier, uint32_t string)
{
    struct bytes text = copier->from->strings.strings.items[string];

    if (!copier->strings[string])
        copier->strings[string] = intern_bytes(&copier->to->strings, text.data, text.size) + 1;
    return copier->strings[string] - 1;
}

static void copy_hook(const struct copier *copier, struct map_hook hook)
{
    struct map *to = copier->to;
    uint32_t first_case = to->cases.count;

    range_each(i, hook.cases)
        array_push(&to->cases, copier->from->cases.items[i]);
    hook.cases.first = first_case;
    hook.block = copier->blocks[hook.block];
    array_push(&to->hooks, hook);
}

static void copy_contents(const struct copier *copier, const struct map_block *block)
{
    const struct map *from = copier->from;
    struct map *to = copier->to;

    range_each(i, block->lines) {
        struct map_line line = from->lines.items[i];

        line.place.file = copy_string(copier, line.place.file);
        array_push(&to->lines, line);
    }
    range_each(i, block->successors)
        array_push(&to->successors, copier->blocks[from->successors.items[i]]);
    range_each(i, block->refs) {
        struct map_ref ref = from->refs.items[i];

        ref.name = copy_string(copier, ref.name);
        array_push(&to->refs, ref);
    }
    range_each(i, block->hooks)
        copy_hook(copier, from->hooks.items[i]);
}

static void copy_block(const struct copier *copier, const struct map_block *original)
{
    struct map *to = copier->to;
    struct map_block block = *original;

    block.function = to->functions.count;
    block.exit_place.file = copy_string(copier, block.exit_place.file);
    block.lines.first = to->lines.count;
    block.successors.first = to->successors.count;
    block.refs.first = to->refs.count;
    block.hooks.first = to->hooks.count;
    if (block.counter != NONE) {
        block.counter = copier->whole->edge_count++;
        array_push(&copier->whole->counter_blocks, to->blocks.count);
    }
    copy_contents(copier, original);
    array_push(&to->blocks, block);
}

static void copy_function(const struct copier *copier, const struct map_function *original)
{
    struct map *to = copier->to;
    struct map_function function = *original;

    function.symbol = copy_string(copier, function.symbol);
    function.name = copy_string(copier, function.name);
    function.file = copy_string(copier, function.file);
    function.module = copier->whole->modules.count;
    function.blocks.first = to->blocks.count;
    function.hooks.first = to->hooks.count;
    function.counters.first = copier->whole->edge_count;
    range_each(i, original->blocks)
        copy_block(copier, &copier->from->blocks.items[i]);
    array_push(&to->functions, function);
}

static void note_variant(struct join *join, uint64_t name)
{
    uint32_t part = table_get(&join->by_name, name);

    join->variants += part != NONE && part != join->parts;
    table_put(&join->by_name, name, join->parts);
}

static void add_function(struct join *join, const struct copier *copier,
                         const struct map_function *function)
{
    struct map *to = copier->to;
    uint64_t shape = shape_of(copier->from, function);
    uint32_t known = table_get(&join->by_shape, shape);
    uint32_t entry = known == NONE ? to->blocks.count : to->functions.items[known].blocks.first;

    for (uint32_t i = 0; i < function->blocks.count; i++)
        copier->blocks[function->blocks.first + i] = entry + i;
    if (known != NONE) {
        to->functions.items[known].flags |= function->flags & FUNCTION_ADDRESS_TAKEN;
        return;
    }
    table_put(&join->by_shape, shape, to->functions.count);
    note_variant(join, name_of(copier->from, function));
    copy_function(copier, function);
}

static void add_module(struct join *join, const struct copier *copier,
                       const struct module *original)
{
    struct module module = {string_copy(original->path), original->stamp,
                            .slots.first = join->program.edge_count,
                            .functions.first = copier->to->functions.count};

    range_each(i, original->functions)
        add_function(join, copier, &copier->from->functions.items[i]);
    module.functions.count = copier->to->functions.count - module.functions.first;
    module.slots.count = join->program.edge_count - module.slots.first;
    array_push(&join->program.modules, module);
}

uint32_t *join_add(struct join *join, const struct program *part)
{
    const struct map *from = &part->map;
    struct copier copier = {&join->program, &join->program.map, from,
                            memory_zeroed(from->strings.strings.count, sizeof *copier.strings),
                            memory_zeroed(from->blocks.count, sizeof *copier.blocks)};

    array_each(module, &part->modules)
        add_module(join, &copier, module);
    join->parts++;
    free(copier.strings);
    return copier.blocks;
}

void join_finish(struct join *join)
{
    links_build(&join->program.links, &join->program.map);
}

void join_free(struct join *join)
{
    program_free(&join->program);
    table_free(&join->by_shape);
    table_free(&join->by_name);
}
