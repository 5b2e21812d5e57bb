#include "runtime/feedback.h"

#include <string.h>

#include "runtime/channel.h"
#include "runtime/modules.h"
#include "runtime/sweep.h"

enum {
    /* The schedule needs only to know roughly how common each slot is. */
    RUNS_PER_SAMPLE = 64,
    /* More watched counters than this are added up on a sample of runs. */
    WATCHED_PER_RUN = 256,
};

static sweep_function *sweep;
static uint32_t runs;

void feedback_init(void)
{
    sweep = sweep_best();
}

void feedback_clear(void)
{
    const struct setup *setup = &channel.requests->setup;

    for (const struct range *span = setup->spans; span < setup->spans + setup->span_count; span++)
        memset(module_slot_address(span->first), 0, span->count);
}

/* Counts wrap, as they would if the instrumentation added the weights itself. */
static void apply_weights(const struct requests *requests)
{
    static uint8_t hits[LIST_LIMIT];
    const struct list *watched = &requests->watched;

    for (uint32_t i = 0; i < watched->count; i++)
        hits[i] = *module_slot_address(watched->items[i]);
    for (uint32_t i = 0; i < requests->setup.module_count && requests->other_weight != 1; i++) {
        struct range slots = requests->setup.modules[i].slots;
        uint8_t *counters = module_slot_address(slots.first), weight = requests->other_weight;

#pragma omp simd
        for (size_t at = 0; at < slots.count; at++)
            counters[at] = (uint8_t)(counters[at] * weight);
    }
    for (uint32_t i = 0; i < watched->count; i++)
        *module_slot_address(watched->items[i]) = (uint8_t)(hits[i] * requests->watched_weight);
}

void feedback_count_watched(void)
{
    const struct requests *requests = channel.requests;
    uint32_t stride = 1 + requests->watched.count / WATCHED_PER_RUN;
    uint64_t hits = 0;

    runs++;
    if (!requests->watched.count)
        return;
    if (runs % stride == 0)
        for (uint32_t i = 0; i < requests->watched.count; i++)
            hits += *module_slot_address(requests->watched.items[i]);
    channel.results->watched_hits += hits * stride;
    if (requests->watched_weight)
        apply_weights(requests);
}

bool feedback_passes_filter(void)
{
    const struct list *filter = &channel.requests->target_filter;

    for (uint32_t i = 0; i < filter->count; i++)
        if (*module_slot_address(filter->items[i]))
            return true;
    return false;
}

bool feedback_has_keeps(void)
{
    const struct list *keeps = &channel.requests->keeps;

    for (uint32_t i = 0; i < keeps->count; i++) {
        uint8_t count = *module_slot_address(FEATURE_SLOT(keeps->items[i]));

        if (!count || 1U << bucket_of(count) != FEATURE_BIT(keeps->items[i]))
            return false;
    }
    return keeps->count != 0;
}

static void count_frequencies(const uint8_t *slots, uint32_t *frequencies, size_t size)
{
    for (size_t at = 0; at < size; at += 16) {
        uint64_t words[2];

        memcpy(words, slots + at, sizeof words);
        if (!(words[0] | words[1]))
            continue;
#pragma omp simd
        for (size_t i = at; i < at + 16; i++)
            frequencies[i] += slots[i] != 0;
    }
}

bool feedback_sweep(enum seen_map seen_map)
{
    const struct setup *setup = &channel.requests->setup;
    bool found = false;

    for (const struct range *span = setup->spans; span < setup->spans + setup->span_count; span++) {
        uint8_t *slots = module_slot_address(span->first);

        if (runs % RUNS_PER_SAMPLE == 0)
            count_frequencies(slots, channel.results->frequencies + span->first, span->count);
        found |= sweep(slots, channel.pool->seen[seen_map] + span->first, span->count);
    }
    return found;
}
