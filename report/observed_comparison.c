#include "report/observed_comparison.h"

#include <string.h>

uint32_t block_before_call(const struct program *program, uint32_t block)
{
    struct indexes before = lists_get(&program->links.predecessors, block);

    return before.count == 1 && program->map.blocks.items[before.items[0]].exit == EXIT_FLOW
               ? before.items[0]
               : NONE;
}

static bool is_test_of_truth(const struct map_hook *hook)
{
    return hook->kind == HOOK_COMPARE && hook->flags & HOOK_CONSTANT && !hook->constant;
}

/* The last comparison on the line that only yields a value, as in unlikely(a == b) or strcmp(). */
static uint32_t inner_hook(const struct map *map, uint32_t block, uint32_t line)
{
    uint32_t found = NONE;

    range_each(i, map->blocks.items[block].hooks) {
        const struct map_hook *hook = &map->hooks.items[i];

        if (hook->line == line && !(hook->flags & HOOK_DECIDES) &&
            hook->kind != HOOK_INDIRECT_CALL && hook->kind < HOOK_REALS &&
            (found == NONE || hook->kind >= HOOK_MEMORY ||
             map->hooks.items[found].kind < HOOK_MEMORY))
            found = i;
    }
    return found;
}

struct observed_comparison observed_of(const struct program *program, const struct blocker *blocker)
{
    const struct map *map = &program->map;
    const struct map_block *block = &map->blocks.items[blocker->block];
    struct observed_comparison observed = {.hook = NONE, .input = NONE, .distance = UINT64_MAX};

    if (blocker->kind != BLOCKER_BRANCH)
        return observed;
    range_each(i, block->hooks)
        if (map->hooks.items[i].flags & HOOK_DECIDES && observed.hook == NONE)
            observed.hook = i;
    if (observed.hook != NONE && !is_test_of_truth(&map->hooks.items[observed.hook]))
        return observed;

    uint32_t line = condition_place(map, block).line;
    uint32_t inner = inner_hook(map, blocker->block, line);
    uint32_t before = block_before_call(program, blocker->block);

    if (inner == NONE && before != NONE)
        inner = inner_hook(map, before, line);
    if (inner != NONE)
        observed.hook = inner;
    return observed;
}

/* Flipping the sign bit orders signed values as unsigned ones. */
static uint64_t ordered(const struct map_hook *hook, uint64_t value)
{
    return hook->flags & HOOK_SIGNED ? value ^ UINT64_C(1) << (8 * hook->width - 1) : value;
}

static uint64_t gap(uint64_t first, uint64_t second)
{
    return first < second ? second - first : first - second;
}

static bool holds(enum relation relation, uint64_t left, uint64_t right)
{
    const bool outcomes[RELATION_KINDS] = {
        [RELATION_EQ] = left == right,
        [RELATION_NE] = left != right,
        [RELATION_LT] = left<right, [RELATION_LE] = left <= right, [RELATION_GT] = left> right,
        [RELATION_GE] = left >= right,
    };

    return outcomes[relation];
}

static uint64_t distance_to_case(const struct map *map, const struct map_hook *hook, uint32_t way,
                                 uint64_t value)
{
    uint64_t least = UINT64_MAX - 1;

    range_each(i, hook->cases) {
        const struct map_case *label = &map->cases.items[i];

        if (label->successor == way)
            least = MIN(least, MIN(gap(value, ordered(hook, label->low)),
                                   gap(value, ordered(hook, label->high))));
    }
    return least;
}

static bool is_closer(struct observed_comparison *observed, uint64_t distance, uint32_t input)
{
    if (observed->input != NONE && distance >= observed->distance)
        return false;
    observed->distance = distance;
    observed->input = input;
    return true;
}

/* A test for a range is one unsigned comparison, so a value just below the range wraps around. */
static uint64_t distance_to_turn(const struct map_hook *hook, uint64_t left, uint64_t right)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * hook->width);

    return hook_tests_range(hook) ? MIN(gap(left, right), left > right ? -left & mask : left + 1)
                                  : gap(left, right);
}

bool hook_tests_range(const struct map_hook *hook)
{
    return hook->kind == HOOK_COMPARE && !(hook->flags & HOOK_SIGNED) &&
           hook->bias >> (8 * hook->width - 1) &&
           (hook->relation == RELATION_LE || hook->relation == RELATION_GT);
}

void observed_add_numbers(struct observed_comparison *observed, const struct map *map,
                          const struct blocker *blocker, const uint64_t numbers[2], uint32_t input)
{
    const struct map_hook *hook = &map->hooks.items[observed->hook];
    uint64_t left = ordered(hook, numbers[0]), right = ordered(hook, numbers[1]);
    uint64_t distance = hook->kind == HOOK_SWITCH ? distance_to_case(map, hook, blocker->way, left)
                                                  : distance_to_turn(hook, left, right);

    if (hook->kind == HOOK_COMPARE)
        observed->outcomes[holds(hook->relation, left, right)] = true;
    if (is_closer(observed, distance, input))
        memcpy(observed->numbers, numbers, sizeof observed->numbers);
}

void observed_add_bytes(struct observed_comparison *observed, const struct logged_bytes *bytes,
                        uint32_t input)
{
    struct logged_bytes seen = *bytes;
    uint64_t alike = 0;

    for (size_t side = 0; side < 2; side++)
        seen.sizes[side] = (uint8_t)MIN(seen.sizes[side], EDIT_SIZE);
    for (int i = 0; i < MIN(seen.sizes[0], seen.sizes[1]); i++)
        alike += seen.bytes[0][i] == seen.bytes[1][i];
    observed->outcomes[alike == seen.sizes[0] && alike == seen.sizes[1]] = true;
    /* The most bytes alike, and then the least difference in length. */
    if (is_closer(observed, (EDIT_SIZE - alike) << 8 | gap(seen.sizes[0], seen.sizes[1]), input))
        observed->bytes = seen;
}
