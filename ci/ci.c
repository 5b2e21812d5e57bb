#include "ci/trial.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "patchmap/load.h"

static bool is_interrupted(const struct trial *trial)
{
    return trial->options->builder.interrupted && *trial->options->builder.interrupted;
}

int trial_mark(struct trial *trial, struct error *error)
{
    const struct program *program = &trial->head.target->program;

    marks_close(&trial->marks);
    return marks_open(&trial->marks, trial->change, program, error);
}

static int compare_with(struct trial *trial, const char *commit, struct error *error)
{
    char *range = string_format("%s.." WORK_TREE, commit);

    memcpy(trial->verdict->base, commit, COMMIT_NAME_SIZE);
    change_free(trial->change);
    trial->change = change_load(range, trial->options->repository, error);
    free(range);
    if (!trial->change)
        return -1;
    free(trial->change->name);
    trial->change->name = string_format("the change since %s", trial->options->base);
    return 0;
}

/* What others have added to the base since the branch left it is no part of the change. */
static int load_change(struct trial *trial, struct error *error)
{
    const struct ci_options *options = trial->options;
    const char *start = options->repository ? options->repository : ".";
    char named[COMMIT_NAME_SIZE], fork[COMMIT_NAME_SIZE];

    if (checkout_find_base(start, options->base, named, fork, error) < 0 ||
        compare_with(trial, fork, error) < 0)
        return -1;
    if (trial->change->files.count || strcmp(named, fork) == 0)
        return 0;
    notice(&options->campaign.target.notices,
           "%s is ahead of this tree, so the change is what going back from it undoes",
           options->base);
    return compare_with(trial, named, error);
}

/* Any other file, such as a Makefile or a grammar, can alter the program with no sign in its C. */
static bool is_only_prose(const struct change *change)
{
    static const char *const endings[] = {".md",     ".rst",    ".adoc", "README",
                                          "AUTHORS", "LICENSE", "NEWS",  "ChangeLog"};

    array_each(file, &change->files) {
        bool is_prose = false;

        for (size_t i = 0; i < COUNT_OF(endings); i++)
            is_prose |= text_ends_with(file->path, endings[i]);
        if (!is_prose)
            return false;
    }
    return true;
}

static uint64_t time_written(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return 0;
    return (uint64_t)status.st_mtim.tv_sec * SECOND + (uint64_t)status.st_mtim.tv_nsec;
}

/* A Makefile that lacks a dependency leaves the head as it was, and so just like the base. */
static int check_rebuilt(const struct trial *trial, struct error *error)
{
    uint64_t built = 0;

    array_each(module, &trial->head.target->program.modules)
        built = MAX(built, time_written(module->path));
    array_each(source, &trial->marks.sources.all)
        if ((*source)->changed && path_is_source((*source)->path) &&
            time_written((*source)->path) > built)
            return error_set(error,
                             "the build command left %s older than %s, and without the change\n"
                             "Start the command with make clean or the like.",
                             trial->verdict->program, (*source)->name);
    return 0;
}

static int compare_builds(struct trial *trial, struct error *error)
{
    bool has_new_text = trial->marks.list.count;

    trial->change->old_program = &trial->base.target->program;
    if (trial_mark(trial, error) < 0)
        return -1;
    return has_new_text && !trial->marks.list.count ? check_rebuilt(trial, error) : 0;
}

static int build_both(struct trial *trial, struct error *error)
{
    const struct ci_options *options = trial->options;

    /* Marked before the base is built, so that uninstrumented code is refused without that wait. */
    trial->change->notices = options->campaign.target.notices;
    if ((options->uses_invariants
             ? learning_open_head(trial, error)
             : side_open_head(&trial->head, options, trial->change->root, error)) < 0 ||
        trial_mark(trial, error) < 0)
        return -1;
    trial->change->notices = (struct notices){0};
    if (options->skips_base || is_only_prose(trial->change))
        return 0;
    if (side_open_base(&trial->base, options, &trial->head, trial->verdict->base, error) < 0)
        return -1;
    trial->verdict->has_base_build = true;
    /* A carried harness is new, though both builds have it. */
    return options->carried.count ? 0 : compare_builds(trial, error);
}

static int on_found(void *context, const struct finding *finding, bool is_new, struct error *error)
{
    struct trial *trial = context;
    const struct campaign_listener *listener = &trial->options->campaign.listener;

    if (listener->found && listener->found(listener->context, finding, is_new, error) < 0)
        return -1;
    return sorting_admit(trial, finding, error);
}

