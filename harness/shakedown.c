/* A short campaign on the draft itself. It finds better samples, and what the samples had missed.
 */
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "fuzzer/campaign.h"
#include "fuzzer/exec/observations.h"
#include "harness/drafter.h"
#include "harness/write.h"

enum {
    FINDING_LIMIT = 6,
    FAILURE_LIMIT = 100, /* each costs a process, and most are the same bug again */
    CORPUS_SAMPLES = 20,
    LEAST_MAX_SIZE = 1024,
    SHARE_OF_TIME = 16, /* a campaign takes at most this part of the time limit */
};

struct entry_cover {
    struct buffer input;
    index_array blocks;
};

typedef ARRAY(struct entry_cover) cover_array;

struct watch {
    uint64_t deadline; /* which, unlike a campaign's limit, also holds while it replays */
    struct samples *failing;
    uint64_t failures;
};

static void count_failures(void *context, const struct stats *stats)
{
    ((struct watch *)context)->failures = stats->failures;
}

static int keep_finding(void *context, const struct finding *finding, bool is_new,
                        struct error *error)
{
    (void)is_new, (void)error;
    samples_add(((struct watch *)context)->failing, finding->test.input);
    return 0;
}

static bool has_enough(void *context)
{
    const struct watch *watch = context;

    return watch->failing->count >= FINDING_LIMIT || watch->failures >= FAILURE_LIMIT ||
           clock_now() > watch->deadline;
}

/* Long inputs cost most of a short campaign's time, and show no more misuse. */
static uint64_t max_size_for(const struct samples *samples)
{
    uint64_t size = LEAST_MAX_SIZE;

    for (uint32_t i = 0; i < samples->count; i++)
        size = MAX(size, samples->inputs[i].size);
    return size;
}

static int save_samples(const struct samples *samples, const char *folder, struct error *error)
{
    int status = folder_create(folder, error);

    for (uint32_t i = 0; i < samples->count && status == 0; i++) {
        char *path = string_format("%s/%u", folder, i);

        status = file_replace(path, NULL, buffer_bytes(&samples->inputs[i]), error);
        free(path);
    }
    return status;
}

static int fuzz(struct drafter *drafter, const char *corpus, uint64_t runs, struct samples *failing,
                struct error *error)
{
    struct workshop *workshop = &drafter->workshop;
    char *folder = path_join(workshop->folder, "campaign"),
         *seeds = path_join(workshop->folder, "seeds");
    struct watch watch = {clock_now() + 3 * workshop->time_limit / SHARE_OF_TIME, failing, 0};
    struct campaign_options options = {
        .target = workshop_program(workshop),
        .folder = folder,
        .corpus_folder = corpus,
        .seed_folders = {&seeds, 1, 1},
        .time_limit = workshop->time_limit / SHARE_OF_TIME,
        .replays_first = true,
        .run_limit = runs,
        .seed = 1,
        .max_size = max_size_for(&drafter->samples),
        .skips_minimizing = true,
        .interrupted = workshop->options->interrupted,
        .listener = {.progress = count_failures,
                     .found = keep_finding,
                     .context = &watch,
                     .has_enough = has_enough},
    };
    bool is_ready =
        folder_create(corpus, error) == 0 && save_samples(&drafter->samples, seeds, error) == 0;
    struct campaign *campaign = is_ready ? campaign_open(&options, error) : NULL;
    int status = campaign ? campaign_run(campaign, error) : -1;

    campaign_close(campaign);
    folder_remove(folder);
    free(folder);
    free(seeds);
    return status;
}

static int replay_entry(struct drafter *drafter, struct executor *executor, struct target *target,
                        struct entry_cover *entry, struct error *error)
{
    index_array features = {0};
    struct run run;

    if (executor_run_case(executor, (struct test_case){.input = buffer_bytes(&entry->input)}, &run,
                          error) < 0)
        return -1;
    if (!run.is_void && !run_failed(&run))
        executor_features(executor, &features);
    array_each(feature, &features) {
        uint32_t block = survey_block(&drafter->api, &target->program, *feature);

        if (block != NONE)
            array_push(&entry->blocks, block);
    }
    array_free(&features);
    return 0;
}

