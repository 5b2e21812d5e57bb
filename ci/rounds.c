#include "ci/rounds.h"

#include <stdlib.h>

#include "ci/reach.h"
#include "ci/sorting.h"
#include "graph/distance.h"
#include "harness/callees.h"

/* A base that is built this soon is worth waiting for, since the aim is better with it. */
#define SHORT_BUILD (2 * SECOND)
/* Less than this goes to starting the program. */
#define LEAST_TIME (200 * MILLISECOND)

/* How a program's share compares with another's. The marks are a guess, so none gets nothing. */
enum weight {
    WEIGHT_UNTOUCHED = 1,
    WEIGHT_THROUGH_POINTERS = 3, /* in a large library, those lead from anywhere to anywhere */
    WEIGHT_CALLABLE = 24,
    WEIGHT_REACHED = 72,
};

/* Nanoseconds and runs. The one that is not limited is 0. */
struct limits {
    double time, runs;
};

static bool can_call_change(const struct trial *trial)
{
    const struct program *program = &trial->head.target->program;
    index_array blocks = {0};
    bool found = false;

    array_each(mark, &trial->marks.list)
        array_push(&blocks, mark->block);

    uint16_t *distances = distances_to(program, (struct indexes){blocks.items, blocks.count});

    array_each(function, &program->map.functions) {
        const char *name = map_text(&program->map, function->name);

        if (strcmp(name, "LLVMFuzzerTestOneInput") == 0 || strcmp(name, "main") == 0)
            found |= distances[function->blocks.first] != UNREACHABLE;
    }
    free(distances);
    array_free(&blocks);
    return found;
}

static bool calls_change_by_name(const struct trial *trial)
{
    const struct program *program = &trial->head.target->program;
    bool *is_called = callees_from_entry(program), found = false;

    array_each(mark, &trial->marks.list)
        found |= is_called[program->map.blocks.items[mark->block].function];
    free(is_called);
    return found;
}

static double weight_of(const struct trial *trial)
{
    if (trial->is_same || trial->cannot_start)
        return 0;
    if (trial->verdict.blocks_reached)
        return WEIGHT_REACHED *
               (1 + (double)trial->verdict.blocks_reached / trial->marks.list.count) / 2;
    if (calls_change_by_name(trial))
        return WEIGHT_CALLABLE;
    return can_call_change(trial) ? WEIGHT_THROUGH_POINTERS : WEIGHT_UNTOUCHED;
}

static bool is_interrupted(const struct trial *trial)
{
    return *trial->options->project.interrupted;
}

static bool is_decided(const trial_array *trials)
{
    array_each(trial, trials)
        if (is_interrupted(*trial) ||
            ((*trial)->has_suspect && (*trial)->options->campaign.stop_on_finding))
            return true;
    return false;
}

static struct limits limits_left(const trial_array *trials, double share)
{
    const struct campaign_options *options = &trials->items[0]->options->campaign;
    struct limits left = {(double)options->time_limit * share, (double)options->run_limit * share};

    array_each(trial, trials) {
        left.time -= (*trial)->verdict.seconds * (double)SECOND;
        left.runs -= (double)(*trial)->verdict.runs;
    }
    return (struct limits){MAX(left.time, 0), MAX(left.runs, 0)};
}

static void announce_aim(const struct trial *trial)
{
    const struct notices *notices = &trial->head.options.target.notices;
    uint32_t marks = trial->marks.list.count;

    if (marks)
        notice(notices, "fuzzing %s, aimed at %u changed block%s", trial->program->name, marks,
               marks == 1 ? "" : "s");
    else
        notice(notices, "%s marks no block in %s, so it is fuzzed unaimed", trial->change.name,
               trial->program->name);
}

/* With no time left it still runs the seeds and the saved inputs, once. */
static int fuzz_for(struct trial *trial, struct limits limits, bool skips_overtime,
                    struct error *error)
{
    struct campaign_options options = trial_campaign(trial);

    if (trial->has_run_seeds && options.time_limit && limits.time < (double)LEAST_TIME)
        return 0;
    if (options.time_limit)
        options.time_limit = MAX((uint64_t)limits.time, LEAST_TIME);
    if (options.run_limit != NO_RUN_LIMIT)
        options.run_limit = (uint64_t)limits.runs;
    options.skips_overtime = skips_overtime && options.time_limit;
    announce_aim(trial);
    return trial_fuzz(trial, options, error);
}

