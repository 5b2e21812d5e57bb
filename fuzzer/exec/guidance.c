#include "fuzzer/exec/guidance.h"

#include "fuzzer/exec/private.h"

struct hints *executor_hints(struct executor *executor)
{
    return &executor->requests->hints;
}

static void fill(struct list *list, const index_array *items)
{
    list->count = MIN(items->count, (uint32_t)LIST_LIMIT);
    for (uint32_t i = 0; i < list->count; i++)
        list->items[i] = items->items[i];
}

void executor_watch(struct executor *executor, const index_array *counters)
{
    fill(&executor->requests->watched, counters);
}

struct indexes executor_watched(const struct executor *executor)
{
    return (struct indexes){executor->requests->watched.items, executor->requests->watched.count};
}

void executor_filter(struct executor *executor, const index_array *counters)
{
    fill(&executor->requests->target_filter, counters);
}

void executor_seek_smaller(struct executor *executor, const index_array *features)
{
    fill(&executor->requests->keeps, features->count > LIST_LIMIT ? &(index_array){0} : features);
}

void executor_weigh(struct executor *executor, uint8_t watched, uint8_t other)
{
    executor->requests->watched_weight = watched;
    executor->requests->other_weight = other;
}

void executor_truncate(struct executor *executor)
{
    executor->requests->truncates = true;
}

bool executor_spare(struct executor *executor, uint32_t slot)
{
    bool was_spared = executor->requests->spared[slot];

    executor->requests->spared[slot] = true;
    return !was_spared;
}
