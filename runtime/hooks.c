#include "runtime/hooks.h"

#include <string.h>

#include "common/formats/map.h"
#include "runtime/channel.h"
#include "runtime/crossings.h"
#include "runtime/probes.h"
#include "runtime/truncation.h"
#include "runtime/x86_peek.h"
#include "runtime/x86_shadow.h"

enum {
    /* A loop must not fill the log. One std::string comparison may serve a whole program, though.
     */
    NUMBERS_PER_HOOK = 48,
    BYTES_PER_HOOK = 250,
    ACCESSES_PER_HOOK = 4,
    FILTER_BITS = 18,
    /* How far past an access the end of its object is looked for, which takes time in each run. */
    NEAR_ROOM = 2048,
    LOGGED_ROOM = 1 << 16,
    /* A few frames. What seems deeper than the second is the stack of another thread. */
    STACK_UNIT = 1024,
    DEEPEST_STACK = 1 << 24,
};

/* Both are lossy: a collision costs one line of the log. */
static struct {
    uint8_t logged[1 << 16];                 /* by hook */
    uint8_t repeats[(1 << FILTER_BITS) / 8]; /* by hook and operands */
} filter;
static bool filter_used;
static uintptr_t stack_top;

void hooks_begin_run(void)
{
    channel.results->log.number_count = channel.results->log.bytes_count = 0;
    if (filter_used)
        memset(&filter, 0, sizeof filter);
    filter_used = false;
    stack_top = (uintptr_t)__builtin_frame_address(0);
    probes_begin_request();
}

HOOK_CODE static bool worth_logging(uint32_t hook, uint8_t limit, uint64_t first, uint64_t second)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint8_t *logged = &filter.logged[hook % sizeof filter.logged];
    uint64_t bit = (((hook * odd + first) * odd + second) * odd) >> (64 - FILTER_BITS);

    if (*logged >= limit || filter.repeats[bit / 8] >> bit % 8 & 1)
        return false;
    filter.repeats[bit / 8] |= (uint8_t)(1 << bit % 8);
    filter_used = true;
    ++*logged;
    return true;
}

HOOK_CODE static void log_numbers(const struct arm *arm, uint64_t first, uint64_t second)
{
    struct hook_log *log = &channel.results->log;
    uint32_t at = log->number_count;

    if (at >= NUMBER_LOG_LIMIT || !worth_logging(arm->id, NUMBERS_PER_HOOK, first, second))
        return;
    log->numbers[at].hook = arm->id;
    log->numbers[at].values[0] = first;
    log->numbers[at].values[1] = second;
    log->number_count = at + 1;
}

/* How to read one operand of a function that compares bytes. */
struct operand {
    uint64_t address, size;
    bool terminated;
    bool certain; /* the program is about to read its first byte */
};

HOOK_CODE static uint8_t copy_operand(uint8_t *to, struct operand operand)
{
    return (uint8_t)x86_peek(to, operand.address, MIN(operand.size, EDIT_SIZE), operand.terminated,
                             operand.certain);
}

HOOK_CODE static struct operand std_string(uint64_t address)
{
    uint64_t data_and_size[2] = {0, 0};

    x86_peek((uint8_t *)data_and_size, address, sizeof data_and_size, false, true);
    return (struct operand){data_and_size[0], data_and_size[1], false, false};
}

HOOK_CODE static struct operand operand_of(uint8_t kind, int side, uint64_t address, uint64_t size)
{
    switch (kind) {
    case HOOK_MEMORY:
        return (struct operand){address, size, false, true};
    case HOOK_PREFIXES:
        return (struct operand){address, size, true, true};
    case HOOK_MEMORY_SEARCH:
        return (struct operand){address, side ? size : 0, false, false};
    case HOOK_STD_STRINGS:
        return std_string(address);
    case HOOK_STD_STRING:
        return side ? (struct operand){address, EDIT_SIZE, true, false} : std_string(address);
    default:
        return (struct operand){address, EDIT_SIZE, true, kind != HOOK_MAYBE_STRINGS};
    }
}

HOOK_CODE static uint64_t digest(const uint8_t *bytes, uint8_t size)
{
    uint64_t hash = size;

    for (uint8_t i = 0; i < size; i++)
        hash = hash * 1099511628211U + bytes[i];
    return hash;
}

HOOK_CODE static void log_bytes(const struct arm *arm, uint64_t first, uint64_t second,
                                uint64_t size)
{
    struct hook_log *log = &channel.results->log;
    uint32_t at = log->bytes_count;

    if (at >= BYTES_LOG_LIMIT || filter.logged[arm->id % sizeof filter.logged] >= BYTES_PER_HOOK)
        return;

    struct logged_bytes *entry = &log->bytes[at];
    uint8_t left = copy_operand(entry->bytes[0], operand_of(arm->kind, 0, first, size));
    uint8_t right = copy_operand(entry->bytes[1], operand_of(arm->kind, 1, second, size));

    entry->hook = arm->id;
    entry->sizes[0] = left;
    entry->sizes[1] = right;
    if (worth_logging(arm->id, BYTES_PER_HOOK, digest(entry->bytes[0], left),
                      digest(entry->bytes[1], right)))
        log->bytes_count = at + 1;
}

