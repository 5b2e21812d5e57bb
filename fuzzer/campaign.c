#include "fuzzer/campaign.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/exec/cpu.h"
#include "fuzzer/scheduler.h"
#include "fuzzer/stages/import.h"
#include "fuzzer/stages/stage.h"

#define PROGRESS_PERIOD (100 * MILLISECOND)

struct campaign {
    struct campaign_options options;
    struct search search;
    struct recorder recorder;
    feedback_set feedbacks;
    oracle_set oracles;
    struct evaluator evaluator;
    struct importer importer;
    struct scheduler scheduler;
    struct turn turn;
    struct cpu_claim cpu;
    uint64_t paused; /* when, or 0 */
    bool has_begun, has_run_seeds;
    uint64_t progress_due; /* 0 until the folder is there */
    uint64_t last_gain;    /* when `gains` last grew */
    uint32_t gains;        /* edges and states */
    struct error deferred; /* from a save in the middle of a wait; empty if none */
};

/* Brings the figures up to date, and shows and saves them, if that is due or if `now`. */
static int report(struct campaign *campaign, bool now, struct error *error)
{
    const struct campaign_listener *listener = &campaign->options.listener;
    struct search *search = &campaign->search;
    struct stats *stats = &search->stats;
    uint64_t time = clock_now();

    if (*campaign->deferred.message)
        return error_set(error, "%s", campaign->deferred.message);
    if (!clock_is_due(&campaign->progress_due, time, PROGRESS_PERIOD) && !now)
        return 0;
    stats->seconds = stats->earlier_seconds + clock_seconds(time - search->started);
    stats->corpus_size = search->corpus.entries.count;
    if (stats->findings && stats->first_finding_seconds < 0)
        stats->first_finding_seconds = stats->seconds;
    techniques_tell(&campaign->feedbacks, report, search);
    if (listener->progress)
        listener->progress(listener->context, stats);

    int status = recorder_save_stats(&campaign->recorder, stats, now, error);

    search->others_have_found = campaign->recorder.team.findings.count;
    return status;
}

static int report_if_due(void *campaign, struct error *error)
{
    return report(campaign, false, error);
}

static bool has_levelled_off(struct campaign *campaign)
{
    uint32_t gains =
        campaign->search.stats.edges_covered + campaign->search.stats.invariants.states;

    if (!campaign->options.plateau)
        return false;
    if (gains != campaign->gains || !campaign->last_gain)
        campaign->last_gain = clock_now();
    campaign->gains = gains;
    return clock_now() - campaign->last_gain >= campaign->options.plateau;
}

static int update_feedbacks(struct campaign *campaign, struct error *error)
{
    techniques_each(feedback, &campaign->feedbacks, update)
        if (feedback->kind->update(feedback->self, &campaign->search, error) < 0)
            return -1;
    return 0;
}

static int begin(struct campaign *campaign, struct error *error)
{
    campaign->has_begun = true;
    if (update_feedbacks(campaign, error) < 0 || import_first(&campaign->importer, error) < 0)
        return -1;
    campaign->has_run_seeds = !search_is_over(&campaign->search);
    return 0;
}

static int fuzz(struct campaign *campaign, uint64_t time_limit, struct error *error)
{
    struct search *search = &campaign->search;
    uint64_t spare_time = campaign->importer.spare_time;

    if (!campaign->has_begun && begin(campaign, error) < 0)
        return -1;
    if (time_limit && !search->deadline)
        search->deadline = clock_now() + time_limit - (campaign->importer.spare_time - spare_time);
    while (!search_is_over(search) && search_runs_left(search, 1) && !has_levelled_off(campaign))
        if (update_feedbacks(campaign, error) < 0 ||
            turn_take(&campaign->turn, scheduler_next(&campaign->scheduler), error) < 0 ||
            evaluator_catch_up(&campaign->evaluator, false, error) < 0 ||
            import_new(&campaign->importer, error) < 0 || report_if_due(campaign, error) < 0)
            return -1;
    return 0;
}

static int finish(struct campaign *campaign, struct error *error)
{
    import_tell_left_out(&campaign->importer);
    return evaluator_catch_up(&campaign->evaluator, !campaign->options.skips_overtime, error);
}

