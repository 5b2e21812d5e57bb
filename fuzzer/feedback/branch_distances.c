#include "fuzzer/feedback/branch_distances.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/tuning.h"

enum {
    SIDE_SLOTS = DISTANCE_SLOTS / 2,
    /* The value slots before this are those of room.c. */
    FIRST_SLOT = VALUE_SLOT_FIRST + (1 + WATCHED_ACCESSES) * DISTANCE_SLOTS,
};

static uint32_t first_slot(uint32_t index)
{
    return FIRST_SLOT + index * DISTANCE_SLOTS;
}

void branch_distances_add(struct branch_distances *set, uint32_t hook)
{
    if (first_slot(set->all.count) == SLOT_LIMIT || table_get(&set->by_hook, hook) != NONE)
        return;
    table_put(&set->by_hook, hook, set->all.count);
    array_push(&set->all, {hook, false});
    set->changed = true;
}

uint32_t branch_distances_slot(const struct branch_distances *set, uint32_t hook)
{
    uint32_t index = table_get(&set->by_hook, hook);

    return index == NONE || set->all.items[index].retired ? NONE : first_slot(index);
}

/* From the least distance seen on a side to the greatest. */
static struct range extent(const uint8_t *seen, uint32_t side)
{
    uint32_t low = side, high = side + SIDE_SLOTS;

    while (low < high && !seen[low])
        low++;
    while (low < high && !seen[high - 1])
        high--;
    return (struct range){low, high - low};
}

bool distances_count_a_loop(const uint32_t *frequencies)
{
    uint64_t sum = 0, most = 0;

    for (uint32_t i = 0; i < DISTANCE_SLOTS; i++) {
        sum += frequencies[i];
        most = MAX(most, frequencies[i]);
    }
    return most >= LEAST_FREQUENCY && sum > DISTANCES_PER_RUN * most;
}

static void fill_between(uint8_t *seen, uint32_t side)
{
    range_each(slot, extent(seen, side))
        if (slot - side >= EXACT_DISTANCES)
            seen[slot] = UINT8_MAX;
}

void branch_distances_review(struct branch_distances *set, struct pool *pool,
                             const uint32_t *frequencies)
{
    for (uint32_t i = 0; i < set->all.count; i++) {
        if (!set->all.items[i].retired && distances_count_a_loop(frequencies + first_slot(i)))
            set->changed = set->all.items[i].retired = true;
        for (size_t seen_map = 0; seen_map < SEEN_MAPS; seen_map++) {
            fill_between(pool->seen[seen_map], first_slot(i));
            fill_between(pool->seen[seen_map], first_slot(i) + SIDE_SLOTS);
        }
    }
}

void branch_distances_claim_closest(const struct branch_distances *set, uint32_t hook,
                                    const struct corpus *corpus, struct sampler *sampler,
                                    double amount)
{
    uint32_t first = branch_distances_slot(set, hook);

    for (uint32_t side = 0; first != NONE && side < 2; side++) {
        struct range seen = extent(corpus->pool->seen[SEEN_ALL], first + side * SIDE_SLOTS);

        if (seen.count)
            sampler_add(sampler, corpus_top_rated(corpus, SEEN_ALL, FEATURE(seen.first, 0)),
                        amount);
    }
}

static bool has_few_distances(const uint8_t *seen, uint32_t first)
{
    uint32_t count = 0;

    for (uint32_t slot = first; slot < first + DISTANCE_SLOTS; slot++)
        count += seen[slot] != 0;
    return count <= FEW_DISTANCES;
}

bool branch_distances_is_notable(const struct branch_distances *set, const uint8_t *seen,
                                 uint32_t slot)
{
    uint32_t index = (slot - FIRST_SLOT) / DISTANCE_SLOTS;

    if (index >= set->all.count || set->all.items[index].retired)
        return false;

    struct range all = extent(seen, slot - slot % SIDE_SLOTS);

    return slot % SIDE_SLOTS < 2 || slot == all.first || slot == all.first + all.count - 1 ||
           has_few_distances(seen, first_slot(index));
}

void branch_distances_free(struct branch_distances *set)
{
    array_free(&set->all);
    table_free(&set->by_hook);
}
