#include "fuzzer/triage/identity.h"

#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "graph/recursion.h"

enum {
    HELPER_BLOCKS = 8,
    FUNCTIONS_COUNTED = 3,
};

static uint32_t leader_of(struct identifier *identifier, uint32_t function)
{
    uint32_t cached = table_get(&identifier->leaders, function);

    /* Stored plus one, so that NONE becomes 0. */
    if (cached == NONE) {
        cached = recursion_leader(identifier->program, function) + 1;
        table_put(&identifier->leaders, function, cached);
    }
    return cached - 1;
}

static bool is_helper(const struct map *map, uint32_t function)
{
    struct range blocks = map->functions.items[function].blocks;

    range_each(block, blocks)
        if (map->blocks.items[block].exit == EXIT_RETURN)
            return blocks.count <= HELPER_BLOCKS;
    return true;
}

static uint64_t fold_function(uint64_t hash, const struct map *map, uint32_t function)
{
    return hash_combine(hash, hash_text(map_text(map, map->functions.items[function].name)));
}

static bool is_bad_access(const char *kind)
{
    static const char *const parts[] = {"buffer-", "use-after", "SEGV",     "BUS",       "-free",
                                        "unknown", "-param",    "mismatch", "container", "leak"};

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(kind, parts[i]))
            return true;
    return false;
}

static uint64_t fold_top_frames(uint64_t hash, struct identifier *identifier,
                                const struct fault *fault)
{
    const struct map *map = &identifier->program->map;
    bool by_line = !is_bad_access(fault->kind);
    uint32_t counted = 0, previous = NONE;

    for (uint32_t i = fault->site; i < fault->stack.count && counted < FUNCTIONS_COUNTED; i++) {
        const struct frame *frame = &fault->stack.items[i];

        if (frame->own == NONE || frame->own == previous)
            continue;

        uint32_t leader = leader_of(identifier, frame->own);

        if (leader != NONE && counted)
            return fold_function(hash, map, leader);
        hash = hash_combine(fold_function(hash, map, frame->own), by_line ? frame->line : 0);
        if (leader != NONE || !is_helper(map, frame->own))
            break;
        previous = frame->own;
        counted++;
    }
    return hash;
}

static uint32_t times_in_stack(const frame_array *stack, uint32_t function)
{
    uint32_t count = 0;

    array_each(frame, stack)
        count += frame->own == function;
    return count;
}

/* The stack may run out in any function that the recursion calls, so the blame goes to the one that
   recurs most. Ties go by name, which does not depend on where the stack ended. */
static uint32_t recurring_frame(const struct fault *fault)
{
    const frame_array *stack = &fault->stack;
    uint32_t best = NONE, most = 0;

    array_each(frame, stack)
        most = MAX(most, frame->own == NONE ? 0 : times_in_stack(stack, frame->own));
    for (uint32_t i = 0; i < stack->count && most > 2; i++)
        if (stack->items[i].own != NONE && times_in_stack(stack, stack->items[i].own) + 1 >= most &&
            (best == NONE || strcmp(stack->items[i].function, stack->items[best].function) < 0))
            best = i;
    return best != NONE ? best : fault->site;
}

static uint64_t fold_place(uint64_t hash, struct identifier *identifier, struct fault *fault)
{
    const struct map *map = &identifier->program->map;
    bool overflow = strcmp(fault->kind, "stack-overflow") == 0;

    fault->culprit = fault->stack.items[fault->site].function;
    if (!overflow && fault->outcome != OUTCOME_TIMEOUT && fault->outcome != OUTCOME_MEMORY)
        return fold_top_frames(hash, identifier, fault);
    if (overflow)
        fault->site = recurring_frame(fault);

    uint32_t function = fault->stack.items[fault->site].own;
    uint32_t leader = leader_of(identifier, function);

    fault->culprit = map_text(map, map->functions.items[leader != NONE ? leader : function].name);
    return hash_combine(hash, hash_text(fault->culprit));
}

void identify(struct identifier *identifier, struct fault *fault)
{
    const frame_array *stack = &fault->stack;
    uint64_t hash = hash_text(fault->kind);

    fault->site = NONE;
    fault->culprit = NULL;
    for (uint32_t i = stack->count; i--;)
        if (stack->items[i].own != NONE)
            fault->site = i;
    if (fault->site == NONE) {
        /* An address in a file is the same in every process; one outside any file is not. */
        if (stack->count && *stack->items[0].object && fault->outcome == OUTCOME_CRASH)
            hash = hash_combine(hash_combine(hash, hash_text(path_base(stack->items[0].object))),
                                stack->items[0].address);
        fault->bug = fault->variant = hash;
        return;
    }
    fault->bug = fault->variant = fold_place(hash, identifier, fault);
    if (is_bad_access(fault->kind))
        fault->variant = hash_combine(fault->bug, stack->items[fault->site].line);
}

void identifier_free(struct identifier *identifier)
{
    table_free(&identifier->leaders);
}
