#include "graph/command_options.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/text.h"

enum {
    MOST_ARM_BLOCKS = 64,
    /* A larger function does more than set a variable. */
    MOST_SETTER_BLOCKS = 16,
};

static uint64_t name_hash(const struct map *map, const struct map_ref *ref)
{
    return hash_bytes(map_text(map, ref->name), strlen(map_text(map, ref->name)));
}

/* "settings.level" is a reference to the field, and then one to all of the variable. */
static bool names_whole_structure(const struct map *map, const struct map_block *block,
                                  uint32_t ref)
{
    uint8_t kind = map->refs.items[ref].kind;
    uint8_t before = ref > block->refs.first ? map->refs.items[ref - 1].kind : REF_KINDS;

    return (kind == REF_GLOBAL_READ && before == REF_FIELD_READ) ||
           (kind == REF_GLOBAL_WRITE && before == REF_FIELD_WRITE);
}

static bool is_write(uint8_t kind)
{
    return kind == REF_GLOBAL_WRITE || kind == REF_FIELD_WRITE || kind == REF_LOCAL_WRITE;
}

static bool is_read(uint8_t kind)
{
    return kind == REF_GLOBAL_READ || kind == REF_FIELD_READ || kind == REF_LOCAL_READ;
}

static bool has_index(const index_array *indexes, uint32_t index)
{
    array_each(item, indexes)
        if (*item == index)
            return true;
    return false;
}

static bool calls_any(const struct map *map, uint32_t block, const char *const *name_parts)
{
    range_each(i, map->blocks.items[block].refs)
        for (const char *const *part = name_parts; *part; part++)
            if (map->refs.items[i].kind == REF_CALL &&
                strstr(map_text(map, map->refs.items[i].name), *part))
                return true;
    return false;
}

/* Where `a || b` or one case runs into another, an empty block leads to code that they share. */
static bool belongs_to_arm(const struct program *program, const index_array *arm, uint32_t block)
{
    const struct map *map = &program->map;

    if (has_index(arm, block) || calls_any(map, block, (const char *[]){"getopt", NULL}))
        return false;
    if (arm->count == 1 && map->blocks.items[arm->items[0]].flags & BLOCK_EMPTY)
        return true;
    lists_each(before, &program->links.predecessors, block)
        if (!has_index(arm, *before))
            return false;
    return true;
}

/* The blocks that run only for the option, with those of the small functions that they call. */
static void list_arm(const struct program *program, uint32_t first, index_array *arm)
{
    const struct map *map = &program->map;

    array_push(arm, first);
    for (uint32_t at = 0; at < MIN(arm->count, MOST_ARM_BLOCKS); at++)
        range_each(i, map->blocks.items[arm->items[at]].successors)
            if (belongs_to_arm(program, arm, map->successors.items[i]))
                array_push(arm, map->successors.items[i]);
    for (uint32_t at = 0, own = arm->count; at < own; at++) {
        range_each(i, map->blocks.items[arm->items[at]].refs) {
            if (map->refs.items[i].kind != REF_CALL || program->links.ref_sets[i] == NONE)
                continue;
            lists_each(callee, &program->links.members, program->links.ref_sets[i])
                if (map->functions.items[*callee].blocks.count <= MOST_SETTER_BLOCKS)
                    range_each(block, map->functions.items[*callee].blocks)
                        array_push(arm, block);
        }
    }
}

/* Returns whether it reads a number. */
static bool read_arm(const struct program *program, struct command_option *option)
{
    static const char *const converters[] = {"atoi", "atol", "strtol", "strtoul", "stoi", NULL};
    const struct map *map = &program->map;
    index_array arm = {0};
    bool reads_number = false;

    list_arm(program, option->arm, &arm);
    array_each(index, &arm) {
        const struct map_block *block = &map->blocks.items[*index];

        reads_number |= calls_any(map, *index, converters);
        range_each(i, block->refs)
            if (is_write(map->refs.items[i].kind) && !names_whole_structure(map, block, i))
                array_push(&option->variables, name_hash(map, &map->refs.items[i]));
    }
    array_free(&arm);
    return reads_number;
}

static struct command_option read_option(const struct program *program, uint32_t index)
{
    const struct map_ref *ref = &program->map.refs.items[index];
    struct command_option option = {.text = string_copy(map_text(&program->map, ref->name)),
                                    .arm = ref->key ? NONE : program->links.ref_blocks[index]};

    if (ref->key)
        array_push(&option.variables, ref->key);
    else if (read_arm(program, &option) && text_ends_with(option.text, " " OPTION_VALUE))
        memcpy(strrchr(option.text, ' '), " %d", sizeof " %d");
    return option;
}

void command_options_find(const struct program *program, command_option_array *options)
{
    const struct map *map = &program->map;
    struct table arms = {0};

    for (uint32_t i = 0; i < map->refs.count; i++)
        if (map->refs.items[i].kind == REF_OPTION &&
            (map->refs.items[i].key || table_add(&arms, program->links.ref_blocks[i])))
            array_push(options, read_option(program, i));
    table_free(&arms);
}

void command_options_free(command_option_array *options)
{
    array_each(option, options) {
        free(option->text);
        array_free(&option->variables);
    }
    array_free(options);
}

/* One writer gives a setting its default. What has more is a counter or some such. */
static bool is_setting(const struct terrain *terrain, uint32_t name)
{
    const struct map *map = &terrain->program->map;
    uint32_t writers = 0;

    for (uint32_t i = 0; i < map->refs.count; i++)
        writers += map->refs.items[i].name == name && is_write(map->refs.items[i].kind) &&
                   terrain->reached[terrain->program->links.ref_blocks[i]];
    return writers <= 1;
}

static bool sets(const struct command_option *option, uint64_t variable)
{
    array_each(own, &option->variables)
        if (*own == variable)
            return true;
    return false;
}

bool command_option_may_open(const struct command_option *option, const struct terrain *terrain,
                             const struct blocker *blocker)
{
    const struct map *map = &terrain->program->map;
    const struct map_block *block = &map->blocks.items[blocker->block];

    if (blocker->kind != BLOCKER_BRANCH || (option->arm != NONE && terrain->reached[option->arm]))
        return false;
    if (blocker->next == option->arm)
        return true;
    /* What the block reads last is what its condition tests. */
    for (uint32_t i = block->refs.first + block->refs.count; i-- > block->refs.first;) {
        const struct map_ref *ref = &map->refs.items[i];

        if (map_ref_is_call(ref->kind) || is_write(ref->kind))
            break;
        if (is_read(ref->kind) && !names_whole_structure(map, block, i) &&
            sets(option, name_hash(map, ref)) && is_setting(terrain, ref->name))
            return true;
    }
    return false;
}
