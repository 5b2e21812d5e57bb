/* Runs that died or broke a limit. What is known is passed over quickly. */
#include "fuzzer/oracles/oracle.h"

#define SETTLED (NONE - 1)

struct crashes {
    struct fault glimpse;
    struct table counts; /* by the glimpse's variant: how many, or SETTLED */
};

static void crashes_close(void *self)
{
    struct crashes *crashes = self;

    fault_free(&crashes->glimpse);
    table_free(&crashes->counts);
}

static int examine(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error)
{
    struct crashes *crashes = self;
    struct fault *glimpse = &crashes->glimpse;

    if (!run_failed(run) || run->stopped_early)
        return 0;
    confirmer_glimpse(confirmer, run, glimpse);

    uint32_t seen = table_get(&crashes->counts, glimpse->variant);
    uint32_t count = seen == NONE ? 1 : seen + 1;

    if (seen == SETTLED)
        return 0;
    table_put(&crashes->counts, glimpse->variant, count);
    /* What did not reproduce gets further chances, ever more rarely if time is short. */
    if (__builtin_popcount(count) != 1 && !confirmer_has_time(confirmer))
        return 0;

    int failed = confirm_by_replay(confirmer, run->test, error);

    /* Without a stack, different bugs look alike here. */
    if (failed > 0 && glimpse->site != NONE)
        table_put(&crashes->counts, glimpse->variant, SETTLED);
    if (failed)
        return MIN(failed, 0);
    /* A breach of a limit that does not recur came from a busy machine or from earlier runs, and
       such a kill came from outside. */
    if (run->outcome >= OUTCOME_TIMEOUT || run_was_killed(run))
        return !confirmer->replayer.run.is_void;
    return confirm_unreproduced(confirmer, glimpse, error);
}

const struct oracle oracle_crash = {
    .size = sizeof(struct crashes),
    .close = crashes_close,
    .examine = examine,
};
