#include "fuzzer/triage/identity.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "graph/recursion.h"

enum {
    HELPER_BLOCKS = 8,
    FUNCTIONS_COUNTED = 3,
    LARGEST_SOURCE = 1 << 26,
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

char *name_without_templates(const char *name)
{
    struct buffer plain = {0};
    unsigned depth = 0;

    for (const char *at = name; *at; at++) {
        bool opens = *at == '<' && at > name && (isalnum((uint8_t)at[-1]) || at[-1] == '_') &&
                     !text_ends_with(buffer_text(&plain), "operator");

        if (opens || (depth && *at == '<'))
            depth++;
        else if (depth)
            depth -= *at == '>';
        else
            buffer_append_byte(&plain, (uint8_t)*at);
    }

    return plain.data ? (char *)plain.data : string_copy("");
}

static uint64_t hash_code(struct bytes line)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < line.size; i++)
        if (!isspace(line.data[i]))
            hash = hash_combine(hash, line.data[i]);
    return hash;
}

/* The line's text, and how often the function has had that before. Without the source, its distance
   from the function's start. */
static uint64_t hash_line(const char *path, uint32_t first, uint32_t number)
{
    struct buffer source = {0};
    struct table counts = {0};
    uint64_t hash = number - first;
    struct bytes rest, line;

    if (file_read(path, LARGEST_SOURCE, &source, &(struct error){0}) < 0)
        buffer_clear(&source);
    rest = buffer_bytes(&source);
    for (uint32_t at = 1; at <= number && text_next_line(&rest, &line); at++) {
        uint64_t code = at >= MIN(first, number) ? hash_code(line) : 0;
        uint32_t count = table_get(&counts, code) + 1;

        table_put(&counts, code, count);
        if (at == number)
            hash = hash_combine(code, count);
    }
    table_free(&counts);
    buffer_free(&source);
    return hash;
}

static uint32_t line_key(struct identifier *identifier, const struct frame *frame)
{
    uint64_t place = (uint64_t)frame->own << 32 | frame->line;
    uint32_t first = identifier->program->map.functions.items[frame->own].first_line;

    if (table_get(&identifier->lines, place) == NONE)
        table_put(&identifier->lines, place,
                  frame->line ? (uint32_t)(hash_line(frame->file, first, frame->line) % NONE) : 0);
    return table_get(&identifier->lines, place);
}

static void fold_name(struct fault *fault, const char *name)
{
    char *plain = name_without_templates(name);

    fault->bug = hash_combine(fault->bug, hash_text(plain));
    fault->former_bug = hash_combine(fault->former_bug, hash_text(name));
    free(plain);
}

static const char *name_of(const struct map *map, uint32_t function)
{
    return map_text(map, map->functions.items[function].name);
}

/* Arithmetic that UBSan finds fault with is wrong on its own line, whoever called it. */
static bool is_undefined(const char *kind)
{
    return strstr(kind, "integer-") || strstr(kind, "-shift-") || strstr(kind, "misaligned-") ||
           strstr(kind, "float-");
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

static void fold_top_frames(struct identifier *identifier, struct fault *fault)
{
    const struct map *map = &identifier->program->map;
    bool by_line = !is_bad_access(fault->kind);
    uint32_t counted = 0, previous = NONE;

    for (uint32_t i = fault->site; i < fault->stack.count && counted < FUNCTIONS_COUNTED; i++) {
        const struct frame *frame = &fault->stack.items[i];

        if (frame->own == NONE || frame->own == previous)
            continue;

        uint32_t leader = leader_of(identifier, frame->own);

        if (leader != NONE && counted) {
            fold_name(fault, name_of(map, leader));
            break;
        }
        fold_name(fault, name_of(map, frame->own));
        fault->bug = hash_combine(fault->bug, by_line ? line_key(identifier, frame) : 0);
        fault->former_bug = hash_combine(fault->former_bug, by_line ? frame->line : 0);
        if (leader != NONE || !is_helper(map, frame->own) || is_undefined(fault->kind))
            break;
        previous = frame->own;
        counted++;
    }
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

static void fold_place(struct identifier *identifier, struct fault *fault)
{
    const struct map *map = &identifier->program->map;
    bool overflow = strcmp(fault->kind, "stack-overflow") == 0;

    fault->culprit = fault->stack.items[fault->site].function;
    if (!overflow && fault->outcome != OUTCOME_TIMEOUT && fault->outcome != OUTCOME_MEMORY) {
        fold_top_frames(identifier, fault);
        return;
    }
    if (overflow)
        fault->site = recurring_frame(fault);

    uint32_t function = fault->stack.items[fault->site].own;
    uint32_t leader = leader_of(identifier, function);

    fault->culprit = name_of(map, leader != NONE ? leader : function);
    fold_name(fault, fault->culprit);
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
        fault->bug = fault->former_bug = fault->variant = hash;
        return;
    }
    fault->bug = fault->former_bug = hash;
    fold_place(identifier, fault);
    fault->variant = fault->bug;
    if (is_bad_access(fault->kind))
        fault->variant = hash_combine(fault->bug, stack->items[fault->site].line);
}

void identifier_free(struct identifier *identifier)
{
    table_free(&identifier->leaders);
    table_free(&identifier->lines);
}
