#include "graph/inferred_coverage.h"

#include <stdlib.h>

enum {
    /* Calls are followed by recursion. Past this depth they are taken to return. */
    DEPTH_LIMIT = 2000,
    /* Flow without a branch can be an endless loop. */
    LOOK_AHEAD = 64,
};

struct block_state {
    uint32_t step;  /* plus one; 0 if it has not run */
    bool is_proven; /* by a counter, or by a proven block that only it leads to */
    bool is_walked;
};

enum function_state {
    FUNCTION_UNSEEN,
    FUNCTION_WALKING,
    FUNCTION_STRANDED,
    FUNCTION_RETURNED,
};

struct walker {
    struct inferred_coverage *inferred;
    const struct program *program;
    const struct map *map;
    const struct crash *crash;
    uint32_t depth;
};

static struct block_state *state_of(const struct walker *walker, uint32_t block)
{
    return &walker->inferred->blocks.items[block];
}

static void add_step(const struct walker *walker, uint32_t block)
{
    if (state_of(walker, block)->step)
        return;
    array_push(&walker->inferred->steps, {block, walker->map->blocks.items[block].lines.count});
    state_of(walker, block)->step = walker->inferred->steps.count;
}

static void prove(const struct walker *walker, uint32_t block)
{
    while (!state_of(walker, block)->is_proven) {
        struct indexes before = lists_get(&walker->program->links.predecessors, block);

        add_step(walker, block);
        state_of(walker, block)->is_proven = true;
        block =
            before.count == 1 ? before.items[0] : map_function_of(walker->map, block)->blocks.first;
    }
}

static bool is_branch(const struct map_block *block)
{
    return block->exit == EXIT_CONDITION || block->exit == EXIT_SWITCH;
}

/* The block that must come next if this one is left in the ordinary way, or NONE. */
static uint32_t next_of(const struct map *map, const struct map_block *block)
{
    return block->exit == EXIT_FLOW && block->successors.count ? map_successor(map, block, 0)
                                                               : NONE;
}

static bool was_left(const struct walker *walker, const struct map_block *block)
{
    uint32_t next = next_of(walker->map, block);

    if (next != NONE)
        return state_of(walker, next)->is_proven &&
               lists_get(&walker->program->links.predecessors, next).count == 1;
    if (is_branch(block))
        range_each(way, block->successors)
            if (state_of(walker, walker->map->successors.items[way])->is_proven)
                return true;
    return false;
}

/* Whether going on from the start of the block would have hit a counter that was not hit. */
static bool leads_nowhere(const struct walker *walker, uint32_t index)
{
    for (int i = 0; i < LOOK_AHEAD && index != NONE; i++) {
        const struct map_block *block = &walker->map->blocks.items[index];

        if (block->counter != NONE && !state_of(walker, index)->is_proven)
            return true;
        if (is_branch(block))
            return !was_left(walker, block);
        index = next_of(walker->map, block);
    }
    return false;
}

static bool calls_before_branching(const struct map *map, uint32_t index)
{
    for (int i = 0; i < LOOK_AHEAD && index != NONE; i++) {
        range_each(ref, map->blocks.items[index].refs)
            if (map_ref_is_call(map->refs.items[ref].kind))
                return true;
        index = next_of(map, &map->blocks.items[index]);
    }
    return false;
}

static bool walk_function(struct walker *walker, uint32_t function);

/* A callee that left no trace where it must have was optimised away or overridden. */
static bool was_entered(const struct walker *walker, uint32_t entry)
{
    if (state_of(walker, entry)->step)
        return true;
    return walker->map->blocks.items[entry].counter == NONE &&
           (!leads_nowhere(walker, entry) || calls_before_branching(walker->map, entry));
}

/* Enters the callee, and returns whether it returned. */
static bool follow_call(struct walker *walker, uint32_t set)
{
    bool entered = false, returned = false;

    if (set == NONE)
        return true;
    lists_each(callee, &walker->program->links.members, set) {
        uint32_t entry = walker->map->functions.items[*callee].blocks.first;

        if (!was_entered(walker, entry))
            continue;
        add_step(walker, entry);
        entered = true;
        returned |= walk_function(walker, *callee);
    }
    return returned || !entered;
}

/* The pointer may have led to any function of its type, so only those that ran can tell. */
static bool follow_pointer(struct walker *walker, uint32_t caller, uint32_t set)
{
    bool entered = false;

    if (leads_nowhere(walker, caller))
        return false;
    if (set == NONE)
        return true;
    lists_each(callee, &walker->program->links.members, set) {
        if (!state_of(walker, walker->map->functions.items[*callee].blocks.first)->step)
            continue;
        if (walk_function(walker, *callee))
            return true;
        entered = true;
    }
    return !entered;
}

/* How many of the block's lines come up to a frame, or NONE if that lies elsewhere. */
static uint32_t lines_to_frame(const struct map *map, const struct map_block *block,
                               const struct crash_frame *frame)
{
    uint32_t count = NONE;

    if (frame->in_call)
        range_each(i, block->refs)
            if (map_ref_is_call(map->refs.items[i].kind) && map->refs.items[i].line == frame->line)
                count = map->refs.items[i].lines_so_far;
    if (count != NONE)
        return count;
    for (uint32_t i = 0; i < block->lines.count; i++) {
        const struct map_line *line = &map->lines.items[block->lines.first + i];

        if (line->in_macro ? count == i : line->place.line == frame->line)
            count = i + 1;
    }
    return count;
}

