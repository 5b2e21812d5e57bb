#include "fuzzer/search/schedule.h"

#include <stdlib.h>

/* Lotteries take a claim's root, and effort grows as the root of that, so this leaves an eighth. */
#define MINOR_CLAIM (1.0 / 4096)

void schedule_for_traps(struct schedule *schedule)
{
    schedule->tallies = schedule->estimates = memory_zeroed(SLOT_LIMIT, sizeof(uint32_t));
}

void schedule_note_turn(struct schedule *schedule, const struct trace *trace)
{
    if (!schedule->estimates)
        return;
    array_each(feature, &trace->features)
        schedule->estimates[FEATURE_SLOT(*feature)]++;
}

static double favour(const struct schedule *schedule, const struct entry *entry)
{
    double reach = 1.0 + entry->feature_count;

    /* Under traps, effort is in proportion to reach. */
    if (schedule->estimates)
        return reach * reach * reach * reach;
    return entry->is_minor ? MINOR_CLAIM : 1;
}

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
        schedule->coverage.tickets.items[i] *= favour(schedule, &corpus->entries.items[i]);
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

    if (fresh->count == schedule->fresh_taken || !rng_one_in(rng, 2))
        return NONE;
    return fresh->items[rng_one_in(rng, 2) ? schedule->fresh_taken++ : --fresh->count];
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
    if (entry == NONE)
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
    free(schedule->estimates);
    array_free(&schedule->fresh);
    lottery_free(&schedule->coverage);
    lottery_free(&schedule->unusual);
}
