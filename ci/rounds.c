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

enum {
    ROUNDS = 4,
    ROUNDS_WITH_WORKERS = 2, /* each of which starts them anew */
    MOST_OPEN = 8,           /* campaigns; each has a dozen processes */
};

/* How a program's share compares with another's. The marks are a guess, so none gets nothing. */
enum weight {
    WEIGHT_UNTOUCHED = 1,
    WEIGHT_THROUGH_POINTERS = 3, /* in a large library, those lead from anywhere to anywhere */
    WEIGHT_OUTDONE = 6, /* it calls the change by name, but another has reached all of that */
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

static double part_reached(const struct trial *trial)
{
    return (double)trial->verdict.blocks_reached / MAX(trial->marks.list.count, 1U);
}

static double weight_of(const trial_array *trials, const struct trial *trial)
{
    uint32_t most = 0;

    if (trial->is_same || trial->cannot_start)
        return 0;
    if (trial->verdict.blocks_reached)
        return WEIGHT_REACHED * (1 + part_reached(trial)) / 2;
    if (!calls_change_by_name(trial))
        return can_call_change(trial) ? WEIGHT_THROUGH_POINTERS : WEIGHT_UNTOUCHED;
    array_each(other, trials)
        most = MAX(most, MIN((*other)->verdict.blocks_reached, trial->marks.list.count));
    return WEIGHT_CALLABLE -
           (double)(WEIGHT_CALLABLE - WEIGHT_OUTDONE) * most / trial->marks.list.count;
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
        notice(notices, "fuzzing %s", trial->program->name);
}

/* With no time left it still runs the seeds and the saved inputs, once. */
static int fuzz_for(struct trial *trial, struct limits limits, bool is_last, struct error *error)
{
    const struct campaign_options *options = &trial->options->campaign;
    bool counts_runs = options->run_limit != NO_RUN_LIMIT;

    if (trial->has_run_seeds && ((options->time_limit && limits.time < (double)LEAST_TIME) ||
                                 (counts_runs && limits.runs < 1)))
        return 0;
    announce_aim(trial);
    return trial_fuzz(trial, options->time_limit ? MAX((uint64_t)limits.time, LEAST_TIME) : 0,
                      counts_runs ? (uint64_t)limits.runs : NO_RUN_LIMIT, is_last, error);
}

static double effort_of(const struct trial *trial, struct limits limits)
{
    return trial->options->campaign.run_limit == NO_RUN_LIMIT ? limits.time : limits.runs;
}

static double effort_so_far(const struct trial *trial)
{
    return effort_of(trial, (struct limits){trial->verdict.seconds * (double)SECOND,
                                            (double)trial->verdict.runs});
}

/*
 * Returns each program's part of a round, for the caller to free. Weights apply to the whole run,
 * so one that has just reached the change catches up, and one with slow seeds waits.
 */
static double *divide(const trial_array *trials, struct limits round)
{
    double *parts = memory_zeroed(trials->count, sizeof *parts);
    double weight = 0, effort = effort_of(trials->items[0], round), owed = 0;

    for (uint32_t i = 0; i < trials->count; i++) {
        weight += parts[i] = weight_of(trials, trials->items[i]);
        effort += effort_so_far(trials->items[i]);
    }
    for (uint32_t i = 0; i < trials->count && weight > 0; i++)
        owed += parts[i] = MAX(effort * parts[i] / weight - effort_so_far(trials->items[i]), 0);
    for (uint32_t i = 0; i < trials->count && owed > 0; i++)
        parts[i] /= owed;
    return parts;
}

/* Seconds of overtime for each of many programs would be spent on old code. */
static bool deserves_overtime(const trial_array *trials, const struct trial *trial)
{
    return trials->count == 1 || !trial->options->campaign.time_limit || !trial->marks.list.count ||
           trial->verdict.blocks_reached;
}

static int limit_open_campaigns(const trial_array *trials, struct error *error)
{
    struct trial *lightest = NULL;
    uint32_t count = 0;

    array_each(trial, trials)
        count += (*trial)->campaign != NULL;
    if (count <= MOST_OPEN)
        return 0;
    array_each(trial, trials)
        if ((*trial)->campaign &&
            (!lightest || weight_of(trials, *trial) <= weight_of(trials, lightest)))
            lightest = *trial;

    int status = deserves_overtime(trials, lightest) ? trial_finish_campaign(lightest, error) : 0;

    trial_close_campaign(lightest);
    return status;
}

/* Gives the programs `part` of what is left of the limits. */
static int run_round(const trial_array *trials, double share, double part, struct error *error)
{
    struct limits left = limits_left(trials, share), round = {left.time * part, left.runs * part};
    double *parts = divide(trials, round);
    int status = 0;

    for (uint32_t i = 0; status == 0 && i < trials->count && !is_decided(trials); i++) {
        struct trial *trial = trials->items[i];
        struct limits own = {round.time * parts[i], round.runs * parts[i]};

        if (trial->awaits_base && project_base_is_done(trial->project))
            break;
        if (!trial->is_same && !trial->cannot_start)
            status = fuzz_for(trial, own, part == 1, error) < 0
                         ? -1
                         : limit_open_campaigns(trials, error);
    }
    free(parts);
    return status;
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

    trial->has_run_seeds = true;
    notice(&options.target.notices, "%s touches no code in %s: both builds are the same",
           trial->change.name, trial->program->name);
    options.change = NULL;
    options.base = NULL;
    options.run_limit = options.checks = 0;
    options.skips_minimizing = true;
    return trial->options->fuzz(options, &stats, error);
}

/* Suspects come first, since one that stands saves the other programs their sweep of the seeds. */
static int sort_all(const trial_array *trials, struct error *error)
{
    trial_array rest = {0};
    bool failed = false;

    array_each(trial, trials)
        if ((*trial)->has_suspect)
            failed = failed || is_interrupted(*trial) || sorting_finish(*trial, error) < 0;
        else
            array_push(&rest, *trial);
    array_each(trial, &rest)
        failed = failed || is_interrupted(*trial) ||
                 ((!is_decided(trials) || (*trial)->verdict.findings.count) &&
                  sorting_finish(*trial, error) < 0);
    array_free(&rest);
    return failed ? -1 : 0;
}

/* The earlier rounds show which programs get to the change. */
static int run_rounds(const trial_array *trials, double share, struct error *error)
{
    uint32_t rounds = trials->items[0]->options->campaign.jobs > 1 ? ROUNDS_WITH_WORKERS : ROUNDS;

    for (uint32_t left = trials->count > 1 ? rounds : 1; left; left--)
        if (run_round(trials, share, 1.0 / left, error) < 0)
            return -1;
    return 0;
}

static int finish_campaigns(const trial_array *trials, struct error *error)
{
    array_each(trial, trials)
        if (!is_decided(trials) && deserves_overtime(trials, *trial) &&
            trial_finish_campaign(*trial, error) < 0)
            return -1;
    return 0;
}

/* With --stop-on-crash it goes on if the finding that stopped it proves to be an old one. */
static int search(const trial_array *trials, double share, bool is_last, struct error *error)
{
    bool was_stopped;

    do {
        if (run_rounds(trials, share, error) < 0 ||
            (is_last && finish_campaigns(trials, error) < 0))
            return -1;
        was_stopped = is_decided(trials);
        if ((is_last || was_stopped) && sort_all(trials, error) < 0)
            return -1;
    } while (was_stopped && !is_decided(trials));
    return 0;
}

static int run(const trial_array *trials, double share, bool is_last, struct error *error)
{
    if (bring_base(trials, share, error) < 0)
        return -1;
    array_each(trial, trials)
        if ((*trial)->is_same && !(*trial)->has_run_seeds && replay_only(*trial, error) < 0)
            return -1;
    if (search(trials, share, is_last, error) < 0)
        return -1;
    array_each(trial, trials) {
        if (is_last)
            trial_close_campaign(*trial);
        (*trial)->calls_change = !(*trial)->cannot_start && calls_change_by_name(*trial);
        if (!(*trial)->cannot_start && reach_assess(*trial, error) < 0)
            return -1;
    }
    return 0;
}

int rounds_run(const trial_array *trials, double share, struct error *error)
{
    return run(trials, share, true, error);
}

int rounds_look(const trial_array *trials, double share, struct error *error)
{
    return run(trials, share, false, error);
}
