#include "ci/trial.h"

#include <ctype.h>
#include <stdlib.h>

#include "ci/sameness.h"
#include "ci/sorting.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/input_use.h"
#include "fuzzer/exec/observations.h"
#include "graph/reach.h"

/* A project's only program has the results folder for its campaign, as gimlet fuzz would. */
static char *campaign_folder(const struct trial *trial)
{
    const char *results = trial->options->campaign.folder, *name = trial->program->name;
    uint32_t own = 0, namesakes = 0;

    array_each(other, &trial->project->programs) {
        own += !(*other)->is_draft;
        namesakes += strcmp(path_base((*other)->name), path_base(name)) == 0;
    }
    if (own == 1 && !trial->program->is_draft)
        return string_copy(results);

    char *folder = string_format("%s/programs/%s", results, namesakes > 1 ? name : path_base(name));

    for (char *at = folder + strlen(results) + strlen("/programs/"); *at; at++)
        *at = isalnum((uint8_t)*at) || *at == '-' ? *at : '_';
    return folder;
}

int trial_mark(struct trial *trial, struct error *error)
{
    marks_close(&trial->marks);
    return marks_open(&trial->marks, &trial->change, &trial->head.target->program, error);
}

int trial_open_head(struct trial *trial, struct error *error)
{
    marks_close(&trial->marks);
    side_close(&trial->head);

    int opened = side_open(&trial->head, trial->project, trial->program, REVISION_HEAD,
                           &trial->options->campaign, error);

    if ((trial->cannot_start = opened > 0))
        return sorting_admit_start(trial, error);
    if (opened < 0)
        return error_set(error,
                         "%s\nThe build command must compile with $CC and $CXX, and must not reuse "
                         "another compiler's objects.",
                         error->message);
    /* Marked before the base is built, so that uninstrumented code is refused without that wait. */
    trial->change.notices = trial->options->campaign.target.notices;

    int status = trial_mark(trial, error);

    trial->change.notices = (struct notices){0};
    return status;
}

int trial_open(struct trial *trial, const struct ci_options *options, struct project *project,
               const struct project_program *program, struct error *error)
{
    *trial = (struct trial){options, project, program, .change = *project->change,
                            .awaits_base = !options->project.skips_base};

    char *folder = campaign_folder(trial);

    store_init(&trial->store, folder, NULL);
    free(folder);
    differences_reset(trial->store.root);
    if (store_create(&trial->store, error) < 0 || trial_open_head(trial, error) < 0)
        return -1;
    return check_head_is_fresh(trial, error);
}

int trial_open_base(struct trial *trial, struct error *error)
{
    trial->awaits_base = false;
    /* Its aim and its oracles know nothing of the base. */
    trial_close_campaign(trial);
    table_clear(&trial->swept);
    if (!trial->program->argv[REVISION_BASE].count)
        return 0;
    if (side_open(&trial->base, trial->project, trial->program, REVISION_BASE,
                  &trial->options->campaign, error) != 0)
        return error_set(error, "on the base, %s\nWith --no-base, every finding counts as new.",
                         error->message);
    if (check_base_is_apart(trial, error) < 0)
        return -1;
    trial->verdict.has_base_build = true;
    if (trial->cannot_start)
        return 0;
    /* A carried harness is new, though both builds have it. */
    if (trial->options->project.carried.count)
        return 0;
    trial->change.old_program = &trial->base.target->program;
    /* That a draft's builds are the same shows only that it missed the change. */
    trial->is_same = !trial->program->is_draft && builds_are_same(trial);
    return trial_mark(trial, error);
}

void trial_close(struct trial *trial)
{
    trial_close_campaign(trial);
    table_free(&trial->swept);
    verdict_free(&trial->verdict);
    symptoms_free(&trial->on_base);
    marks_close(&trial->marks);
    side_close(&trial->base);
    side_close(&trial->head);
    store_free(&trial->store);
}

int trial_list_hits(struct trial *trial, struct test_case test, index_array *hit,
                    struct error *error)
{
    index_array blocks = {0}, counters = {0};

    if (replay(&trial->head.replayer, test, error) < 0)
        return -1;
    array_each(mark, &trial->marks.list)
        array_push(&blocks, mark->block);
    reach_counters(&trial->head.target->program, (struct indexes){blocks.items, blocks.count},
                   &counters);
    array_each(counter, &counters)
        if (executor_counts(trial->head.replayer.executor)[*counter])
            array_push(hit, *counter);
    array_free(&blocks);
    array_free(&counters);
    return 0;
}

bool hits_lack_any(const index_array *some, const index_array *all)
{
    uint32_t at = 0;

    /* Both are in one order. */
    array_each(counter, all) {
        while (at < some->count && some->items[at] != *counter)
            at++;
        if (at == some->count)
            return true;
    }
    return false;
}

/* The head may be built in a copy, whose paths would mean nothing to the user. */
static void announce(const struct trial *trial, struct finding finding, bool is_new)
{
    struct fault fault = *finding.fault;

    fault.stack = (frame_array){0};
    array_each(frame, &finding.fault->stack) {
        const char *name = path_below(frame->file, trial->head.root);

        array_push(&fault.stack, *frame);
        fault.stack.items[fault.stack.count - 1].file = name ? name : frame->file;
    }
    finding.fault = &fault;
    trial->options->announce(&finding, is_new, trial->store.root);
    array_free(&fault.stack);
}

