#include "fuzzer/search/gauges.h"

#include <stdlib.h>
#include <string.h>

enum {
    SIDE_SLOTS = CLOSENESS_SLOTS / 2,
    /* A gauge that shows more distances than this in a typical run tells little, at a high price.
     */
    DISTANCES_PER_RUN = 5,
    LEAST_TALLY = 8,
};

static uint32_t first_slot(uint32_t gauge)
{
    return VALUE_SLOT_FIRST + gauge * CLOSENESS_SLOTS;
}

void gauges_add(struct gauges *gauges, uint32_t hook)
{
    if (gauges->all.count == VALUE_SLOT_LIMIT / CLOSENESS_SLOTS ||
        table_get(&gauges->by_hook, hook) != NONE)
        return;
    table_put(&gauges->by_hook, hook, gauges->all.count);
    array_push(&gauges->all, {hook, false});
    gauges->changed = true;
}

uint32_t gauges_slot(const struct gauges *gauges, uint32_t hook)
{
    uint32_t gauge = table_get(&gauges->by_hook, hook);

    return gauge == NONE || gauges->all.items[gauge].retired ? NONE : first_slot(gauge);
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

static bool counts_a_loop(const uint32_t *tallies)
{
    uint64_t sum = 0, most = 0;

    for (uint32_t i = 0; i < CLOSENESS_SLOTS; i++) {
        sum += tallies[i];
        most = MAX(most, tallies[i]);
    }
    return most >= LEAST_TALLY && sum > DISTANCES_PER_RUN * most;
}

static void fill_between(uint8_t *seen, uint32_t side)
{
    range_each(slot, extent(seen, side))
        if (slot - side >= EXACT_DISTANCES)
            seen[slot] = UINT8_MAX;
}

void gauges_review(struct gauges *gauges, struct pool *pool, const uint32_t *tallies)
{
    for (uint32_t i = 0; i < gauges->all.count; i++) {
        if (!gauges->all.items[i].retired && counts_a_loop(tallies + first_slot(i)))
            gauges->changed = gauges->all.items[i].retired = true;
        for (size_t plane = 0; plane < PLANES; plane++) {
            fill_between(pool->seen[plane], first_slot(i));
            fill_between(pool->seen[plane], first_slot(i) + SIDE_SLOTS);
        }
    }
}

void gauges_claim_closest(const struct gauges *gauges, uint32_t hook, const struct corpus *corpus,
                          struct lottery *lottery, double amount)
{
    uint32_t first = gauges_slot(gauges, hook);

    for (uint32_t side = 0; first != NONE && side < 2; side++) {
        struct range seen = extent(corpus->pool->seen[PLANE_ALL], first + side * SIDE_SLOTS);

        if (seen.count)
            lottery_claim(lottery, corpus_owner(corpus, PLANE_ALL, FEATURE(seen.first, 0)), amount);
    }
}

bool gauges_is_notable(const struct gauges *gauges, const uint8_t *seen, uint32_t slot)
{
    uint32_t gauge = (slot - VALUE_SLOT_FIRST) / CLOSENESS_SLOTS;

    if (gauge >= gauges->all.count || gauges->all.items[gauge].retired)
        return false;

    struct range all = extent(seen, slot - slot % SIDE_SLOTS);

    return slot % SIDE_SLOTS < 2 || slot == all.first || slot == all.first + all.count - 1;
}

void gauges_free(struct gauges *gauges)
{
    array_free(&gauges->all);
    table_free(&gauges->by_hook);
}
