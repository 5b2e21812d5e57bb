#include "fuzzer/campaign_state.h"

#include <stdlib.h>

#include "common/file.h"
#include "common/hash.h"
#include "fuzzer/dictionary_file.h"

#define MINIMIZE_TIME (2 * SECOND)

enum {
    /* Without --max-len: at least this, and room for the largest seed up to the second. */
    USUAL_MAX_SIZE = 1 << 14,
    LARGEST_USUAL_SEED = 1 << 20,
};

static bool is_interrupted(const struct campaign *campaign)
{
    return campaign->options.interrupted && *campaign->options.interrupted;
}

bool campaign_is_cut_short(const struct campaign *campaign)
{
    const struct campaign_listener *listener = &campaign->options.listener;

    return is_interrupted(campaign) ||
           (campaign->options.stop_on_finding &&
            (campaign->stats.findings || campaign->sharing.team.findings.count)) ||
           (listener->has_enough && listener->has_enough(listener->context));
}

bool campaign_is_over(const struct campaign *campaign)
{
    return campaign_is_cut_short(campaign) ||
           (campaign->deadline && clock_now() >= campaign->deadline);
}

static bool has_runs_left(const struct campaign *campaign)
{
    return campaign->stats.execs - campaign->stats.earlier_execs < campaign->options.run_limit;
}

static bool has_levelled_off(struct campaign *campaign)
{
    uint32_t advances = campaign->stats.edges_covered + campaign->stats.invariants.states;

    if (!campaign->options.plateau)
        return false;
    if (advances != campaign->advances || !campaign->last_advance)
        campaign->last_advance = clock_now();
    campaign->advances = advances;
    return clock_now() - campaign->last_advance >= campaign->options.plateau;
}

int campaign_execute(struct campaign *campaign, const struct order *order, struct run *run,
                     struct error *error)
{
    if (executor_run(campaign->fast, order, run, error) < 0)
        return -1;
    states_note_order(campaign->states, run->runs);
    campaign->stats.execs += run->runs;
    campaign->stats.failures += run_failed(run);
    campaign->stats.incomplete_runs += run->incomplete_runs;
    campaign->stats.patch_hits += run->watched_hits;
    return 0;
}

static int fuzz(struct campaign *campaign, struct error *error)
{
    if (steer(campaign, error) < 0 || error_paths_update(campaign, error) < 0 ||
        intake_earlier_findings(campaign, error) < 0 || intake_seeds(campaign, error) < 0)
        return -1;
    campaign->steering.seed_count = campaign->corpus.entries.count;
    if (campaign->options.time_limit && !campaign->deadline)
        campaign->deadline = clock_now() + campaign->options.time_limit;
    while (!campaign_is_over(campaign) && has_runs_left(campaign) && !has_levelled_off(campaign)) {
        if (steer(campaign, error) < 0 || error_paths_update(campaign, error) < 0 ||
            turn_take(campaign, schedule_next(&campaign->schedule, &campaign->rng), error) < 0 ||
            backlog_check_due(campaign, error) < 0 || intake_new_files(campaign, error) < 0 ||
            record_progress(campaign, false, error) < 0)
            return -1;
    }
    return backlog_check_rest(campaign, error) < 0 ? -1 : steer(campaign, error);
}

int campaign_run(struct campaign *campaign, struct error *error)
{
    struct error ignored;
    /* An interruption can cut a start of the program short, which is no failure. */
    bool failed = fuzz(campaign, error) < 0 && !is_interrupted(campaign);

    if (failed)
        share_record(campaign, RECORD_ERROR, error->message);
    return record_progress(campaign, true, failed ? &ignored : error) < 0 || failed ? -1 : 0;
}

/* During a long run the display and stats.json stay current, and Ctrl-C works. */
static bool keep_waiting(void *context)
{
    struct campaign *campaign = context;

    if (campaign->agenda.progress && !*campaign->deferred.message)
        record_progress(campaign, false, &campaign->deferred);
    return !is_interrupted(campaign);
}

static int on_finding(void *context, const struct finding *finding, bool is_new,
                      struct error *error)
{
    struct campaign *campaign = context;
    const struct campaign_listener *listener = &campaign->options.listener;
    char *note = team_describe_finding(finding, is_new);

    campaign->stats.findings++;
    share_record(campaign, RECORD_FINDING, note);
    free(note);
    if (record_progress(campaign, true, error) < 0)
        return -1;
    return listener->found ? listener->found(listener->context, finding, is_new, error) : 0;
}

static int read_dictionaries(struct campaign *campaign, struct error *error)
{
    struct interned tokens = {0};
    int status = 0;

    array_each(path, &campaign->options.dictionaries)
        status = status < 0 ? status : dictionary_read(*path, &tokens, error);
    array_each(token, &tokens.strings)
        dictionary_add(&campaign->dictionary, *token);
    campaign->target->pool->user_token_count = campaign->target->pool->token_count;
    intern_free(&tokens);
    return status;
}

static int list_seeds(struct campaign *campaign, struct error *error)
{
    uint64_t size = USUAL_MAX_SIZE;

    if (folder_exists(campaign->store.corpus) &&
        seeds_add(&campaign->seeds, campaign->store.corpus, error) < 0)
        return -1;
    array_each(folder, &campaign->options.seed_folders)
        if (seeds_add(&campaign->seeds, *folder, error) < 0)
            return -1;
    seeds_sort(&campaign->seeds);
    array_each(seed, &campaign->seeds.files)
        size = MAX(size, MIN(seed->size, LARGEST_USUAL_SEED));
    campaign->max_size = (uint32_t)(campaign->options.max_size ? campaign->options.max_size : size);
    return 0;
}

