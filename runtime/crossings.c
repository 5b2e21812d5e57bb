#include "runtime/crossings.h"

#include <string.h>

#include "runtime/channel.h"
#include "runtime/x86_readable.h"

enum {
    /* Of one crossing. No limit depends on an address, so both programs stop at the same place. */
    ITEM_LIMIT = 2048,
    DEPTH_LIMIT = 128,
    VISITED_CELLS = 2 * ITEM_LIMIT,
    /* The program's output comes last, and must still fit. */
    ROOM_FOR_VALUES = VALUE_LOG_LIMIT - 3 * LOGGED_VALUE_LIMIT,
};

static struct {
    bool is_busy; /* another thread's values are dropped */
    uint32_t items, crossing;
    struct page_cache pages;
    struct {
        uint64_t address;
        uint32_t parts, crossing;
    } visited[VISITED_CELLS];
} walk;

/* Where a walk is. */
struct position {
    uint64_t item;
    uint32_t depth;
    uint32_t pointers_left;
    bool in_union;
};

void crossings_begin_run(void)
{
    channel.results->recording.log_size = 0;
    memset(&walk.pages, 0, sizeof walk.pages);
    walk.is_busy = false;
}

/* The volatile accesses keep the loop from becoming a call of memcpy(). */
HOOK_CODE static void copy(void *to, uint64_t address, size_t size)
{
    for (size_t i = 0; i < size; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): any bytes may be copied. */
        ((volatile uint8_t *)to)[i] = ((const volatile uint8_t *)address)[i];
}

HOOK_CODE static bool load(uint64_t address, size_t size, uint64_t *word)
{
    *word = 0;
    if (size > sizeof *word || x86_readable(&walk.pages, address, size, false) < size)
        return false;
    copy(word, address, size);
    return true;
}

HOOK_CODE static void append(const struct shape *shape, enum logged_type type, uint64_t address,
                             size_t size)
{
    struct recording_results *results = &channel.results->recording;
    struct logged_value value = {shape->label, type, (uint32_t)size};
    size_t at = results->log_size;

    if (at + sizeof value + size > ROOM_FOR_VALUES)
        return;
    copy(results->log + at, (uintptr_t)&value, sizeof value);
    copy(results->log + at + sizeof value, address, size);
    results->log_size = (uint32_t)(at + sizeof value + size);
}

HOOK_CODE static bool holds_address(uint64_t address)
{
    uint64_t word;

    return load(address & ~UINT64_C(7), sizeof word, &word) && LOOKS_LIKE_ADDRESS(word);
}

HOOK_CODE static void log_number(const struct shape *shape, struct position at)
{
    uint64_t address = at.item + shape->offset, word;
    enum logged_type type = shape->kind == SHAPE_UNSIGNED ? LOGGED_UNSIGNED : LOGGED_SIGNED;

    if (!shape->size || !load(address, shape->size, &word))
        return;

    uint64_t sign = shape->kind == SHAPE_SIGNED ? UINT64_C(1) << (8 * shape->size - 1) : 0;

    if (shape->kind == SHAPE_FLOAT)
        type = shape->size == sizeof word ? LOGGED_DOUBLE : LOGGED_FLOAT;
    if (LOOKS_LIKE_ADDRESS(word) || (at.in_union && holds_address(address))) {
        append(shape, LOGGED_POINTER, 0, 0);
        return;
    }
    word = (word ^ sign) - sign;
    append(shape, type, (uintptr_t)&word, sizeof word);
}

HOOK_CODE static void log_bytes(const struct shape *shape, struct position at, uint64_t address,
                                uint64_t limit, bool terminated)
{
    size_t size = x86_readable(&walk.pages, address, MIN(limit, LOGGED_VALUE_LIMIT), terminated);

    if (at.in_union && holds_address(address)) {
        append(shape, LOGGED_POINTER, 0, 0);
        return;
    }
    /* Only a span says how much of a buffer is meant. The rest of any other is spare room. */
    while (shape->kind != SHAPE_SPAN && size && !((const volatile uint8_t *)address)[size - 1])
        size--;
    append(shape, LOGGED_BYTES, address, size);
}

HOOK_CODE static bool is_first_visit(uint64_t address, uint32_t parts)
{
    for (uint64_t cell = address * 0x9e3779b97f4a7c15U >> 40;; cell++) {
        __typeof__(*walk.visited) *known = &walk.visited[cell % VISITED_CELLS];

        if (known->crossing != walk.crossing) {
            known->address = address;
            known->parts = parts;
            known->crossing = walk.crossing;
            return true;
        }
        if (known->address == address && known->parts == parts)
            return false;
    }
}

HOOK_CODE static void log_parts(uint32_t first, struct position at);

