#include "patchmap/marks/function_diff.h"

#include <stdlib.h>

#include "common/base/hash.h"
#include "patchmap/marks/uses.h"

struct function_diff {
    struct marking *marking;
    const struct program *old;
    uint32_t *next_namesake; /* for each old function: another of its symbol, or NONE */
    struct table by_symbol;
    struct marking unsteady; /* blocks that differ from build to build; found on demand */
};

/* Empty blocks come and go with the layout of braces and labels. */
static uint32_t skip_empty(const struct map *map, uint32_t block)
{
    for (int step = 0; step < 16; step++) {
        const struct map_block *at = &map->blocks.items[block];

        if (!(at->flags & BLOCK_EMPTY) || at->successors.count != 1)
            break;
        block = map_successor(map, at, 0);
    }
    return block;
}

/* A block, and where it leads. */
static uint64_t outlook_of(const struct map *map, uint32_t block)
{
    const struct map_block *at = &map->blocks.items[block];
    uint64_t hash = at->fingerprint;

    range_each(i, at->successors)
        hash = hash_combine(
            hash, map->blocks.items[skip_empty(map, map->successors.items[i])].fingerprint);
    return hash;
}

/* A block, and the ways into and out of it. */
static uint64_t context_of(const struct program *program, uint32_t block)
{
    uint64_t ways_in = 0;

    lists_each(before, &program->links.predecessors, block)
        ways_in += hash_combine(0, program->map.blocks.items[*before].fingerprint);
    return hash_combine(outlook_of(&program->map, block), ways_in);
}

static uint64_t shape_of(const struct map *map, const struct map_function *function)
{
    uint64_t hash = function->signature.exact;

    range_each(block, function->blocks) {
        hash = hash_combine(hash, map->blocks.items[block].fingerprint);
        range_each(i, map->blocks.items[block].successors)
            hash = hash_combine(hash, map->successors.items[i] - function->blocks.first);
    }
    return hash;
}

static uint32_t common_components(const char *a, const char *b)
{
    size_t left = strlen(a), right = strlen(b);
    uint32_t count = 0;

    for (; left && right && a[left - 1] == b[right - 1]; left--, right--)
        count += a[left - 1] == '/';
    return count + (!left && (!right || b[right - 1] == '/'));
}

/* Static functions share symbols, so the path decides, and after that the shape. */
static const struct map_function *counterpart_of(const struct function_diff *function_diff,
                                                 const struct map_function *function)
{
    const struct map *map = &function_diff->marking->program->map, *old = &function_diff->old->map;
    const struct source *source = sources_of_function(function_diff->marking->sources, function);
    const char *path = source->changed ? source->changed->old_path : source->name;
    const struct map_function *best = NULL;
    uint64_t shape = shape_of(map, function);
    uint32_t best_score = 0;

    for (uint32_t i =
             table_get(&function_diff->by_symbol, hash_text(map_text(map, function->symbol)));
         i != NONE; i = function_diff->next_namesake[i]) {
        const struct map_function *other = &old->functions.items[i];
        uint32_t score = 1 + 2 * common_components(path, map_text(old, other->file)) +
                         (shape_of(old, other) == shape);

        if (score > best_score)
            best = other, best_score = score;
    }
    return best;
}

static uint64_t key_of(const struct program *program, uint32_t block, bool with_context)
{
    return with_context ? context_of(program, block) : program->map.blocks.items[block].fingerprint;
}

static void count_blocks(const struct program *program, const struct map_function *function,
                         bool with_context, struct table *counts)
{
    range_each(block, function->blocks) {
        uint64_t key = key_of(program, block, with_context);

        table_put(counts, key, table_get(counts, key) + 1);
    }
}

/* Returns a flag for each block of the function: has it more of the like than its counterpart? */
static bool *find_novel(const struct function_diff *function_diff,
                        const struct map_function *function, const struct map_function *counterpart,
                        bool with_context)
{
    const struct program *program = function_diff->marking->program;
    bool *novel = memory_zeroed(function->blocks.count, sizeof *novel);
    struct table before = {0}, after = {0};

    count_blocks(function_diff->old, counterpart, with_context, &before);
    count_blocks(program, function, with_context, &after);
    range_each(block, function->blocks) {
        uint64_t key = key_of(program, block, with_context);

        novel[block - function->blocks.first] =
            table_get(&after, key) + 1 > table_get(&before, key) + 1;
    }
    table_free(&before);
    table_free(&after);
    return novel;
}