/* The one block that has run and leads to this one. NONE if there are none or several. */
static uint32_t only_source(const struct walker *walker, uint32_t index, bool *several)
{
    const struct links *links = &walker->program->links;
    uint32_t function = walker->map->blocks.items[index].function, source = NONE, count = 0;

    lists_each(before, &links->predecessors, index)
        if (state_of(walker, *before)->step && !count++)
            source = *before;
    if (index == walker->map->functions.items[function].blocks.first)
        lists_each(set, &links->sets, function)
            lists_each(ref, &links->users, *set)
                if (walker->map->refs.items[*ref].kind == REF_CALL &&
                    state_of(walker, links->ref_blocks[*ref])->step && !count++)
                    source = links->ref_blocks[*ref];
    *several = count > 1;
    return *several ? NONE : source;
}

static bool may_have_run_twice(const struct walker *walker, uint32_t index)
{
    bool several = false;

    for (int i = 0; i < LOOK_AHEAD && index != NONE; i++) {
        uint32_t counter = walker->map->blocks.items[index].counter;

        if (counter != NONE)
            return walker->crash->counts[counter] > 1;
        index = only_source(walker, index, &several);
    }
    return several;
}

/* How many of the block's lines ran before the crash, or NONE if the run may have got through. */
static uint32_t lines_to_crash(const struct walker *walker, uint32_t index)
{
    const struct map_block *block = &walker->map->blocks.items[index];
    uint32_t count = NONE;

    if (walker->crash)
        array_each(frame, &walker->crash->frames)
            if (count == NONE && frame->function == block->function)
                count = lines_to_frame(walker->map, block, frame);
    return count == NONE || may_have_run_twice(walker, index) ? NONE : count;
}

/* Follows the block's calls. Returns how many of its lines ran, or NONE if the run got through. */
static uint32_t walk_block(struct walker *walker, uint32_t index)
{
    const struct map_block *block = &walker->map->blocks.items[index];
    bool left = was_left(walker, block);
    uint32_t crash = left ? NONE : lines_to_crash(walker, index);

    range_each(i, block->refs) {
        const struct map_ref *ref = &walker->map->refs.items[i];
        uint32_t set = walker->program->links.ref_sets[i];

        if (!map_ref_is_call(ref->kind) || ref->lines_so_far > crash)
            continue;
        if (ref->kind == REF_CALL ? !follow_call(walker, set) && !left
                                  : !left && !follow_pointer(walker, index, set))
            return ref->lines_so_far;
    }
    return crash;
}

/* Returns whether the run got from the block to a return. */
static bool walk_from(struct walker *walker, uint32_t index)
{
    while (!state_of(walker, index)->is_walked) {
        const struct map_block *block = &walker->map->blocks.items[index];

        add_step(walker, index);
        state_of(walker, index)->is_walked = true;

        uint32_t lines = walk_block(walker, index), next = next_of(walker->map, block);

        if (lines != NONE) {
            walker->inferred->steps.items[state_of(walker, index)->step - 1].lines = lines;
            return false;
        }
        if (next == NONE || walker->map->blocks.items[next].counter != NONE)
            return block->exit == EXIT_RETURN;
        index = next;
    }
    return false;
}

/* Returns whether the function ever returned. In a recursion it is given the benefit of doubt. */
static bool walk_function(struct walker *walker, uint32_t function)
{
    uint8_t *state = &walker->inferred->functions.items[function];
    bool returned = false;

    if (*state != FUNCTION_UNSEEN || walker->depth == DEPTH_LIMIT)
        return *state != FUNCTION_STRANDED;
    *state = FUNCTION_WALKING;
    walker->depth++;
    range_each(block, walker->map->functions.items[function].blocks)
        if (state_of(walker, block)->step)
            returned |= walk_from(walker, block);
    walker->depth--;
    *state = returned ? FUNCTION_RETURNED : FUNCTION_STRANDED;
    return returned;
}

static void reset(struct inferred_coverage *inferred, const struct map *map)
{
    array_each(step, &inferred->steps) {
        inferred->blocks.items[step->block] = (struct block_state){0};
        inferred->functions.items[map->blocks.items[step->block].function] = FUNCTION_UNSEEN;
    }
    inferred->steps.count = 0;
    while (inferred->blocks.count < map->blocks.count)
        array_push(&inferred->blocks, {0});
    while (inferred->functions.count < map->functions.count)
        array_push(&inferred->functions, FUNCTION_UNSEEN);
}

void inferred_follow(struct inferred_coverage *inferred, const struct program *program,
                     struct indexes counted, const struct crash *crash)
{
    const struct map *map = &program->map;
    struct walker walker = {inferred, program, map, crash, 0};

    reset(inferred, map);
    for (uint32_t i = 0; i < counted.count; i++)
        prove(&walker, counted.items[i]);
    if (crash)
        array_each(frame, &crash->frames)
            prove(&walker, map->functions.items[frame->function].blocks.first);
    for (uint32_t i = 0; i < inferred->steps.count; i++)
        walk_function(&walker, map->blocks.items[inferred->steps.items[i].block].function);
}

void inferred_free(struct inferred_coverage *inferred)
{
    array_free(&inferred->steps);
    array_free(&inferred->blocks);
    array_free(&inferred->functions);
}