HOOK_CODE static uint32_t magnitude(uint64_t distance)
{
    if (distance < EXACT_DISTANCES)
        return (uint32_t)distance;

    uint32_t top = 63 - (uint32_t)__builtin_clzll(distance);

    return MIN(EXACT_DISTANCES + 2 * (top - 4) + (uint32_t)(distance >> (top - 1) & 1),
               DISTANCE_SLOTS / 2 - 1);
}

HOOK_CODE static void mark_distance(const struct arm *arm, uint64_t first, uint64_t second)
{
    /* Flipping the sign bit orders signed values as unsigned ones. */
    uint64_t sign = arm->flags & HOOK_SIGNED ? UINT64_C(1) << (8 * arm->width - 1) : 0;

    first ^= sign;
    second ^= sign;
    channel.results
        ->slots[arm->id + (first < second ? DISTANCE_SLOTS / 2 + magnitude(second - first)
                                          : magnitude(first - second))] = 1;
}

HOOK_CODE static void mark_stack_depth(void)
{
    uintptr_t depth = stack_top - (uintptr_t)__builtin_frame_address(0);

    if (depth < DEEPEST_STACK)
        channel.results->slots[STACK_SLOTS.first + magnitude(depth / STACK_UNIT)] = 1;
}

/* How far an access reaches, and how much further it could. Both count elements. */
struct reach {
    uint64_t extent, room;
};

/* Without a bound, or with one more than `limit` bytes away, the room is UINT64_MAX. */
HOOK_CODE static struct reach reach_of(const struct arm *arm, uint64_t first, uint64_t second,
                                       uint64_t limit)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * arm->width);

    if (arm->kind == HOOK_INDEX) {
        first &= mask;
        return (struct reach){first,
                              first < arm->constant ? arm->constant - 1 - first : UINT64_MAX};
    }

    uint64_t offset = arm->flags & HOOK_CONSTANT ? 0 : second & mask;
    uint64_t room = x86_shadow_room(first + offset + arm->constant, limit);
    uint64_t element = MAX(arm->constant, 1U);

    return (struct reach){offset / element, room < limit ? room / element : UINT64_MAX};
}

HOOK_CODE static void mark_reach(const struct arm *arm, uint64_t first, uint64_t second)
{
    struct reach reach = reach_of(arm, first, second, NEAR_ROOM);
    uint8_t *slots = channel.results->slots + arm->id;

    slots[magnitude(reach.room)] = 1;
    slots[DISTANCE_SLOTS / 2 + magnitude(reach.extent)] = 1;
}

/* As a comparison of the extent with the least one that would overflow: the check that may lack. */
HOOK_CODE static void log_reach(const struct arm *arm, uint64_t first, uint64_t second)
{
    uint8_t *logged = &filter.logged[arm->id % sizeof filter.logged];

    if (arm->flags & HOOK_CONSTANT || *logged >= ACCESSES_PER_HOOK)
        return;

    struct reach reach = reach_of(arm, first, second, LOGGED_ROOM);
    uint8_t before = *logged;

    /* A size to allocate has no bound, but what follows may overflow the smallest block. */
    if (arm->kind == HOOK_INDEX && !arm->constant)
        log_numbers(arm, reach.extent, 1);
    else if (reach.room != UINT64_MAX)
        log_numbers(arm, reach.extent, reach.extent + reach.room + 1);
    /* Even an access that is not logged has cost a search. */
    *logged = before + 1;
    filter_used = true;
}

HOOK_CODE void hook_fire(const struct arm *arm, uint64_t first, uint64_t second, uint64_t third)
{
    if (arm->action == ARM_PROBE) {
        probe_fire(arm, first, second, third);
        return;
    }
    if (arm->action == ARM_CROSSING) {
        crossing_fire(arm->id, first, second);
        return;
    }
    if (arm->action == ARM_ERROR) {
        truncation_enter(arm->id);
        return;
    }
    if (arm->action == ARM_DISTANCE)
        mark_stack_depth();
    if (arm->kind >= HOOK_ACCESS) {
        (arm->action == ARM_DISTANCE ? mark_reach : log_reach)(arm, first, second);
        return;
    }
    if (arm->kind >= HOOK_MEMORY && arm->kind != HOOK_REALS) {
        log_bytes(arm, first, second, third);
        return;
    }

    /* The rest of a register that holds a narrow value is arbitrary. */
    uint64_t mask = UINT64_MAX >> (64 - 8 * arm->width);

    first &= mask;
    second = (arm->kind == HOOK_COMPARE || arm->kind == HOOK_REALS) && !(arm->flags & HOOK_CONSTANT)
                 ? second & mask
                 : arm->constant;
    if (arm->action == ARM_DISTANCE)
        mark_distance(arm, first, second);
    else
        log_numbers(arm, first, second);
}
