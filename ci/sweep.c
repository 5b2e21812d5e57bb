#include "ci/sweep.h"

#include <stdlib.h>

#include "ci/known.h"
#include "ci/route.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/allowed_options.h"
#include "fuzzer/store/seed_archive.h"
#include "fuzzer/tuning.h"

#define SWEEP_TIME (2 * SECOND)

enum {
    MOST_SYMPTOMS = 256
};

static struct symptom *find_case(const struct judged *finding, const struct symptom *symptom)
{
    char name[HASH_NAME_SIZE], other[HASH_NAME_SIZE];

    case_name(case_view(&symptom->test), name);
    array_each(known, &finding->symptoms) {
        case_name(case_view(&known->test), other);
        if (strcmp(name, other) == 0 && (symptom_wanders(known) || !symptom_site(known) ||
                                         same_route(known, symptom, &(struct change){0})))
            return known;
    }
    return NULL;
}

/* Inputs that are tried on the head, for further ways in which its findings show. */
struct sweep {
    struct trial *trial;
    bool of_seeds;
    uint64_t deadline; /* after it, only those are replayed that fare worse than on the base */
    bool is_spare;     /* the seeds were recorded from the tests, and the sweep has an end */
    uint64_t end;      /* or 0 */
};

/* A fault that the campaign did not report still counts. */
static int save_missed(struct trial *trial, uint64_t bug, struct test_case test,
                       struct error *error)
{
    array_each(fault, &trial->head.replayer.faults) {
        struct finding finding = {fault, test, true, .target = trial->head.target};

        if (fault->bug != bug)
            continue;
        known_add(trial, &finding);
        return MIN(finding_save(&trial->store, &finding, error), 0);
    }
    return 0;
}

/* Takes over the symptom, which the file at `path` gave. */
static void add_symptom(const struct sweep *sweep, struct judged *finding, struct symptom symptom,
                        const char *path, bool is_seed)
{
    struct symptom *known = find_case(finding, &symptom);
    char *folder = path_join(sweep->trial->store.findings, finding->id);

    if (known) {
        symptom_free(&symptom);
    } else {
        array_push(&finding->symptoms, symptom);
        known = &finding->symptoms.items[finding->symptoms.count - 1];
    }
    /* A seed is held to a stricter proof than the one that it may have had as a finding's input. */
    if (is_seed && !known->is_seed) {
        known->is_seed = true;
        known->is_old = known->was_tried = false;
        known->proof = NONE;
    }
    if (!known->input_name && path_below(path, folder))
        known->input_name = string_copy(path_base(path));
    free(folder);
}

/* Returns 1 if the test case is worth its replays. */
static int is_worth_replaying(const struct sweep *sweep, struct test_case test, struct error *error)
{
    uint64_t max_size = sweep->trial->head.options.max_size;
    const struct target *target = sweep->trial->head.target;
    enum outcome head, base = OUTCOME_DONE;

    if (!sweep->of_seeds || test.input.size > (max_size ? max_size : LARGEST_USUAL_SEED))
        return 1;
    /* A program with its own main() shows no sign of a leak until it is replayed. */
    bool may_hide = sweep->trial->verdict.findings.count ||
                    (target->handshake.style == STYLE_FORK && target_checks_leaks(target));

    if (may_hide && clock_now() < sweep->deadline)
        return 1;
    /* The campaign has run it whole. */
    if (!sweep->trial->verdict.findings.count && !sweep->is_spare)
        return 0;
    if (side_glance(&sweep->trial->head, test, &head, error) < 0 ||
        (head != OUTCOME_DONE && side_glance(&sweep->trial->base, test, &base, error) < 0))
        return -1;
    return head != base;
}

static bool is_among(const struct trial *trial, const struct symptom *symptom,
                     const symptom_array *on_base)
{
    array_each(before, on_base)
        if (same_failure(symptom, before, &trial->change))
            return true;
    return false;
}

static bool survived(const symptom_array *shown)
{
    array_each(symptom, shown)
        if (!symptom->is_recovered && symptom->outcome != OUTCOME_LEAK)
            return false;
    return true;
}

static bool has_route(const symptom_array *known, const struct symptom *symptom)
{
    array_each(other, known)
        if (same_route(symptom, other, &(struct change){0}))
            return true;
    return !symptom_site(symptom);
}