static int on_found(void *context, const struct finding *finding, bool is_new, struct error *error)
{
    struct trial *trial = context;

    announce(trial, *finding, is_new);
    return sorting_admit(trial, finding, error);
}

/* An old bug must not end the search for new ones. */
static bool has_enough(void *context)
{
    struct trial *trial = context;

    /* Seeds that all hang must not hold up a verdict that is settled. */
    bool is_late = trial->deadline && trial->has_suspect && clock_now() > trial->deadline;

    return is_late || (trial->options->campaign.stop_on_finding && trial->has_suspect) ||
           (trial->awaits_base && project_base_is_done(trial->project));
}

/* In overtime no notice has named the program, so its figures would be taken for another's. */
static void show_progress(void *context, const struct stats *stats)
{
    const struct trial *trial = context;

    if (!trial->is_finishing)
        trial->options->progress(NULL, stats);
}

struct campaign_options trial_campaign(struct trial *trial)
{
    struct campaign_options options = trial->head.options;

    options.folder = trial->store.root;
    options.change = &trial->change;
    options.base = trial->base.target ? &trial->base.options.target : NULL;
    options.replays_first = true;
    options.interrupted = trial->options->project.interrupted;
    /* The corpus has what they gave. */
    if (trial->has_run_seeds)
        options.seed_folders = (string_array){0};
    options.stop_on_finding = false;
    options.listener = (struct campaign_listener){show_progress, on_found, trial, has_enough};
    return options;
}

int trial_check_input_is_read(struct trial *trial, struct error *error)
{
    /* Such a program has one path, for the noise and the empty input that every campaign tries. */
    const uint32_t least_corpus = 3, most_quoted = 2000;
    struct run run;

    if (trial->cannot_start || trial->is_same || trial->corpus_size >= least_corpus)
        return 0;

    int reads = executor_reads_input(trial->head.replayer.executor, NULL, &run, error);

    if (reads)
        return MIN(reads, 0);

    struct bytes said = text_trim(run.output);

    return error_set(error,
                     "%s never reads its input, so nothing was tested\n"
                     "Give it what it needs to get that far, and @@ only if it takes a file.%s%.*s",
                     trial->program->name, said.size ? " It said:\n" : "",
                     (int)MIN(said.size, most_quoted), (const char *)said.data);
}

/* `before` is what the same campaign had done until this round, if anything. */
static void count_effort(struct trial *trial, const struct stats *before, const struct stats *stats)
{
    trial->corpus_size = stats->corpus_size;
    trial->distance = stats->patch.distance;
    trial->verdict.runs += stats->execs - MAX(before->execs, stats->earlier_execs);
    trial->verdict.seconds += stats->seconds - MAX(before->seconds, stats->earlier_seconds);
    trial->verdict.blocks_reached = MIN(stats->patch.reached, trial->marks.list.count);
}

/* Workers are processes of their own, which last for one round. */
static int fuzz_with_workers(struct trial *trial, struct campaign_options options,
                             struct error *error)
{
    struct stats stats;

    if (trial->options->fuzz(options, &stats, error) < 0)
        return -1;
    /* Otherwise has_enough() may have ended the campaign before the last of them. */
    trial->has_run_seeds |= !trial->awaits_base && !trial->has_suspect;
    count_effort(trial, &(struct stats){0}, &stats);
    return 0;
}

static int end_stretch(struct trial *trial, const struct stats *before, int status)
{
    trial->options->progress(NULL, NULL);
    count_effort(trial, before, campaign_stats(trial->campaign));
    if (campaign_has_run_seeds(trial->campaign))
        trial->has_run_seeds |= !trial->awaits_base;
    else
        trial_close_campaign(trial);
    return status;
}

int trial_fuzz(struct trial *trial, uint64_t time_limit, uint64_t run_limit, bool is_last,
               struct error *error)
{
    struct campaign_options options = trial_campaign(trial);
    struct stats before = trial->campaign ? *campaign_stats(trial->campaign) : (struct stats){0};

    trial->is_finishing = false;
    trial->deadline = time_limit ? clock_now() + time_limit : 0;
    options.spare_seed_time = MIN(options.spare_seed_time, time_limit);
    if (options.jobs > 1) {
        options.time_limit = time_limit;
        options.run_limit = run_limit;
        options.skips_overtime = !is_last && time_limit;
        return fuzz_with_workers(trial, options, error);
    }
    if (!trial->campaign && !(trial->campaign = campaign_open(&options, error)))
        return -1;
    return end_stretch(trial, &before,
                       campaign_advance(trial->campaign, time_limit, run_limit, error));
}

int trial_finish_campaign(struct trial *trial, struct error *error)
{
    if (!trial->campaign)
        return 0;

    struct stats before = *campaign_stats(trial->campaign);

    /* A suspect may yet prove old, and must not cost the others their checks. */
    trial->deadline = 0;
    trial->is_finishing = true;
    return end_stretch(trial, &before, campaign_finish(trial->campaign, error));
}

void trial_close_campaign(struct trial *trial)
{
    campaign_close(trial->campaign);
    trial->campaign = NULL;
}