static bool is_from_text(const struct block_mark *mark)
{
    return mark->reason == REASON_CODE || mark->reason == REASON_NEIGHBOUR;
}

/* `keep` has a flag for each block of the function, or is NULL to keep none. */
static void unmark(struct marking *marking, const struct map_function *function, const bool *keep)
{
    range_each(block, function->blocks)
        if (is_from_text(&marking->blocks[block]) &&
            !(keep && keep[block - function->blocks.first]))
            marking->blocks[block].reason = REASON_NONE;
}

static bool is_unsteady(struct function_diff *function_diff, uint32_t block)
{
    static const char *const names[] = {"__LINE__", "__FILE__", "__BASE_FILE__", "__FILE_NAME__",
                                        "__DATE__", "__TIME__", "__TIMESTAMP__", "__COUNTER__"};
    struct marking *unsteady = &function_diff->unsteady;

    if (!unsteady->blocks) {
        *unsteady = *function_diff->marking;
        unsteady->blocks =
            memory_zeroed(unsteady->program->map.blocks.count, sizeof *unsteady->blocks);

        struct uses *uses = uses_create(unsteady);

        for (size_t i = 0; i < COUNT_OF(names); i++)
            uses_of_builtin(uses, names[i]);
        uses_free(uses);
    }
    return unsteady->blocks[block].reason != REASON_NONE;
}

static void mark_unexplained(struct function_diff *function_diff,
                             const struct map_function *function,
                             const struct map_function *counterpart)
{
    const struct map *map = &function_diff->marking->program->map;
    bool *novel = find_novel(function_diff, function, counterpart, false);

    range_each(block, function->blocks)
        if (novel[block - function->blocks.first] &&
            !(map->blocks.items[block].flags & BLOCK_EMPTY) && !is_unsteady(function_diff, block))
            marking_add_block(function_diff->marking, block, REASON_CODE);
    free(novel);
}

static void compare(struct function_diff *function_diff, const struct map_function *function,
                    const struct map_function *counterpart)
{
    struct marking *marking = function_diff->marking;

    if (shape_of(&marking->program->map, function) ==
        shape_of(&function_diff->old->map, counterpart)) {
        unmark(marking, function, NULL);
        return;
    }

    bool *novel = find_novel(function_diff, function, counterpart, true), is_marked = false,
         agrees = false;

    range_each(block, function->blocks) {
        is_marked |= is_from_text(&marking->blocks[block]);
        agrees |= is_from_text(&marking->blocks[block]) && novel[block - function->blocks.first];
    }
    /* The function does differ, so it must not lose all of its marks. */
    if (agrees)
        unmark(marking, function, novel);
    if (!is_marked && !(function->flags & (FUNCTION_SYSTEM | FUNCTION_ARTIFICIAL)))
        mark_unexplained(function_diff, function, counterpart);
    free(novel);
}

void function_diff_compare(struct marking *marking, const struct program *old)
{
    struct function_diff function_diff = {
        marking, old, .next_namesake = memory_zeroed(old->map.functions.count, sizeof(uint32_t))};

    for (uint32_t i = 0; i < old->map.functions.count; i++) {
        uint64_t key = hash_text(map_text(&old->map, old->map.functions.items[i].symbol));

        function_diff.next_namesake[i] = table_get(&function_diff.by_symbol, key);
        table_put(&function_diff.by_symbol, key, i);
    }
    /* One with no counterpart is marked already if it is new, and otherwise was only unused before.
     */
    array_each(function, &marking->program->map.functions) {
        const struct map_function *counterpart = counterpart_of(&function_diff, function);

        if (counterpart)
            compare(&function_diff, function, counterpart);
    }
    free(function_diff.next_namesake);
    free(function_diff.unsteady.blocks);
    table_free(&function_diff.by_symbol);
}