static void resume(struct campaign *campaign)
{
    struct search *search = &campaign->search;

    if (!campaign->paused)
        return;
    search->started += clock_now() - campaign->paused;
    search->deadline = campaign->evaluator.confirmer.replayer.deadline = 0;
    if (search_uses(search, "pinning"))
        cpu_claim(&campaign->cpu);
}

/* Saves the figures, however the work ended. */
static int suspend(struct campaign *campaign, int status, struct error *error)
{
    struct error ignored;
    /* An interruption can cut a start of the program short, which is no failure. */
    bool failed = (status < 0 || update_feedbacks(campaign, error) < 0) &&
                  !search_is_interrupted(&campaign->search);

    if (failed)
        recorder_tell(&campaign->recorder, RECORD_ERROR, error->message);
    status = report(campaign, true, failed ? &ignored : error);
    cpu_release(&campaign->cpu);
    campaign->paused = clock_now();
    return failed ? -1 : status;
}

int campaign_run(struct campaign *campaign, struct error *error)
{
    int status = fuzz(campaign, campaign->options.time_limit, error);

    return suspend(campaign, status < 0 ? -1 : finish(campaign, error), error);
}

int campaign_advance(struct campaign *campaign, uint64_t time_limit, uint64_t run_limit,
                     struct error *error)
{
    resume(campaign);
    if (run_limit != NO_RUN_LIMIT)
        campaign->options.run_limit = search_runs(&campaign->search) + run_limit;
    return suspend(campaign, fuzz(campaign, time_limit, error), error);
}

int campaign_finish(struct campaign *campaign, struct error *error)
{
    resume(campaign);
    if (campaign->options.time_limit)
        campaign->search.deadline = clock_now();
    return suspend(campaign, finish(campaign, error), error);
}

bool campaign_has_run_seeds(const struct campaign *campaign)
{
    return campaign->has_run_seeds;
}

/* During a long run the display and stats.json stay current, and Ctrl-C works. */
static bool keep_waiting(void *context)
{
    struct campaign *campaign = context;

    if (campaign->progress_due && !*campaign->deferred.message)
        report(campaign, false, &campaign->deferred);
    return !search_is_interrupted(&campaign->search);
}

static int announce(void *context, const struct finding *finding, bool is_new, struct error *error)
{
    struct campaign *campaign = context;
    const struct campaign_listener *listener = &campaign->options.listener;
    char *note = workers_describe_finding(finding, is_new);

    campaign->search.stats.findings++;
    recorder_tell(&campaign->recorder, RECORD_FINDING, note);
    free(note);
    if (report(campaign, true, error) < 0)
        return -1;
    return listener->found ? listener->found(listener->context, finding, is_new, error) : 0;
}

static int explain(void *context, struct test_case test, struct buffer *text, struct error *error)
{
    struct campaign *campaign = context;

    techniques_each(feedback, &campaign->feedbacks, explain)
        if (feedback->kind->explain(feedback->self, &campaign->search, test, text, error) < 0)
            return -1;
    return 0;
}

static bool arm(const void *context, const struct site *site, struct arm *arm)
{
    const feedback_set *feedbacks = context;

    techniques_each(feedback, feedbacks, arm)
        if (feedback->kind->arm(feedback->self, site, arm))
            return true;
    return false;
}

#define append_switches(names, table)                                                              \
    for (size_t i = 0; (table)[i]; i++)                                                            \
        if ((table)[i]->switches)                                                                  \
    buffer_printf(names, "%s,", (table)[i]->switches)

static int check_switches(const struct campaign_options *options, struct error *error)
{
    struct buffer names = {0};
    int status = 0;

    append_switches(&names, stage_table);
    append_switches(&names, feedback_table);
    append_switches(&names, oracle_table);
    buffer_append_text(&names, "keeping,minimizing,pinning,reuse,late-fork");
    array_each(list, &options->without)
        for (const char *name = *list; name && status == 0;
             name = strchr(name, ',') ? strchr(name, ',') + 1 : NULL)
            if (!names_include(buffer_text(&names), name, strcspn(name, ",")))
                status = error_set(error, "--without takes %s, not '%.*s'", buffer_text(&names),
                                   (int)strcspn(name, ","), name);
    buffer_free(&names);
    return status;
}

