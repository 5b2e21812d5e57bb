#include "runtime/fill.h"

#include <malloc.h>

#include "runtime/callers.h"

#define FNV_PRIME UINT64_C(1099511628211)
/* Only this much of a block is filled, since a program may reserve far more than it touches. */
#define LONGEST_FILL ((size_t)1 << 20)

HOOK_CODE static uint64_t next_block(bool *is_origin)
{
    const struct fill *fill = &channel.requests->checks.fill;
    uint32_t block = ++channel.results->checks.block_count;

    *is_origin = block == fill->origin;
    return block >= fill->first && block <= fill->last ? fill->word : 0;
}

/* The volatile accesses keep the loops from becoming calls. */
HOOK_CODE void fill_memory(uintptr_t start, size_t size, uint64_t word)
{
    uintptr_t end = start + MIN(size, LONGEST_FILL);

    for (uintptr_t at = start; at < end; at++) {
        for (; at % sizeof word == 0 && end - at > sizeof word; at += sizeof word)
            *(volatile uint64_t *)at = word;
        *(volatile uint8_t *)at = (uint8_t)(word >> 8 * (at % sizeof word));
    }
}

void *fill_allocation(void *memory, size_t kept)
{
    size_t size = memory ? malloc_usable_size(memory) : 0;
    bool is_origin;

    if (size <= kept)
        return memory;
    fill_memory((uintptr_t)memory + kept, size - kept, next_block(&is_origin));
    if (is_origin)
        callers_record(&channel.results->checks.origin);
    return memory;
}

HOOK_CODE uint64_t fill_local(const char *description)
{
    volatile char *copy = channel.results->checks.origin_local;
    bool is_origin;
    uint64_t word = next_block(&is_origin);

    for (size_t i = 0; is_origin && i < LOCAL_TEXT_SIZE; i++)
        if (!(copy[i] = description[i]))
            break;
    return word;
}

HOOK_CODE bool fill_trace(uint32_t event)
{
    struct check_results *results = &channel.results->checks;
    uint32_t index = results->event_count;

    results->event_digest = (results->event_digest ^ event) * FNV_PRIME;
    if (index >= EVENT_LIMIT)
        return false;
    results->events[index] = event;
    results->event_count = index + 1;
    return index + 1 == channel.requests->checks.fill.last_event;
}

void fill_trace_output(const void *data, size_t size)
{
    uint64_t hash = size;

    if (!fill_is_on())
        return;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * FNV_PRIME;
    if (fill_trace(OUTPUT_EVENT | (uint32_t)(hash ^ hash >> 32)))
        fill_end_run();
}

/* A hook comes here with the stack as the program had it. */
__attribute__((force_align_arg_pointer)) void fill_end_run(void)
{
    callers_record(&channel.results->checks.last_event);
    _exit(0);
}
