#include "patchmap/marks/function_diff.h"

#include <stdlib.h>

#include "common/base/hash.h"
#include "patchmap/marks/uses.h"

struct function_diff {
    struct marking *marking;
    const struct program *old;
    bool has_digests;        /* both programs do */
    uint32_t *next_namesake; /* for each old function: another of its symbol, or NONE */
    struct table by_symbol, old_shapes;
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

static uint32_t content_of(const struct function_diff *diff, const struct map *map, uint32_t block)
{
    return diff->has_digests ? map->blocks.items[block].digest
                             : map->blocks.items[block].fingerprint;
}

/* A block, and the ways into and out of it. */
static uint64_t context_of(const struct function_diff *diff, const struct program *program,
                           uint32_t block)
{
    const struct map *map = &program->map;
    uint64_t hash = content_of(diff, map, block), ways_in = 0;

    range_each(i, map->blocks.items[block].successors)
        hash = hash_combine(hash, content_of(diff, map, skip_empty(map, map->successors.items[i])));
    lists_each(before, &program->links.predecessors, block)
        ways_in += hash_combine(0, content_of(diff, map, *before));
    return hash_combine(hash, ways_in);
}

static uint64_t shape_of(const struct function_diff *diff, const struct map *map,
                         const struct map_function *function)
{
    uint64_t hash = function->signature.exact;

    range_each(block, function->blocks) {
        hash = hash_combine(hash, content_of(diff, map, block));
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
static const struct map_function *counterpart_of(const struct function_diff *diff,
                                                 const struct map_function *function)
{
    const struct map *map = &diff->marking->program->map, *old = &diff->old->map;
    const struct source *source = sources_of_function(diff->marking->sources, function);
    const char *path = source->changed ? source->changed->old_path : source->name;
    const struct map_function *best = NULL;
    uint64_t shape = shape_of(diff, map, function);
    uint32_t best_score = 0;

    for (uint32_t i = table_get(&diff->by_symbol, hash_text(map_text(map, function->symbol)));
         i != NONE; i = diff->next_namesake[i]) {
        const struct map_function *other = &old->functions.items[i];
        uint32_t score = 1 + 2 * common_components(path, map_text(old, other->file)) +
                         (shape_of(diff, old, other) == shape);

        if (score > best_score)
            best = other, best_score = score;
    }
    return best;
}

static uint64_t key_of(const struct function_diff *diff, const struct program *program,
                       uint32_t block, bool with_context)
{
    return with_context ? context_of(diff, program, block) : content_of(diff, &program->map, block);
}

static void count_blocks(const struct function_diff *diff, const struct program *program,
                         const struct map_function *function, bool with_context,
                         struct table *counts)
{
    range_each(block, function->blocks) {
        uint64_t key = key_of(diff, program, block, with_context);

        table_put(counts, key, table_get(counts, key) + 1);
    }
}

/* Returns a flag for each block of the function: has it more of the like than its counterpart? */
static bool *find_novel(const struct function_diff *diff, const struct map_function *function,
                        const struct map_function *counterpart, bool with_context)
{
    const struct program *program = diff->marking->program;
    bool *novel = memory_zeroed(function->blocks.count, sizeof *novel);
    struct table before = {0}, after = {0};

    count_blocks(diff, diff->old, counterpart, with_context, &before);
    count_blocks(diff, program, function, with_context, &after);
    range_each(block, function->blocks) {
        uint64_t key = key_of(diff, program, block, with_context);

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

static bool is_unsteady(struct function_diff *diff, uint32_t block)
{
    static const char *const names[] = {"__LINE__", "__FILE__", "__BASE_FILE__", "__FILE_NAME__",
                                        "__DATE__", "__TIME__", "__TIMESTAMP__", "__COUNTER__"};
    struct marking *unsteady = &diff->unsteady;

    if (!unsteady->blocks) {
        *unsteady = *diff->marking;
        unsteady->blocks =
            memory_zeroed(unsteady->program->map.blocks.count, sizeof *unsteady->blocks);

        struct uses *uses = uses_create(unsteady);

        for (size_t i = 0; i < COUNT_OF(names); i++)
            uses_of_builtin(uses, names[i]);
        uses_free(uses);
    }
    return unsteady->blocks[block].reason != REASON_NONE;
}

/* Returns whether any block is novel, even if only by the place that it names. */
static bool mark_novel(struct function_diff *diff, const struct map_function *function,
                       const struct map_function *counterpart, bool with_context)
{
    const struct map *map = &diff->marking->program->map;
    bool *novel = find_novel(diff, function, counterpart, with_context), has_novel = false;

    range_each(block, function->blocks) {
        if (!novel[block - function->blocks.first] || map->blocks.items[block].flags & BLOCK_EMPTY)
            continue;
        has_novel = true;
        if (!is_unsteady(diff, block))
            marking_add_block(diff->marking, block, REASON_CODE);
    }
    free(novel);
    return has_novel;
}

/* A handler's type or the end of a lifetime may lie in an empty block, so its neighbours do. */
static void mark_unexplained(struct function_diff *diff, const struct map_function *function,
                             const struct map_function *counterpart)
{
    if (!mark_novel(diff, function, counterpart, false))
        mark_novel(diff, function, counterpart, true);
}

static bool is_users(const struct map_function *function)
{
    return !(function->flags & (FUNCTION_SYSTEM | FUNCTION_ARTIFICIAL));
}

/* A file may be linked for the first time, or a template get a new instance, with no new text. */
static void mark_arrival(struct function_diff *diff, const struct map_function *function)
{
    const struct map *map = &diff->marking->program->map;

    if (!is_users(function) || table_get(&diff->old_shapes, shape_of(diff, map, function)) != NONE)
        return;
    range_each(block, function->blocks)
        if (!(map->blocks.items[block].flags & BLOCK_EMPTY))
            marking_add_block(diff->marking, block, REASON_NEIGHBOUR);
}

static void compare(struct function_diff *diff, const struct map_function *function,
                    const struct map_function *counterpart)
{
    struct marking *marking = diff->marking;

    if (shape_of(diff, &marking->program->map, function) ==
        shape_of(diff, &diff->old->map, counterpart)) {
        unmark(marking, function, NULL);
        return;
    }

    bool *novel = find_novel(diff, function, counterpart, true), is_marked = false, agrees = false;

    range_each(block, function->blocks) {
        is_marked |= is_from_text(&marking->blocks[block]);
        agrees |= is_from_text(&marking->blocks[block]) && novel[block - function->blocks.first];
    }
    /* The function does differ, so it must not lose all of its marks. */
    if (agrees)
        unmark(marking, function, novel);
    if (!is_marked && is_users(function))
        mark_unexplained(diff, function, counterpart);
    free(novel);
}

/* Adds the map's strings that name a variable which starts out otherwise than it did. */
static void find_changed_variables(const struct program *program, const struct program *old,
                                   struct table *changed)
{
    struct table names = {0}, values = {0};

    array_each(entry, &old->manifest) {
        table_add(&names, hash_text(entry->name));
        table_add(&values, hash_combine(hash_text(entry->name), entry->hash));
    }
    array_each(entry, &program->manifest)
        if (entry->kind == MANIFEST_VARIABLE && table_get(&names, hash_text(entry->name)) != NONE &&
            table_get(&values, hash_combine(hash_text(entry->name), entry->hash)) == NONE)
            table_add(changed, intern_find(&program->map.strings, entry->name));
    table_free(&names);
    table_free(&values);
}

static void mark_readers_of_changed_variables(struct marking *marking, const struct program *old)
{
    const struct program *program = marking->program;
    const struct map *map = &program->map;
    struct table changed = {0};

    find_changed_variables(program, old, &changed);
    for (uint32_t i = 0; changed.count && i < map->refs.count; i++)
        if (map->refs.items[i].kind == REF_GLOBAL_READ &&
            table_get(&changed, map->refs.items[i].name) != NONE)
            marking_add_block(marking, program->links.ref_blocks[i], REASON_DATA);
    table_free(&changed);
}

static void index_old_functions(struct function_diff *diff)
{
    const struct map *old = &diff->old->map;

    diff->next_namesake = memory_zeroed(old->functions.count, sizeof *diff->next_namesake);
    for (uint32_t i = 0; i < old->functions.count; i++) {
        uint64_t key = hash_text(map_text(old, old->functions.items[i].symbol));

        diff->next_namesake[i] = table_get(&diff->by_symbol, key);
        table_put(&diff->by_symbol, key, i);
        table_add(&diff->old_shapes, shape_of(diff, old, &old->functions.items[i]));
    }
}

void function_diff_compare(struct marking *marking, const struct program *old)
{
    struct function_diff diff = {marking, old,
                                 .has_digests = !marking->program->map.lacks_digests &&
                                                !old->map.lacks_digests};

    index_old_functions(&diff);
    array_each(function, &marking->program->map.functions) {
        const struct map_function *counterpart = counterpart_of(&diff, function);

        if (counterpart)
            compare(&diff, function, counterpart);
        else
            mark_arrival(&diff, function);
    }
    mark_readers_of_changed_variables(marking, old);
    free(diff.next_namesake);
    free(diff.unsteady.blocks);
    table_free(&diff.by_symbol);
    table_free(&diff.old_shapes);
}
