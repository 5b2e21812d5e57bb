/* Judges what a blocker hangs on, from what was seen of it and the code around it. */
#include "report/frontier.h"

#include <stdlib.h>
#include <string.h>

/*
 * The writers of a variable are summed up by the first of these that holds for any of them. Between
 * the first two stands an unreached block that an input might come to, as its index plus one.
 */
#define WRITER_RAN 0
#define WRITER_SETTLED (NONE - 1) /* it ran only at start-up, or nothing that ran leads to it */

static void offer(index_array *work, bool *is_open, uint32_t block)
{
    if (!is_open[block])
        array_push(work, block);
    is_open[block] = true;
}

/* A flag for each block that any branch, call or pointer leads to from what has run. */
static bool *find_open_blocks(const struct coverage *coverage)
{
    const struct program *program = coverage->program;
    const struct map *map = &program->map;
    bool *is_open = memory_zeroed(map->blocks.count, sizeof *is_open);
    struct table sets = {0};
    index_array work = {0};

    for (uint32_t block = 0; block < map->blocks.count; block++)
        if (coverage_reached(coverage, block))
            offer(&work, is_open, block);
    while (work.count) {
        const struct map_block *block = &map->blocks.items[work.items[--work.count]];

        range_each(i, block->successors)
            offer(&work, is_open, map->successors.items[i]);
        range_each(i, block->refs)
            if (program->links.ref_sets[i] != NONE && table_add(&sets, program->links.ref_sets[i]))
                lists_each(callee, &program->links.members, program->links.ref_sets[i])
                    offer(&work, is_open, map->functions.items[*callee].blocks.first);
    }
    table_free(&sets);
    array_free(&work);
    return is_open;
}

uint32_t *writers_find(const struct coverage *coverage)
{
    const struct map *map = &coverage->program->map;
    uint32_t *writers = memory_zeroed(map->strings.strings.count, sizeof *writers);
    bool *is_open = find_open_blocks(coverage);

    memset(writers, 0xff, map->strings.strings.count * sizeof *writers);
    for (uint32_t i = 0; i < map->refs.count; i++) {
        const struct map_ref *ref = &map->refs.items[i];
        uint32_t block = coverage->program->links.ref_blocks[i], writer = WRITER_SETTLED;

        if (coverage->blocks.items[block].inputs)
            writer = WRITER_RAN;
        else if (is_open[block] && !coverage_reached(coverage, block))
            writer = block + 1;
        if (ref->kind == REF_GLOBAL_WRITE || ref->kind == REF_FIELD_WRITE)
            writers[ref->name] = MIN(writers[ref->name], writer);
    }
    free(is_open);
    return writers;
}

/* What the code just before a condition suggests that it tests. */
struct clues {
    bool allocation, environment;
    bool result;                /* of some other call */
    const struct map_ref *read; /* a variable or a field, if that is the last thing used */
};

static bool names_allocator(const char *name)
{
    return strcasestr(name, "alloc") || strcasestr(name, "strdup") || strcasestr(name, "strndup") ||
           strstr(name, "memalign");
}

static bool is_read(const struct map_ref *ref)
{
    return ref->kind == REF_GLOBAL_READ || ref->kind == REF_FIELD_READ;
}

/* An allocator that is called through a pointer goes by the name of the variable read before. */
static const char *callee_name(const struct map *map, const struct map_block *block, uint32_t call)
{
    if (map->refs.items[call].kind == REF_CALL)
        return map_text(map, map->refs.items[call].name);
    for (uint32_t i = call; i-- > block->refs.first && !map_ref_is_call(map->refs.items[i].kind);)
        if (is_read(&map->refs.items[i]) && names_allocator(map_text(map, map->refs.items[i].name)))
            return map_text(map, map->refs.items[i].name);
    return "";
}

static uint32_t last_call(const struct map *map, const struct map_block *block)
{
    uint32_t call = NONE;

    range_each(i, block->refs)
        if (map_ref_is_call(map->refs.items[i].kind))
            call = i;
    return call;
}