static int ignore_found(void *context, const struct finding *finding, bool is_new,
                        struct error *error)
{
    (void)context, (void)finding, (void)is_new, (void)error;
    return 0;
}

/* An old bug must not end the search for new ones. */
static bool has_enough(void *context)
{
    const struct trial *trial = context;

    return trial->options->campaign.stop_on_finding && trial->has_suspect;
}

static struct campaign_options head_campaign(struct trial *trial)
{
    struct campaign_options options = trial->options->campaign;

    options.target = trial->head.options;
    options.change = trial->change;
    options.replays_first = true;
    options.stop_on_finding = false;
    options.listener =
        (struct campaign_listener){.found = on_found, .context = trial, .has_enough = has_enough};
    return options;
}

/* For the statuses of lines that only moved, and to see what libraries the inputs load. */
static int replay_only(struct trial *trial, struct error *error)
{
    struct campaign_options options = head_campaign(trial);
    struct stats stats;

    options.change = NULL;
    options.run_limit = 0;
    options.skips_minimizing = true;
    options.listener.found = ignore_found;
    if (!is_only_prose(trial->change) && trial->options->fuzz(options, &stats, error) < 0)
        return -1;
    return reach_assess(trial, error);
}

/* Takes what a campaign used off the limits. Returns whether anything is left of them. */
static bool spend(struct campaign_options *options, uint64_t runs, double seconds)
{
    uint64_t time = (uint64_t)(seconds * (double)SECOND);

    if (runs >= options->run_limit || (options->time_limit && time >= options->time_limit))
        return false;
    options->run_limit -= options->run_limit == NO_RUN_LIMIT ? 0 : runs;
    options->time_limit -= options->time_limit ? time : 0;
    return true;
}

/* With --stop-on-crash it goes on if the finding that stopped it proves to be an old one. */
static int fuzz_head(struct trial *trial, struct error *error)
{
    struct campaign_options options = head_campaign(trial);
    bool goes_on = true;

    spend(&options, trial->verdict->runs, trial->verdict->seconds);
    notice(&options.target.notices, "fuzzing the head, aimed at %u changed block%s",
           trial->marks.list.count, trial->marks.list.count == 1 ? "" : "s");
    while (goes_on) {
        struct stats stats;

        if (trial->options->fuzz(options, &stats, error) < 0)
            return -1;

        uint64_t runs = stats.execs - stats.earlier_execs;
        double seconds = stats.seconds - stats.earlier_seconds;
        bool was_stopped = has_enough(trial);

        trial->verdict->runs += runs;
        trial->verdict->seconds += seconds;
        if (is_interrupted(trial) || sorting_finish(trial, error) < 0)
            return -1;
        goes_on = was_stopped && !trial->has_suspect && spend(&options, runs, seconds);
    }
    return reach_assess(trial, error);
}

static enum result result_of(const struct trial *trial)
{
    bool is_touched = trial->marks.list.count;

    if (trial->has_suspect)
        return RESULT_FAIL;
    if (trial->options->requires_reach && !(is_touched && verdict_is_reached(trial->verdict)))
        return RESULT_NOT_REACHED;
    return is_touched ? RESULT_PASS : RESULT_UNTOUCHED;
}

static int conduct(struct trial *trial, struct error *error)
{
    if (load_change(trial, error) < 0 || store_create(&trial->store, error) < 0 ||
        build_both(trial, error) < 0)
        return -1;
    if (!trial->marks.list.count && replay_only(trial, error) < 0)
        return -1;
    if (!trial->marks.list.count)
        notice(&trial->head.options.notices, "%s touches no code in %s", trial->change->name,
               trial->verdict->program);
    else if (fuzz_head(trial, error) < 0)
        return -1;
    trial->verdict->result = result_of(trial);
    return 0;
}

int ci_run(const struct ci_options *options, struct verdict *verdict, struct error *error)
{
    struct trial trial = {options, .verdict = verdict};

    verdict->program = string_copy(options->campaign.target.argv[0]);
    verdict->folder = string_copy(options->campaign.folder);
    store_init(&trial.store, options->campaign.folder, options->campaign.corpus_folder);

    int status = conduct(&trial, error);

    if (is_interrupted(&trial))
        status = error_set(error, "interrupted, so there is no verdict\n"
                                  "Run the same command again: it keeps what has been found.");
    symptoms_free(&trial.on_base);
    marks_close(&trial.marks);
    side_close(&trial.base);
    side_close(&trial.head);
    change_free(trial.change);
    store_free(&trial.store);
    return status;
}