/* Sorting comes again after each suspect, and nothing of a file has changed by then. */
static bool is_swept(struct trial *trial, const char *path, struct test_case test)
{
    char name[HASH_NAME_SIZE];

    case_name(test, name);
    return !table_add(&trial->swept, hash_combine(hash_text(path), hash_text(name)));
}

/* A finding keeps only those further symptoms that the same test case does not show on the base. */
static int take_case(void *context, const char *path, struct test_case test, struct error *error)
{
    const struct sweep *sweep = context;
    struct trial *trial = sweep->trial;
    symptom_array shown = {0}, on_base = {0};
    struct extras extras = test.extras ? *test.extras : (struct extras){0};

    if (!extras_keep_allowed(&extras, &trial->head.options.allowed_options))
        test.extras = &extras;

    int status = is_worth_replaying(sweep, test, error);

    if (status > 0 && is_swept(trial, path, test))
        status = 0;
    if (status > 0)
        status = side_replay(&trial->head, test, &shown, error);
    if (status > 0 && trial->base.target)
        status = side_replay(&trial->base, test, &on_base, error);
    array_each(symptom, &shown) {
        if (status >= 0 && !known_find(trial, symptom->bug, symptom->former_bug))
            status = save_missed(trial, symptom->bug, test, error);

        struct judged *finding = known_find(trial, symptom->bug, symptom->former_bug);

        if (finding && finding->symptoms.count < MOST_SYMPTOMS &&
            !is_among(trial, symptom, &on_base))
            add_symptom(sweep, finding, *symptom, path, sweep->of_seeds && survived(&on_base));
        else
            symptom_free(symptom);
    }
    array_free(&shown);
    /* The first by each route may be the proof for another test case. */
    array_each(before, &on_base)
        if (has_route(&trial->on_base, before))
            symptom_free(before);
        else
            array_push(&trial->on_base, *before);
    array_free(&on_base);
    return status < 0
               ? -1
               : *trial->options->project.interrupted || (sweep->end && clock_now() > sweep->end);
}

static int sweep_files(struct trial *trial, const struct input_files *files, bool of_seeds,
                       struct error *error)
{
    struct sweep sweep = {trial, of_seeds, .deadline = clock_now() + SWEEP_TIME};
    struct replay_loop loop = {take_case, &sweep, .cut = INPUT_LIMIT};

    return input_files_replay(files, &loop, error);
}

int sweep_paths(struct trial *trial, const string_array *paths, struct error *error)
{
    struct input_files files = {0};
    bool failed = input_files_add_all(&files, paths, error) < 0 ||
                  sweep_files(trial, &files, false, error) < 0;

    input_files_free(&files);
    return failed ? -1 : 0;
}

/* Tests can yield thousands of slow seeds. Those that there is time for are moved to `seeds`. */
static int sweep_spare_seeds(struct trial *trial, struct input_files *spare,
                             struct input_files *seeds, struct error *error)
{
    bool is_missed = trial->marks.list.count && !trial->verdict.blocks_reached;
    uint64_t now = clock_now(), time = is_missed ? SWEEP_TIME / 8 : SWEEP_TIME;
    struct sweep sweep = {trial, true, now + time / 2, true,
                          trial->head.options.spare_seed_time ? now + time : 0};
    struct replay_loop loop = {take_case, &sweep, .cut = INPUT_LIMIT};

    input_files_sort(spare);

    int status = input_files_replay(spare, &loop, error);

    for (uint32_t i = 0; i < MIN(loop.visited + loop.skipped, spare->files.count); i++) {
        array_push(&seeds->files, spare->files.items[i]);
        spare->files.items[i].path = NULL;
    }
    return status;
}

static int list_seeds(const struct trial *trial, struct input_files *seeds,
                      struct input_files *spare, struct error *error)
{
    const struct campaign_options *options = &trial->head.options;
    int status = seeds_list(seeds, &options->seed_folders, trial->store.root, error);
    uint32_t kept = 0;

    array_each(file, &seeds->files)
        if (options_spare(options, file->path))
            array_push(&spare->files, *file);
        else
            seeds->files.items[kept++] = *file;
    seeds->files.count = kept;
    return status;
}

int sweep_seeds(struct trial *trial, struct input_files *seeds, struct error *error)
{
    struct input_files spare = {0};
    bool failed = list_seeds(trial, seeds, &spare, error) < 0 ||
                  sweep_files(trial, seeds, true, error) < 0 ||
                  sweep_spare_seeds(trial, &spare, seeds, error) < 0;

    input_files_free(&spare);
    return failed ? -1 : 0;
}