static struct clues clues_of(const struct program *program, uint32_t index)
{
    const struct map *map = &program->map;
    const struct map_block *block = &map->blocks.items[index], *caller = block;
    uint32_t before = block_before_call(program, index), call = last_call(map, block);
    struct clues clues = {0};

    range_each(i, block->refs)
        if (map->refs.items[i].kind != REF_STRING && map->refs.items[i].kind != REF_ENUMERATOR)
            clues.read = is_read(&map->refs.items[i]) ? &map->refs.items[i] : NULL;
    if (call == NONE && before != NONE)
        call = last_call(map, caller = &map->blocks.items[before]);
    if (call == NONE)
        return clues;

    const struct map_ref *ref = &map->refs.items[call];
    const char *name = callee_name(map, caller, call);
    bool is_near = caller != block || ref->lines_so_far + 2 >= block->lines.count;

    clues.allocation = is_near && names_allocator(name);
    clues.environment = is_near && strstr(name, "getenv");
    clues.result = ref->line == condition_place(map, block).line || (is_near && !clues.read);
    return clues;
}

/* Whether a branch is decided before any input is read, or by the environment. */
static bool is_setting(const struct frontier *frontier, uint32_t block)
{
    return !frontier->coverage->blocks.items[block].inputs ||
           clues_of(frontier->coverage->program, block).environment;
}

/*
 * Operands that never varied prove nothing, since an input may decide them by way of earlier
 * branches. The evidence lies in what can write the variable that is tested.
 */
static enum dependence dependence_of_variable(const struct frontier *frontier,
                                              const struct map_ref *read)
{
    uint32_t writer = frontier->writers[read->name];
    struct blocker blocker;

    /* A variable that nothing names as it writes may be filled by memcpy() or read(). */
    if (writer == WRITER_RAN || (writer == NONE && read->kind == REF_FIELD_READ))
        return DEPENDS_UNKNOWN;
    if (writer >= WRITER_SETTLED)
        return DEPENDS_ON_SETTING;
    if (!blocker_before(&frontier->terrain, writer - 1, &blocker))
        return DEPENDS_UNKNOWN;

    uint32_t index = frontier_find(frontier, &blocker);

    if (index != NONE && frontier->comparisons.items[index].varies)
        return DEPENDS_ON_INPUT;
    return is_setting(frontier, blocker.block) ? DEPENDS_ON_SETTING : DEPENDS_UNKNOWN;
}

enum dependence frontier_dependence(const struct frontier *frontier, uint32_t index)
{
    const struct program *program = frontier->coverage->program;
    const struct blocker *blocker = &frontier->blockers.items[index];
    const struct observed_comparison *observed = &frontier->comparisons.items[index];

    if (blocker->kind != BLOCKER_BRANCH)
        return DEPENDS_UNKNOWN;
    if (observed->varies)
        return DEPENDS_ON_INPUT;

    struct clues clues = clues_of(program, blocker->block);

    if (!frontier->coverage->blocks.items[blocker->block].inputs)
        return clues.allocation ? DEPENDS_ON_ALLOCATION : DEPENDS_ON_SETTING;
    if (clues.environment)
        return DEPENDS_ON_SETTING;
    if (clues.allocation && (observed->hook == NONE || clues.result))
        return DEPENDS_ON_ALLOCATION;

    bool tests_it_alone =
        observed->hook == NONE || program->map.hooks.items[observed->hook].flags & HOOK_CONSTANT;

    return clues.read && !clues.result && tests_it_alone
               ? dependence_of_variable(frontier, clues.read)
               : DEPENDS_UNKNOWN;
}

const char *dependence_name(enum dependence dependence)
{
    static const char *const names[] = {
        [DEPENDS_UNKNOWN] = "unknown",
        [DEPENDS_ON_INPUT] = "input",
        [DEPENDS_ON_SETTING] = "setting",
        [DEPENDS_ON_ALLOCATION] = "allocation",
    };

    return names[dependence];
}
