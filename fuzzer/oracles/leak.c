/* Runs that allocate more than they free. Most only fill a cache, so LeakSanitizer is asked. */
#include "fuzzer/oracles/oracle.h"

static bool can_check(const struct confirmer *confirmer)
{
    return target_checks_leaks(confirmer->search->target) && confirmer_has_time(confirmer);
}

static void prepare(void *self, struct confirmer *confirmer, struct request *request)
{
    (void)self;
    request->watch_leaks = can_check(confirmer);
}

static int examine(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error)
{
    (void)self;
    if (!run->unbalanced || !can_check(confirmer))
        return 0;
    return MIN(confirm_by_replay(confirmer, run->test, error), 0);
}

const struct oracle oracle_leak = {
    .prepare = prepare,
    .examine = examine,
};
