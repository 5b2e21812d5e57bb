/* gimlet ci --invariants: the head is built twice, to learn around the change and then to check. */
#include "ci/trial.h"

#include <stdlib.h>

#include "miner/cycle.h"

static int build_head(void *context, const char *argument, struct error *error)
{
    struct trial *trial = context;
    struct ci_options options = *trial->options;

    options.builder.plugin_argument = argument;
    marks_close(&trial->marks);
    side_close(&trial->head);
    return side_open_head(&trial->head, &options, trial->change->root, error);
}

/* The campaign on the checking build takes up the findings, and judges them. */
static int leave_for_later(void *context, const struct finding *finding, bool is_new,
                           struct error *error)
{
    (void)context, (void)finding, (void)is_new, (void)error;
    return 0;
}

static int learn_and_rebuild(struct trial *trial, struct error *error)
{
    const struct ci_options *options = trial->options;
    struct cycle cycle = {options->campaign, DEFAULT_MINE_POLICY, .fuzz = options->fuzz};
    char *argument = NULL;

    cycle.campaign.target = trial->head.options;
    cycle.campaign.change = trial->change;
    cycle.campaign.interrupted = options->builder.interrupted;
    cycle.campaign.replays_first = true;
    cycle.campaign.stop_on_finding = false;
    cycle.campaign.listener = (struct campaign_listener){.found = leave_for_later};

    bool failed =
        cycle_learn(&cycle, &argument, error) < 0 || build_head(trial, argument, error) < 0;

    free(argument);
    trial->verdict->runs += cycle.stats.execs - cycle.stats.earlier_execs;
    trial->verdict->seconds += cycle.stats.seconds - cycle.stats.earlier_seconds;
    return failed ? -1 : cycle_check_rebuilt(trial->head.target, error);
}

int learning_open_head(struct trial *trial, struct error *error)
{
    if (build_head(trial, "learn", error) < 0 || trial_mark(trial, error) < 0)
        return -1;
    return trial->marks.list.count ? learn_and_rebuild(trial, error) : 0;
}
