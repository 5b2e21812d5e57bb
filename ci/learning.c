
#include "ci/learning.h"

#include <stdlib.h>

#include "miner/cycle.h"

/* The campaign on the checking build takes up the findings, and judges them. */
static int leave_for_later(void *context, const struct finding *finding, bool is_new,
                           struct error *error)
{
    (void)context, (void)finding, (void)is_new, (void)error;
    return 0;
}

int learning_rebuild(struct trial *trial, struct error *error)
{
    const struct ci_options *options = trial->options;
    struct cycle cycle = {trial_campaign(trial), DEFAULT_MINE_POLICY, .fuzz = options->fuzz};
    char *argument = NULL;

    cycle.campaign.interrupted = options->project.interrupted;
    cycle.campaign.listener = (struct campaign_listener){.found = leave_for_later};

    bool failed = cycle_learn(&cycle, &argument, error) < 0 ||
                  project_build_head(trial->project, argument, error) < 0 ||
                  trial_open_head(trial, error) < 0;

    free(argument);
    trial->verdict.runs += cycle.stats.execs - cycle.stats.earlier_execs;
    trial->verdict.seconds += cycle.stats.seconds - cycle.stats.earlier_seconds;
    return failed ? -1 : cycle_check_rebuilt(trial->head.target, error);
}
