#include "fuzzer/feedback/branch_distances.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/tuning.h"

enum {
    SIDE_SLOTS = DISTANCE_SLOTS / 2
};

static uint32_t first_slot(uint32_t branch_distance)
{
    return VALUE_SLOT_FIRST + branch_distance * DISTANCE_SLOTS;
}

void branch_distances_add(struct branch_distances *branch_distances, uint32_t hook)
{
    if (branch_distances->all.count == VALUE_SLOT_LIMIT / DISTANCE_SLOTS ||
        table_get(&branch_distances->by_hook, hook) != NONE)
        return;
    table_put(&branch_distances->by_hook, hook, branch_distances->all.count);
    array_push(&branch_distances->all, {hook, false});
    branch_distances->changed = true;
}

uint32_t branch_distances_slot(const struct branch_distances *branch_distances, uint32_t hook)
{
    uint32_t branch_distance = table_get(&branch_distances->by_hook, hook);

    return branch_distance == NONE || branch_distances->all.items[branch_distance].retired
               ? NONE
               : first_slot(branch_distance);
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

static bool counts_a_loop(const uint32_t *frequencies)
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

void branch_distances_review(struct branch_distances *branch_distances, struct pool *pool,
                             const uint32_t *frequencies)
{
    for (uint32_t i = 0; i < branch_distances->all.count; i++) {
        if (!branch_distances->all.items[i].retired && counts_a_loop(frequencies + first_slot(i)))
            branch_distances->changed = branch_distances->all.items[i].retired = true;
        for (size_t seen_map = 0; seen_map < SEEN_MAPS; seen_map++) {
            fill_between(pool->seen[seen_map], first_slot(i));
            fill_between(pool->seen[seen_map], first_slot(i) + SIDE_SLOTS);
        }
    }
}

void branch_distances_claim_closest(const struct branch_distances *branch_distances, uint32_t hook,
                                    const struct corpus *corpus, struct sampler *sampler,
                                    double amount)
{
    uint32_t first = branch_distances_slot(branch_distances, hook);

    for (uint32_t side = 0; first != NONE && side < 2; side++) {
        struct range seen = extent(corpus->pool->seen[SEEN_ALL], first + side * SIDE_SLOTS);

        if (seen.count)
            sampler_add(sampler, corpus_top_rated(corpus, SEEN_ALL, FEATURE(seen.first, 0)),
                        amount);
    }
}

bool branch_distances_is_notable(const struct branch_distances *branch_distances,
                                 const uint8_t *seen, uint32_t slot)
{
    uint32_t branch_distance = (slot - VALUE_SLOT_FIRST) / DISTANCE_SLOTS;

    if (branch_distance >= branch_distances->all.count ||
        branch_distances->all.items[branch_distance].retired)
        return false;

    struct range all = extent(seen, slot - slot % SIDE_SLOTS);

    return slot % SIDE_SLOTS < 2 || slot == all.first || slot == all.first + all.count - 1;
}

void branch_distances_free(struct branch_distances *branch_distances)
{
    array_free(&branch_distances->all);
    table_free(&branch_distances->by_hook);
}
