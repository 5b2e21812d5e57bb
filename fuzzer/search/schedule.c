#include "fuzzer/search/schedule.h"

#include <stdlib.h>

/* Lotteries take a claim's root, and effort grows as the root of that, so this leaves an eighth. */
#define MINOR_CLAIM (1.0 / 4096)

static void weigh_coverage(struct schedule *schedule)
{
    const struct corpus *corpus = schedule->corpus;

    lottery_open(&schedule->coverage, corpus);
    array_each(feature, &corpus->owned[PLANE_ALL]) {
        uint32_t slot = FEATURE_SLOT(*feature);

        if (slot < COUNTER_LIMIT)
            lottery_claim(&schedule->coverage, corpus_owner(corpus, PLANE_ALL, *feature),
                          slot_rarity(corpus, schedule->tallies, PLANE_ALL, slot));
    }
    for (uint32_t i = 0; i < corpus->entries.count; i++)
        if (corpus->entries.items[i].is_minor)
            schedule->coverage.tickets.items[i] *= MINOR_CLAIM;
    lottery_close(&schedule->coverage, corpus);
}

/* Weighing takes time in proportion to the corpus, so a larger one is weighed less often. */
static void weigh(struct schedule *schedule)
{
    const struct corpus *corpus = schedule->corpus;

    weigh_coverage(schedule);
    if (schedule->states)
        states_weigh(schedule->states, corpus, &schedule->unusual);
    if (schedule->aim)
        aim_weigh(schedule->aim, schedule->tallies);
    schedule->turns_until_redraw =
        2 + (corpus->owned[PLANE_ALL].count + corpus->entries.count) / 2048;
}

/* From both ends: the newest lead deeper, and the oldest are the seeds, which differ the most. */
static uint32_t take_fresh(struct schedule *schedule, struct rng *rng)
{
    index_array *fresh = &schedule->fresh;
    uint32_t entry = fresh->items[rng_one_in(rng, 2) ? schedule->fresh_taken++ : --fresh->count];

    return schedule->corpus->entries.items[entry].is_minor ? NONE : entry;
}

uint32_t schedule_next(struct schedule *schedule, struct rng *rng)
{
    uint32_t entry = NONE;

    if (schedule->turns_until_redraw-- == 0)
        weigh(schedule);
    if (schedule->unusual.tickets.count && rng_one_in(rng, 4))
        entry = lottery_draw(&schedule->unusual, rng);
    if (entry == NONE && schedule->aim)
        entry = aim_draw(schedule->aim, rng);
    if (entry == NONE && schedule->fresh.count > schedule->fresh_taken && rng_one_in(rng, 2))
        entry = take_fresh(schedule, rng);
    if (entry == NONE)
        entry = lottery_draw(&schedule->coverage, rng);
    return entry != NONE ? entry : rng_below(rng, schedule->corpus->entries.count);
}

void schedule_soon(struct schedule *schedule, uint32_t entry)
{
    array_push(&schedule->fresh, entry);
}

void schedule_free(struct schedule *schedule)
{
    array_free(&schedule->fresh);
    lottery_free(&schedule->coverage);
    lottery_free(&schedule->unusual);
}