/* NOLINTBEGIN(misc-no-recursion): DEPTH_LIMIT bounds it. */

HOOK_CODE static void log_items(const struct shape *shape, struct position at, uint64_t address,
                                uint64_t count)
{
    if (shape->parts == NONE) {
        log_bytes(shape, at, address, count, false);
        return;
    }
    at.depth++;
    for (at.item = address; count && at.depth < DEPTH_LIMIT && walk.items < ITEM_LIMIT &&
                            x86_readable(&walk.pages, at.item, 1, false);
         count--, at.item += shape->size) {
        walk.items++;
        if (is_first_visit(at.item, shape->parts))
            log_parts(shape->parts, at);
    }
}

HOOK_CODE static uint64_t span_length(const struct shape *shape, uint64_t item, uint64_t start)
{
    uint64_t address = item + shape->length, length;

    if ((shape->flags & SHAPE_LENGTH_INDIRECT && !load(address, sizeof address, &address)) ||
        !load(address, shape->width, &length))
        return 0;
    return shape->flags & SHAPE_LENGTH_IS_END ? (length - start) / MAX(shape->size, 1U) : length;
}

HOOK_CODE static uint64_t list_length(uint64_t start)
{
    uint64_t count = 0, item;

    while (count < ITEM_LIMIT && load(start + count * sizeof item, sizeof item, &item) && item)
        count++;
    return count;
}

HOOK_CODE static void log_pointer(const struct shape *shape, struct position at)
{
    uint64_t target, count = 1;

    if (!load(at.item + shape->offset, sizeof target, &target))
        return;
    if (shape->flags & SHAPE_POINTER_INDIRECT) {
        uint64_t holder = target;

        load(holder, sizeof target, &target);
    }
    if (shape->kind == SHAPE_SPAN)
        count = target ? span_length(shape, at.item, target) : 0;
    /* Whether an empty span has memory is its owner's business. */
    if (shape->kind == SHAPE_SPAN && shape->parts == NONE) {
        log_bytes(shape, at, target, count, false);
    } else if (target && (shape->kind == SHAPE_TEXT || shape->kind == SHAPE_BLOCK)) {
        log_bytes(shape, at, target, LOGGED_VALUE_LIMIT,
                  shape->kind == SHAPE_TEXT || !x86_starts_heap_block(&walk.pages, target));
    } else {
        append(shape, target && count ? LOGGED_POINTER : LOGGED_NULL, 0, 0);
        if (target && shape->parts != NONE && at.pointers_left--)
            log_items(shape, at, target, shape->kind == SHAPE_LIST ? list_length(target) : count);
    }
}

HOOK_CODE static void log_optional(const struct shape *shape, struct position at)
{
    uint64_t is_there;

    load(at.item + shape->length, 1, &is_there);
    append(shape, is_there ? LOGGED_POINTER : LOGGED_NULL, 0, 0);
    if (is_there && shape->parts != NONE)
        log_items(shape, at, at.item + shape->offset, 1);
}

HOOK_CODE static void log_parts(uint32_t first, struct position at)
{
    const struct shape *shapes = channel.requests->recording.shapes;

    for (uint32_t index = first; index != NONE; index = shapes[index].next) {
        const struct shape *shape = &shapes[index];
        struct position here = at;

        here.in_union |= shape->flags & SHAPE_IN_UNION;
        if (shape->flags & SHAPE_IGNORED)
            continue;
        if (shape->kind <= SHAPE_FLOAT)
            log_number(shape, here);
        else if (shape->kind == SHAPE_ARRAY)
            log_items(shape, here, at.item + shape->offset, shape->length);
        else if (shape->kind == SHAPE_OPTIONAL)
            log_optional(shape, here);
        else
            log_pointer(shape, here);
    }
}

/* NOLINTEND(misc-no-recursion) */

HOOK_CODE void crossing_fire(uint32_t root, uint64_t first, uint64_t second)
{
    const struct recording_requests *requests = &channel.requests->recording;
    const struct shape *shape = &requests->shapes[root];
    const volatile uint64_t operands[] = {first, second};
    struct position start = {(uintptr_t)operands, 0, shape->flags & SHAPE_SHALLOW ? 1 : NONE,
                             false};

    if (!requests->logs_values || __atomic_exchange_n(&walk.is_busy, true, __ATOMIC_ACQUIRE))
        return;
    walk.items = 0;
    walk.crossing++;
    if (shape->kind == SHAPE_CLEAR)
        for (uint32_t i = 0; i < shape->size; i++)
            ((volatile uint8_t *)first)[i] = 0;
    else
        log_parts(root, start);
    __atomic_store_n(&walk.is_busy, false, __ATOMIC_RELEASE);
}