static int replay_corpus(struct drafter *drafter, const char *corpus, cover_array *entries,
                         struct error *error)
{
    struct target_options options = workshop_program(&drafter->workshop);
    struct target *target = target_open(&options, error);
    struct executor *executor =
        target ? executor_create(target, (struct executor_plan){0}, error) : NULL;
    string_array names = {0};
    int status = executor ? folder_list(corpus, &names, error) : -1;

    for (uint32_t i = 0; i < names.count && status == 0; i++) {
        char *path = path_join(corpus, names.items[i]);
        struct entry_cover entry = {0};

        if (names.items[i][0] != '.' &&
            (status = file_read_start(path, SAMPLE_SIZE_LIMIT, &entry.input, error)) == 0)
            status = replay_entry(drafter, executor, target, &entry, error);
        array_push(entries, entry);
        free(path);
    }
    string_array_free(&names);
    executor_free(executor);
    target_close(target);
    return status;
}

static const struct entry_cover *most_new(const struct drafter *drafter, const cover_array *entries)
{
    const struct entry_cover *best = NULL;
    uint32_t most = 0;

    array_each(entry, entries) {
        uint32_t count = 0;

        array_each(block, &entry->blocks)
            count += !drafter->is_covered[*block];
        if (count > most) {
            most = count;
            best = entry;
        }
    }
    return best;
}

/* Marks what the corpus covers, and takes as samples the entries that cover most of that. */
static int learn_from_corpus(struct drafter *drafter, const char *corpus, struct error *error)
{
    cover_array entries = {0};
    int status = replay_corpus(drafter, corpus, &entries, error);
    const struct entry_cover *best;

    uncover_all(drafter);
    for (unsigned left = CORPUS_SAMPLES; left && (best = most_new(drafter, &entries)); left--) {
        samples_add(&drafter->samples, buffer_bytes(&best->input));
        array_each(block, &best->blocks)
            cover(drafter, *block);
    }
    array_each(entry, &entries) {
        array_each(block, &entry->blocks)
            cover(drafter, *block);
        buffer_free(&entry->input);
        array_free(&entry->blocks);
    }
    array_free(&entries);
    return status;
}

/* Returns 1 if it changed the draft. The first scenario is the best, and gets the benefit of doubt.
 */
static int remove_failures(struct drafter *drafter, const struct samples *failing,
                           struct error *error)
{
    scenario_array *scenarios = &drafter->scenarios;
    bool has_changed = false;

    for (uint32_t i = scenarios->count; i--;) {
        struct scenario *scenario = &scenarios->items[i];
        uint32_t calls = scenario->count, faults = drafter->faults.count;
        enum blame blame = BLAME_NONE;

        if (remove_failing_steps(drafter, scenario, failing, &blame, error) < 0)
            return -1;
        has_changed |= scenario->count < calls;
        for (uint32_t j = 0; blame >= BLAME_EITHER && j < failing->count; j++)
            samples_add(&drafter->doubtful, buffer_bytes(&failing->inputs[j]));
        if (blame < (i ? BLAME_EITHER : BLAME_FORBIDDEN))
            continue;
        note_reason(drafter, scenario_step(scenario, 0)->function,
                    string_format("fuzzing it ended in %s",
                                  blame == BLAME_FORBIDDEN
                                      ? "an attempt to use the network, a command or a file"
                                  : faults < drafter->faults.count ? drafter->faults.items[faults]
                                                                   : "a failure"));
        while (drafter->faults.count > faults)
            free(drafter->faults.items[--drafter->faults.count]);
        memmove(scenario, scenario + 1, (--scenarios->count - i) * sizeof *scenario);
        has_changed = true;
    }
    return has_changed;
}

int shake_down(struct drafter *drafter, uint64_t runs, struct error *error)
{
    char *corpus = path_join(drafter->workshop.folder, "corpus");
    struct buffer source = {0};
    struct samples failing = {0};

    progress(drafter, "fuzzing the draft");
    write_draft(&drafter->workshop, &drafter->api, &drafter->scenarios, &source);

    int status = workshop_link(&drafter->workshop, buffer_text(&source), error);

    if (status == 0)
        status = fuzz(drafter, corpus, runs, &failing, error);
    if (status == 0)
        status = learn_from_corpus(drafter, corpus, error);
    if (status == 0 && failing.count)
        status = remove_failures(drafter, &failing, error);
    samples_free(&failing);
    buffer_free(&source);
    free(corpus);
    return status;
}
