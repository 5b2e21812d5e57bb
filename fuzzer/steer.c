/* Connects a campaign's change to its aim, its schedule and its executor. */
#include "fuzzer/campaign_state.h"

#include <stdlib.h>

#include "patchmap/marks.h"

bool steer_arm(const void *context, const struct site *site, struct arm *arm)
{
    const struct campaign *campaign = context;

    return campaign->schedule.aim && aim_arm(campaign->schedule.aim, site, arm);
}

static void set_weights(struct orders *orders, enum aim_method method)
{
    static const uint8_t weights[][2] = {
        [AIM_MARKING_2] = {2, 1},
        [AIM_MARKING_8] = {8, 1},
        [AIM_REVERSE_MARKING] = {1, 2},
    };

    orders->watched_weight = weights[method][0];
    orders->other_weight = weights[method][1];
}

static void take_aim(struct campaign *campaign, const index_array *targets)
{
    struct orders *orders = executor_orders(campaign->fast);
    struct aim *aim = aim_create(&campaign->target->program, &campaign->corpus,
                                 (struct indexes){targets->items, targets->count});
    index_array startup = {0};

    executor_startup_features(campaign->fast, &startup);
    aim_observe(aim, &startup);
    array_free(&startup);
    aim_free(campaign->steering.aim);
    campaign->steering.aim = aim;
    campaign->steering.due = 0;
    aim_watch(aim, orders);
    set_weights(orders, campaign->options.aim_method);
    if (campaign->options.aim_method == AIM_GUIDED)
        campaign->solver.aim = campaign->schedule.aim = aim;
}

/* Again whenever the program loads another library, since the change may lie there. */
static int find_targets(struct campaign *campaign, struct error *error)
{
    const struct program *program = &campaign->target->program;
    index_array targets = {0};
    int status = marks_find(campaign->options.change, program, &targets, error);

    campaign->steering.module_count = program->modules.count;
    if (status == 0 && targets.count)
        take_aim(campaign, &targets);
    array_free(&targets);
    return status;
}

int steer(struct campaign *campaign, struct error *error)
{
    struct steering *steering = &campaign->steering;
    uint64_t runs = campaign->stats.execs - campaign->stats.earlier_execs;

    if (steering->module_count != campaign->target->program.modules.count &&
        find_targets(campaign, error) < 0)
        return -1;
    if (campaign->options.change && !steering->aim && campaign->corpus.entries.count &&
        !steering->due) {
        notice(&campaign->options.target.notices,
               "%s touches no code in %s, so fuzzing goes on unaimed",
               campaign->options.change->name, campaign->options.target.argv[0]);
        steering->due = UINT64_MAX;
    }
    if (!campaign->schedule.aim || runs < steering->due)
        return 0;
    /* Arming more hooks takes a restart, so updates grow rarer as the campaign goes on. */
    steering->due = runs + MIN(runs / 4, 1 << 17);
    if (aim_update(steering->aim, campaign->schedule.tallies, executor_orders(campaign->fast)))
        executor_stop(campaign->fast);
    return 0;
}