/* Gives the programs `part` of what is left of the limits. */
static int run_round(const trial_array *trials, double share, double part, struct error *error)
{
    struct limits left = limits_left(trials, share);
    double total = 0;

    array_each(trial, trials)
        total += weight_of(*trial);
    for (uint32_t i = 0; i < trials->count && !is_decided(trials); i++) {
        struct trial *trial = trials->items[i];
        double weight = weight_of(trial), own = weight == 0 ? 0 : part * weight / total;
        /* Seconds of it for each program in each round would leave no time for the search. */
        bool skips_overtime =
            trials->count > 1 &&
            (part < 1 || (trial->marks.list.count && !trial->verdict.blocks_reached));

        if (trial->awaits_base && project_base_is_done(trial->project))
            break;
        if (own > 0 && fuzz_for(trial, (struct limits){left.time * own, left.runs * own},
                                skips_overtime, error) < 0)
            return -1;
    }
    return 0;
}

static bool base_comes_soon(struct trial *trial)
{
    const struct timespec pause = clock_timespec(10 * MILLISECOND);

    for (uint64_t end = clock_now() + SHORT_BUILD; clock_now() < end && !is_interrupted(trial);
         nanosleep(&pause, NULL))
        if (project_base_is_done(trial->project))
            return true;
    return false;
}

/* At least half of the time is kept for when the base is there, since the comparisons need it. */
static int bring_base(const trial_array *trials, double share, struct error *error)
{
    struct trial *first = trials->items[0];
    bool must_repeat = first->options->campaign.run_limit != NO_RUN_LIMIT;

    if (!first->awaits_base)
        return 0;
    if (!must_repeat && !base_comes_soon(first) && run_round(trials, share, 0.5, error) < 0)
        return -1;
    if (is_interrupted(first) || project_await_base(first->project, error) < 0)
        return -1;
    array_each(trial, trials)
        if (trial_open_base(*trial, error) < 0 ||
            ((*trial)->verdict.findings.count && sorting_finish(*trial, error) < 0))
            return -1;
    return 0;
}

/* For the statuses of its lines. Its effort does not count, since it tests nothing. */
static int replay_only(struct trial *trial, struct error *error)
{
    struct campaign_options options = trial_campaign(trial);
    struct stats stats;

    notice(&options.target.notices, "%s touches no code in %s: both builds are the same",
           trial->change.name, trial->program->name);
    options.change = NULL;
    options.base = NULL;
    options.run_limit = options.checks = 0;
    options.skips_minimizing = true;
    return trial->options->fuzz(options, &stats, error);
}

static int sort_all(const trial_array *trials, struct error *error)
{
    array_each(trial, trials)
        if (is_interrupted(*trial) || sorting_finish(*trial, error) < 0)
            return -1;
    return 0;
}

static bool has_limits_left(const trial_array *trials, double share)
{
    struct limits left = limits_left(trials, share);

    return left.runs >= 1 &&
           (!trials->items[0]->options->campaign.time_limit || left.time > (double)LEAST_TIME);
}

int rounds_run(const trial_array *trials, double share, struct error *error)
{
    bool goes_on;

    if (bring_base(trials, share, error) < 0)
        return -1;
    array_each(trial, trials)
        if ((*trial)->is_same && replay_only(*trial, error) < 0)
            return -1;
    /* A short first round shows which programs get to the change. */
    if (trials->count > 1 && run_round(trials, share, 0.25, error) < 0)
        return -1;
    /* With --stop-on-crash it goes on if the finding that stopped it proves to be an old one. */
    do {
        if (run_round(trials, share, 1, error) < 0)
            return -1;
        goes_on = is_decided(trials);
        if (sort_all(trials, error) < 0)
            return -1;
    } while (goes_on && !is_decided(trials) && has_limits_left(trials, share));
    array_each(trial, trials)
        if (!(*trial)->cannot_start && reach_assess(*trial, error) < 0)
            return -1;
    return 0;
}
