/* Judges what a blocker hangs on, from what was seen of it and the code around it. */
#include "report/frontier.h"

#include <string.h>

enum {
    /* How many must show the same operands before those are taken to be fixed. */
    ENOUGH_INPUTS = 16,
    ENOUGH_VARIATIONS = 3,
};

/* Besides a block, what stands for the writers of a variable. */
#define WRITER_RAN (NONE - 1)
#define WRITER_UNCALLED (NONE - 2)

uint32_t *writers_find(const struct program *program, const bool *reached)
{
    const struct map *map = &program->map;
    uint32_t *writers = memory_zeroed(map->strings.strings.count, sizeof *writers);

    memset(writers, 0xff, map->strings.strings.count * sizeof *writers);
    for (uint32_t i = 0; i < map->refs.count; i++) {
        const struct map_ref *ref = &map->refs.items[i];
        uint32_t block = program->links.ref_blocks[i], *writer = &writers[ref->name];

        if ((ref->kind != REF_GLOBAL_WRITE && ref->kind != REF_FIELD_WRITE) ||
            *writer == WRITER_RAN)
            continue;
        if (reached[block])
            *writer = WRITER_RAN;
        else
            *writer =
                MIN(*writer,
                    reached[map_function_of(map, block)->blocks.first] ? block : WRITER_UNCALLED);
    }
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

static bool is_never_set(const struct frontier *frontier, const struct map_ref *read)
{
    uint32_t writer = frontier->writers[read->name];

    /* A field that nothing names may be filled by memcpy() or read(). */
    return writer != WRITER_RAN && (writer != NONE || read->kind == REF_GLOBAL_READ);
}

/* A variable that is never set hangs on whatever blocks the code that would set it. */
static enum dependence dependence_of_constant(const struct frontier *frontier,
                                              const struct map_ref *read)
{
    uint32_t writer = read ? frontier->writers[read->name] : NONE;
    struct blocker blocker;

    if (writer >= WRITER_UNCALLED || !blocker_before(&frontier->terrain, writer, &blocker))
        return DEPENDS_ON_SETTING;

    uint32_t index = frontier_find(frontier, &blocker);

    if (index == NONE)
        return DEPENDS_UNKNOWN;
    return frontier->comparisons.items[index].varies ? DEPENDS_ON_INPUT : DEPENDS_ON_SETTING;
}

/* A coarse variation that changes the byte which matters is likely to spoil the way to a rare
 * branch.
 */
static bool seems_fixed(const struct frontier *frontier, uint32_t index)
{
    const struct coverage *coverage = frontier->coverage;
    const struct observed_comparison *observed = &frontier->comparisons.items[index];
    uint32_t inputs = coverage->blocks.items[frontier->blockers.items[index].block].inputs;
    bool is_common = inputs >= coverage->inputs.count / 2;

    if (inputs >= ENOUGH_INPUTS)
        return observed->runs >= ENOUGH_INPUTS;
    return observed->runs >= ENOUGH_VARIATIONS &&
           (observed->was_varied_finely || (observed->was_varied && is_common));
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
    if (observed->hook == NONE)
        return clues.read && !clues.result && is_never_set(frontier, clues.read)
                   ? dependence_of_constant(frontier, clues.read)
                   : DEPENDS_UNKNOWN;
    /* A checksum test returns the same value for nearly every input. */
    if (clues.result && program->map.hooks.items[observed->hook].kind < HOOK_MEMORY)
        return DEPENDS_UNKNOWN;
    return seems_fixed(frontier, index) ? dependence_of_constant(frontier, clues.read)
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
