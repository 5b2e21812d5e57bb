/* Runs that died, broke a limit or went on past a fault. What is known is passed over quickly. */
#include "fuzzer/oracles/oracle.h"

struct crashes {
    fault_array glimpses;
    struct footprint footprint;
    struct table chances; /* by route: how often it was wanted since a replay last gave anything */
};

static void crashes_close(void *self)
{
    struct crashes *crashes = self;

    faults_free(&crashes->glimpses);
    footprint_free(&crashes->footprint);
    table_free(&crashes->chances);
}

static bool is_worth_replaying(struct crashes *crashes, const struct confirmer *confirmer,
                               const struct fault *glimpse)
{
    /* Without a stack, different bugs look alike here. */
    if (glimpse->site != NONE && !routes_want(&confirmer->routes, glimpse, &crashes->footprint))
        return false;

    uint64_t route = route_of(glimpse);
    uint32_t count = table_get(&crashes->chances, route) + 1;

    table_put(&crashes->chances, route, count);
    /* What did not reproduce gets further chances, ever more rarely if time is short. */
    return __builtin_popcount(count) <= 1 || confirmer_has_time(confirmer);
}

static bool has_recurred(const struct confirmer *confirmer, const struct fault *glimpse)
{
    /* What a stray access is called, and where it strikes, depends on what ran before it. */
    return glimpse->is_recovered ? table_get(&confirmer->lines_shown, fault_line(glimpse)) != NONE
                                 : confirmer->has_shown_end;
}

/* Returns 1 if the run's end did not recur, and says nothing against the input. */
static int keep_unreproduced(const fault_array *glimpses, struct confirmer *confirmer,
                             const struct run *run, struct error *error)
{
    int harmless = 0;

    array_each(glimpse, glimpses) {
        if (has_recurred(confirmer, glimpse))
            continue;
        /* A breach of a limit that does not recur came from a busy machine or from earlier runs,
           and such a kill came from outside. */
        if (!glimpse->is_recovered && (run->outcome >= OUTCOME_TIMEOUT || run_was_killed(run)))
            harmless = !confirmer->replayer.run.is_void;
        else if (confirm_unreproduced(confirmer, glimpse, error) < 0)
            return -1;
    }
    return harmless;
}

static int examine(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error)
{
    struct crashes *crashes = self;
    bool is_wanted = false, went_on = run->outcome == OUTCOME_REPORTED;
    uint64_t kept = confirmer->inputs_kept;

    if ((!run_failed(run) && !run->reported) || run->stopped_early)
        return went_on;
    confirmer_glimpse_all(confirmer, run, &crashes->glimpses);
    confirmer_footprint(confirmer, run, &crashes->footprint);
    array_each(glimpse, &crashes->glimpses)
        is_wanted |= is_worth_replaying(crashes, confirmer, glimpse);
    if (!is_wanted)
        return went_on;
    if (confirm_by_replay(confirmer, run->test, error) < 0)
        return -1;
    array_each(glimpse, &crashes->glimpses)
        if (confirmer->inputs_kept != kept)
            table_put(&crashes->chances, route_of(glimpse), 0);

    int harmless = keep_unreproduced(&crashes->glimpses, confirmer, run, error);

    return harmless ? harmless : went_on;
}

const struct oracle oracle_crash = {
    .size = sizeof(struct crashes),
    .close = crashes_close,
    .examine = examine,
};
