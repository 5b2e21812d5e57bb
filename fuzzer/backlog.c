/*
 * Mutants that were stopped for being far slower than most. Each may be a hang, but finding out
 * takes as long as thousands of runs, so one per place waits here until there is time.
 */
#include "fuzzer/campaign_state.h"

#include <stdlib.h>

enum {
    /* The campaign is this many times as long as its checks of new places, and of the others. */
    FIRST_SHARE = 5,
    LATER_SHARE = 40,
    TIMEOUTS_OF_OVERTIME = 2,
};

void backlog_add(struct backlog *backlog, uint64_t place, const struct run *run)
{
    uint32_t index = table_get(&backlog->by_place, place);

    if (index == NONE) {
        table_put(&backlog->by_place, place, index = backlog->suspects.count);
        array_push(&backlog->suspects, {.place = place});
    }
    buffer_assign(&backlog->suspects.items[index].input, run->input);
    backlog->suspects.items[index].swelled = run->swelled;
    backlog->suspects.items[index].waiting = true;
}

/* One that fills memory is mostly a large allocation, and takes the longest to check. */
static uint32_t rank(const struct suspect *suspect)
{
    return 2 * suspect->checks + suspect->swelled;
}

static struct suspect *least_checked(const struct backlog *backlog)
{
    struct suspect *best = NULL;

    array_each(suspect, &backlog->suspects)
        if (suspect->waiting && (!best || rank(suspect) < rank(best)))
            best = suspect;
    return best;
}

static int check(struct campaign *campaign, struct suspect *suspect, struct error *error)
{
    uint64_t start = clock_now();

    suspect->waiting = false;
    suspect->checks++;

    struct bytes input = buffer_bytes(&suspect->input);
    int status = triage_settle(campaign->triage, input, suspect->place, error);

    /* One that proves harmless may still cover something new. */
    if (status == 0 && clock_now() - start < target_time_limit(campaign->target) / 2)
        status = admit_input(campaign, input, FROM_MUTATION, error);
    campaign->backlog.time_spent += clock_now() - start;
    return MIN(status, 0);
}

int backlog_check_due(struct campaign *campaign, struct error *error)
{
    struct suspect *suspect = least_checked(&campaign->backlog);
    uint64_t needed = campaign->backlog.time_spent + target_time_limit(campaign->target);

    if (!suspect ||
        clock_now() - campaign->started < needed * (rank(suspect) ? LATER_SHARE : FIRST_SHARE))
        return 0;
    return check(campaign, suspect, error);
}

int backlog_check_rest(struct campaign *campaign, struct error *error)
{
    uint64_t end = clock_now() + TIMEOUTS_OF_OVERTIME * target_time_limit(campaign->target);
    struct suspect *suspect;

    while ((suspect = least_checked(&campaign->backlog)) && !suspect->checks &&
           !campaign_is_cut_short(campaign)) {
        if (clock_now() > end) {
            notice(&campaign->options.target.notices,
                   "there was no time to check every slow input for a hang\n"
                   "Fuzz for longer, or lower --timeout.");
            break;
        }
        if (check(campaign, suspect, error) < 0)
            return -1;
    }
    return 0;
}

void backlog_free(struct backlog *backlog)
{
    array_each(suspect, &backlog->suspects)
        buffer_free(&suspect->input);
    array_free(&backlog->suspects);
    table_free(&backlog->by_place);
}
