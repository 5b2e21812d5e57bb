#include "fuzzer/oracles/allowance.h"

static const double weights[COSTLY_CHECKS] = {COSTLY_CHECK_WEIGHTS};

static uint32_t index_of(enum costly_check check)
{
    return (uint32_t)__builtin_ctz(check);
}

static double total_allowed(const struct search *search)
{
    bool waits = search_has_yet_to_reach(search);
    double share = waits ? COSTLY_CHECKS_EARLY_SHARE : COSTLY_CHECKS_SHARE;
    double time = share * (double)(clock_now() - search->started);

    if (search_counts_runs(search))
        return FIRST_CHECKS_RUNS + share * (double)search_runs(search);
    /* Starting their processes is costly for a large program, and has to be earned first. */
    return waits ? time - (double)FIRST_CHECKS_TIME : MAX(time, (double)FIRST_CHECKS_TIME);
}

static double quota(const struct allowance *allowance, const struct search *search, uint32_t own)
{
    double left = total_allowed(search), weight = 0;

    for (uint32_t i = 0; i < COSTLY_CHECKS; i++) {
        if (i != own && allowance->accounts[i].is_idle)
            left -= (double)allowance->accounts[i].spent;
        else if (search->options->checks & 1U << i)
            weight += weights[i];
    }
    return left * weights[own] / weight;
}

/* One long step can take a check far past its quota. The others then make do with half of theirs.
 */
static bool has_credit(const struct allowance *allowance, const struct search *search, uint32_t own)
{
    double spent = 0;

    for (uint32_t i = 0; i < COSTLY_CHECKS; i++)
        spent += (double)allowance->accounts[i].spent;
    return (double)allowance->accounts[own].spent <
           quota(allowance, search, own) / (spent < total_allowed(search) ? 1 : 2);
}

static uint64_t overtime(const struct search *search, enum occasion occasion)
{
    uint64_t length = search->options->time_limit;

    if (search_counts_runs(search))
        return OVERTIME_RUNS;
    if (occasion == AT_END_WITH_SUSPECT)
        return LONGEST_OVERTIME;
    return LEAST_OVERTIME +
           (SHORT_CAMPAIGN - MIN(length, SHORT_CAMPAIGN)) / (SHORT_CAMPAIGN / LONGEST_OVERTIME);
}

bool allowance_begin_step(struct allowance *allowance, const struct search *search,
                          enum costly_check check, enum occasion occasion)
{
    struct account *account = &allowance->accounts[index_of(check)];

    allowance->step_start = clock_now();
    if (occasion == BETWEEN_TURNS)
        return !search_is_over(search) && has_credit(allowance, search, index_of(check));
    if (!account->has_ended)
        account->spent_by_end = account->spent;
    account->has_ended = true;
    return !search_is_cut_short(search) &&
           account->spent - account->spent_by_end < overtime(search, occasion);
}

void allowance_charge(struct allowance *allowance, const struct search *search,
                      enum costly_check check, uint64_t runs)
{
    struct account *account = &allowance->accounts[index_of(check)];

    account->spent += search_counts_runs(search) ? runs : clock_now() - allowance->step_start;
    account->is_idle = false;
}

void allowance_note_no_work(struct allowance *allowance, enum costly_check check)
{
    allowance->accounts[index_of(check)].is_idle = true;
}