static int open_target(struct campaign *campaign, struct error *error)
{
    const struct change *change = campaign->options.change;
    struct target_options options = campaign->options.target;

    options.keep_waiting = keep_waiting;
    options.context = campaign;
    options.never_reuses |= !search_uses(&campaign->search, "reuse");
    options.forks_early |= !search_uses(&campaign->search, "late-fork");
    /* Pointers are operands of comparisons too, and so steer the search. */
    options.fixes_addresses |= search_counts_runs(&campaign->search);
    if (change && options.trace == TRACE_AUTO)
        options.trace = TRACE_PLUGIN;
    if (!(campaign->search.target = target_open(&options, error)))
        return -1;
    if (change && campaign->search.target->trace != TRACE_PLUGIN)
        return error_set(error,
                         "cannot aim at %s: that needs the plugin's map of %s\n"
                         "Build it with gimlet-cc or gimlet-c++, or leave out --patch.",
                         change->name, options.argv[0]);
    return 0;
}

static int prepare(struct campaign *campaign, struct error *error)
{
    struct search *search = &campaign->search;
    struct executor_plan plan = {
        ROLE_SEARCH, {arm, .context = &campaign->feedbacks}, &search->corpus.memory};
    struct finding_listener listener = {announce, explain, campaign};
    uint64_t history;

    if (recorder_open(&campaign->recorder, &campaign->options, &search->stats, &history, error) <
            0 ||
        check_switches(&campaign->options, error) < 0 || open_target(campaign, error) < 0 ||
        corpus_init(&search->corpus, error) < 0 ||
        !(search->executor = executor_create(search->target, plan, error)))
        return -1;
    search->earlier_patch_hits = search->stats.patch_hits;
    /* Neither a resumed campaign nor a second worker may repeat the mutants that have been tried.
     */
    search->rng.state = hash_combine(hash_combine(0, campaign->options.seed), history);
    if (search_uses(search, "pinning"))
        cpu_claim(&campaign->cpu);
    techniques_create(&campaign->feedbacks, feedback_table);
    techniques_create(&campaign->oracles, oracle_table);
    techniques_tell(&campaign->feedbacks, open, search);
    if (turn_open(&campaign->turn, &campaign->evaluator, error) < 0 ||
        import_list(&campaign->importer, error) < 0 ||
        executor_start(search->executor, error) < 0 ||
        confirmer_open(&campaign->evaluator.confirmer, search, &campaign->recorder.store, listener,
                       error) < 0 ||
        recorder_begin(&campaign->recorder, search->target, error) < 0)
        return -1;
    return report(campaign, true, error);
}

struct campaign *campaign_open(const struct campaign_options *options, struct error *error)
{
    struct campaign *campaign = memory_zeroed(1, sizeof *campaign);
    struct search *search = &campaign->search;

    campaign->options = *options;
    *search = (struct search){&campaign->options, .started = clock_now()};
    if (options->time_limit && !options->replays_first)
        search->deadline = search->started + options->time_limit;
    campaign->evaluator = (struct evaluator){search, &campaign->feedbacks, &campaign->oracles,
                                             .recorder = &campaign->recorder};
    campaign->importer =
        (struct importer){&campaign->evaluator, report_if_due, .context = campaign};
    campaign->scheduler = (struct scheduler){search, .feedbacks = &campaign->feedbacks};
    if (prepare(campaign, error) == 0)
        return campaign;
    if (!search_is_interrupted(search))
        recorder_give_up(&campaign->recorder, &search->stats, error->message);
    campaign_close(campaign);
    return NULL;
}

int campaign_check(const struct campaign_options *options, struct error *error)
{
    struct campaign_options quiet = *options;

    quiet.target.notices = (struct notices){0};
    quiet.listener = (struct campaign_listener){0};

    struct campaign *campaign = campaign_open(&quiet, error);
    int status = campaign ? 0 : -1;

    campaign_close(campaign);
    return status;
}

const struct stats *campaign_stats(const struct campaign *campaign)
{
    return &campaign->search.stats;
}

void campaign_close(struct campaign *campaign)
{
    if (!campaign)
        return;
    turn_close(&campaign->turn);
    importer_free(&campaign->importer);
    techniques_free(&campaign->oracles);
    techniques_free(&campaign->feedbacks);
    evaluator_free(&campaign->evaluator);
    executor_free(campaign->search.executor);
    corpus_free(&campaign->search.corpus);
    target_close(campaign->search.target);
    recorder_close(&campaign->recorder);
    cpu_release(&campaign->cpu);
    free(campaign);
}