static int start_executors(struct campaign *campaign, struct error *error)
{
    struct target *target = campaign->target;
    struct arming arming = {error_paths_arm, campaign};

    if (campaign_uses(campaign, TECHNIQUE_PINNING))
        cpu_claim(&campaign->cpu);
    campaign->fast = executor_create(target, true, arming, error);
    if (!campaign->fast)
        return -1;
    campaign->schedule.states = campaign->states = states_create(
        &target->program, campaign->fast, campaign_uses(campaign, TECHNIQUE_INVARIANTS));
    if (executor_start(campaign->fast, error) < 0)
        return -1;
    states_warn_if_idle(campaign->states, &target->options);
    if (campaign_uses(campaign, TECHNIQUE_COMPARISONS) &&
        !(campaign->logger = executor_create(target, true, arm_for_logging, error)))
        return -1;
    campaign->triage =
        triage_create(target, campaign->fast, &campaign->store,
                      (struct triage_listener){on_finding, campaign, campaign->states},
                      campaign_uses(campaign, TECHNIQUE_MINIMIZING) ? MINIMIZE_TIME : 0, error);
    return campaign->triage ? 0 : -1;
}

static int prepare(struct campaign *campaign, struct error *error)
{
    struct target_options options = campaign->options.target;

    options.keep_waiting = keep_waiting;
    options.context = campaign;
    if (campaign->options.change && options.trace == TRACE_AUTO)
        options.trace = TRACE_PLUGIN;
    if (!(campaign->target = target_open(&options, error)))
        return -1;
    if (campaign->options.change && campaign->target->trace != TRACE_PLUGIN)
        return error_set(error,
                         "cannot aim at %s: that needs the plugin's map of %s\n"
                         "Build it with gimlet-cc or gimlet-c++, or leave out --patch.",
                         campaign->options.change->name, options.argv[0]);

    struct pool *pool = campaign->target->pool;
    const struct program *program = &campaign->target->program;

    corpus_init(&campaign->corpus, pool);
    campaign->admission.edge_flags = memory_zeroed(COUNTER_LIMIT, 1);
    campaign->dictionary = (struct dictionary){.pool = pool, .program = program};
    campaign->solver =
        (struct solver){program, pool, &campaign->dictionary, &campaign->rng, .aim = NULL};
    if (read_dictionaries(campaign, error) < 0 || list_seeds(campaign, error) < 0 ||
        start_executors(campaign, error) < 0)
        return -1;
    campaign->schedule.corpus = &campaign->corpus;
    campaign->schedule.tallies = executor_results(campaign->fast)->tallies;
    if (campaign->target->trace == TRACE_TRAPS)
        schedule_for_traps(&campaign->schedule);
    if (store_create(&campaign->store, error) < 0 || record_program(campaign, error) < 0)
        return -1;
    return record_progress(campaign, true, error);
}

/* Neither a resumed campaign nor a second worker may repeat the mutants that have been tried. */
static int take_up_past(struct campaign *campaign, struct error *error)
{
    const struct campaign_options *options = &campaign->options;

    if ((options->team ? share_open(campaign, error)
                       : stats_load(&campaign->stats, &campaign->store, error)) < 0)
        return -1;
    campaign->stats.seed = options->seed;
    campaign->rng.state = hash_combine(hash_combine(0, options->seed),
                                       options->team ? hash_text(campaign->sharing.journal.path)
                                                     : campaign->stats.execs);
    return 0;
}

struct campaign *campaign_open(const struct campaign_options *options, struct error *error)
{
    struct campaign *campaign = memory_zeroed(1, sizeof *campaign);

    campaign->options = *options;
    campaign->started = clock_now();
    if (options->time_limit && !options->replays_first)
        campaign->deadline = campaign->started + options->time_limit;
    store_init(&campaign->store, options->folder, options->corpus_folder);
    campaign->agenda.files.patch_log_path = options->patch_log;
    if (take_up_past(campaign, error) == 0 && prepare(campaign, error) == 0)
        return campaign;
    if (!is_interrupted(campaign))
        share_record(campaign, RECORD_ERROR, error->message);
    if (campaign->sharing.journal.path)
        journal_flush(&campaign->sharing.journal, &campaign->stats, &(struct error){""});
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
    return &campaign->stats;
}

void campaign_close(struct campaign *campaign)
{
    if (!campaign)
        return;
    triage_free(campaign->triage);
    error_paths_free(&campaign->error_paths);
    states_free(campaign->states);
    executor_free(campaign->logger);
    executor_free(campaign->fast);
    aim_free(campaign->steering.aim);
    solver_free(&campaign->solver);
    dictionary_free(&campaign->dictionary);
    schedule_free(&campaign->schedule);
    corpus_free(&campaign->corpus);
    share_close(&campaign->sharing);
    backlog_free(&campaign->backlog);
    admission_free(&campaign->admission);
    array_free(&campaign->parent.features);
    seeds_free(&campaign->seeds);
    target_close(campaign->target);
    store_free(&campaign->store);
    cpu_release(&campaign->cpu);
    free(campaign);
}
