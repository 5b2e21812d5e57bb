#include "ci/sorting.h"

#include <stdlib.h>

#include "ci/base_search.h"
#include "ci/by_hand.h"
#include "ci/proof.h"
#include "ci/route.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"
#include "fuzzer/exec/allowed_options.h"
#include "fuzzer/exec/input_files.h"
#include "fuzzer/store/seed_archive.h"
#include "fuzzer/tuning.h"

#define SWEEP_TIME (2 * SECOND)

enum {
    MOST_SYMPTOMS = 256
};

static char *path_in_finding(const struct trial *trial, const struct judged *finding,
                             const char *name)
{
    return string_format("%s/%s/%s", trial->store.findings, finding->id, name);
}

static bool is_changed(const struct trial *trial, const struct spot *site)
{
    const struct map *map = &trial->head.target->program.map;
    const struct changed_file *file = change_find(&trial->change, site->file);

    if (file && hunks_add_line(&file->hunks, site->line))
        return true;
    array_each(mark, &trial->marks.list) {
        const struct map_function *function = map_function_of(map, mark->block);

        if (strcmp(map_text(map, function->name), site->function) == 0 &&
            path_has_tail(map_text(map, function->file), site->file))
            return true;
    }
    return false;
}

static enum standing standing_of(const struct trial *trial, const struct symptom *symptom)
{
    const struct spot *site = symptom_site(symptom);

    if (symptom->is_old)
        return STANDING_EXISTING;
    return !site || !trial->base.target || is_changed(trial, site) ? STANDING_NEW
                                                                   : STANDING_NEWLY_REACHABLE;
}

/* Whether all that is not old about it lies in unchanged code, behind a crash of the base. */
static bool was_hidden(const struct judged *finding)
{
    array_each(symptom, &finding->symptoms)
        if (!symptom->is_old && !symptom->was_hidden)
            return false;
    return finding->standing == STANDING_NEWLY_REACHABLE;
}

static void judge(const struct trial *trial, struct judged *finding)
{
    finding->standing = STANDINGS;
    for (uint32_t i = 0; i < finding->symptoms.count; i++) {
        enum standing standing = standing_of(trial, &finding->symptoms.items[i]);

        /* Of those that are alike, the finding's main input is the one to show. */
        bool is_main = finding->symptoms.items[i].input_name &&
                       strcmp(finding->symptoms.items[i].input_name, "input") == 0;

        if (standing < finding->standing || (standing == finding->standing && is_main))
            finding->standing = standing, finding->chief = i;
    }
    finding->is_accepted = strings_have(&trial->options->accepted, finding->id);
    finding->was_hidden = was_hidden(finding);
    finding->fails =
        !finding->is_accepted &&
        (!finding->was_hidden || trial->options->fail_on & FAIL_ON_HIDDEN) &&
        (!finding->is_from_draft || trial->options->fail_on & FAIL_ON_DRAFT) &&
        fail_on_counts(trial->options->fail_on, finding->standing, judged_chief(finding));
}

static struct judged *find_bug(const struct trial *trial, uint64_t bug, uint64_t former_bug)
{
    array_each(known, &trial->verdict.findings)
        if (known->symptoms.items->bug == bug || known->symptoms.items->bug == former_bug)
            return known;
    return NULL;
}

static struct judged *add_finding(struct trial *trial, const struct finding *finding)
{
    struct judged judged = {finding_id(finding->fault), string_copy(trial->program->name),
                            .is_reproduced = finding->reproduced,
                            .is_from_draft = trial->program->is_draft};

    array_push(&judged.symptoms, symptom_of(finding->fault, &finding->target->program,
                                            trial->head.root, finding->test));
    judged.symptoms.items->is_reproduced = finding->reproduced;
    array_push(&trial->verdict.findings, judged);
    return &trial->verdict.findings.items[trial->verdict.findings.count - 1];
}

int sorting_admit(struct trial *trial, const struct finding *finding, struct error *error)
{
    if (find_bug(trial, finding->fault->bug, finding->fault->bug))
        return 0;

    struct judged *judged = add_finding(trial, finding);
    int status = proof_by_same_case(trial, judged->symptoms.items, error);

    judge(trial, judged);
    trial->has_suspect |= judged->fails;
    return status < 0 ? -1 : judged->standing == STANDING_EXISTING && !judged->fails;
}

int sorting_admit_start(struct trial *trial, struct error *error)
{
    array_each(fault, &trial->head.replayer.faults) {
        struct finding finding = {
            fault, {text_bytes(""), NULL}, true, .target = trial->head.target};

        notice(&trial->head.options.target.notices, "%s fails before any input",
               trial->program->name);
        if (finding_save(&trial->store, &finding, error) < 0 ||
            sorting_admit(trial, &finding, error) < 0)
            return -1;
    }
    return 0;
}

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
        add_finding(trial, &finding);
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
        if (status >= 0 && !find_bug(trial, symptom->bug, symptom->former_bug))
            status = save_missed(trial, symptom->bug, test, error);

        struct judged *finding = find_bug(trial, symptom->bug, symptom->former_bug);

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

static int sweep_paths(struct trial *trial, const string_array *paths, struct error *error)
{
    struct input_files files = {0};
    bool failed = input_files_add_all(&files, paths, error) < 0 ||
                  sweep_files(trial, &files, false, error) < 0;

    input_files_free(&files);
    return failed ? -1 : 0;
}

static bool looks_old(const struct judged *finding)
{
    array_each(symptom, &finding->symptoms)
        if (!symptom->is_old)
            return false;
    return true;
}

/* A hang that is new already needs no more of its slow replays. */
static int list_own_inputs(const struct trial *trial, const struct judged *finding,
                           string_array *paths, struct error *error)
{
    char *folder = path_join(trial->store.findings, finding->id);
    string_array names = {0};
    int status = finding->symptoms.items->outcome >= OUTCOME_TIMEOUT && !looks_old(finding)
                     ? 0
                     : folder_list(folder, &names, error);

    array_each(name, &names)
        if (text_starts_with(*name, "input") || text_starts_with(*name, "original"))
            array_push(paths, path_join(folder, *name));
    string_array_free(&names);
    free(folder);
    return status;
}

/* One finding holds many faults, and a new one may hide among the old. */
static int gather_symptoms(struct trial *trial, struct error *error)
{
    char *suspects = path_join(trial->store.root, SUSPECTS_FOLDER);
    string_array paths = {0};
    int status = 0;

    array_each(finding, &trial->verdict.findings)
        status = status < 0 ? -1 : list_own_inputs(trial, finding, &paths, error);
    if (folder_exists(suspects))
        array_push(&paths, string_copy(suspects));
    if (status == 0)
        status = sweep_paths(trial, &paths, error);

    folder_remove(suspects);
    string_array_free(&paths);
    free(suspects);
    return status;
}

/* Once one symptom stays open the finding is new, and the rest cannot change that. */
static int prove(struct trial *trial, struct judged *finding, struct error *error)
{
    array_each(symptom, &finding->symptoms) {
        if (!symptom->is_old && proof_by_other_case(trial, symptom, error) < 0)
            return -1;
        if (!symptom->is_old && !symptom->was_hidden)
            break;
    }
    return 0;
}

/* An input that an earlier run found for the base saves the search for one. */
static int recall_base_input(struct trial *trial, const struct judged *finding, struct error *error)
{
    char *saved = path_in_finding(trial, finding, BASE_INPUT);
    int status = !looks_old(finding) && file_exists(saved)
                     ? side_replay_file(&trial->base, saved, &trial->on_base, error)
                     : 0;

    free(saved);
    return MIN(status, 0);
}

static int look_on_base(struct trial *trial, struct error *error)
{
    array_each(finding, &trial->verdict.findings) {
        array_each(symptom, &finding->symptoms)
            if (proof_by_same_case(trial, symptom, error) < 0)
                return -1;
        if (recall_base_input(trial, finding, error) < 0)
            return -1;
    }
    if (base_search(trial, error) < 0)
        return -1;
    array_each(finding, &trial->verdict.findings)
        if (prove(trial, finding, error) < 0)
            return -1;
    return 0;
}

static int save_beside(const struct trial *trial, const struct judged *finding, const char *name,
                       const struct symptom *symptom, struct error *error)
{
    char *path = path_in_finding(trial, finding, name);
    int status = case_write(path, trial->store.staging, case_view(&symptom->test), error);

    free(path);
    return status;
}

/* The reports name the input that decided the standing, so that one must be in the folder. */
static int save_evidence(const struct trial *trial, struct judged *finding, struct error *error)
{
    struct symptom *chief = &finding->symptoms.items[finding->chief];
    char name[HASH_NAME_SIZE];

    if (chief->proof != NONE &&
        save_beside(trial, finding, BASE_INPUT, &trial->on_base.items[chief->proof], error) < 0)
        return -1;
    if (chief->input_name || !finding->chief)
        return 0;
    case_name(case_view(&chief->test), name);
    chief->input_name = string_format("input-%.8s", name);
    return save_beside(trial, finding, chief->input_name, chief, error);
}

static int judge_all(struct trial *trial, struct error *error)
{
    if (trial->base.target && look_on_base(trial, error) < 0)
        return -1;
    trial->has_suspect = false;
    array_each(finding, &trial->verdict.findings) {
        judge(trial, finding);
        trial->has_suspect |= finding->fails;
    }
    return 0;
}

/* A finding that was let through would show again by hand, and a hang would take long to. */
static bool needs_run_by_hand(const struct trial *trial)
{
    array_each(finding, &trial->verdict.findings)
        if (finding->standing != STANDING_EXISTING ||
            judged_chief(finding)->outcome >= OUTCOME_TIMEOUT)
            return false;
    return true;
}

static int admit_by_hand(struct trial *trial, const struct by_hand_failure *failure,
                         struct test_case test, struct error *error)
{
    const struct fault *chief = failure->faults.items, *fault;
    int repeats =
        question_shows(replay_question(&trial->head.replayer), test, chief->variant, &fault, error);
    struct finding finding = {repeats > 0 ? fault : chief, test, repeats > 0, trial->head.target,
                              buffer_bytes(&failure->hints)};

    if (repeats < 0 || find_bug(trial, chief->bug, chief->former_bug))
        return MIN(repeats, 0);

    struct judged *judged = add_finding(trial, &finding);

    judged->symptoms.items->is_seed = judged->symptoms.items->was_tried = true;
    judge(trial, judged);
    trial->has_suspect |= judged->fails;
    return MIN(finding_save(&trial->store, &finding, error), 0);
}

static int run_by_hand(struct trial *trial, const struct input_files *seeds, struct error *error)
{
    struct by_hand_failure failure = {0};
    struct owned_case test = {0};
    int status = needs_run_by_hand(trial) ? by_hand_compare(trial, seeds, &failure, error) : 0;

    if (status > 0) {
        input_read_or_skip(failure.last_seed, INPUT_LIMIT, &test, NULL);
        status = admit_by_hand(trial, &failure, case_view(&test), error);
    }
    case_free(&test);
    by_hand_failure_free(&failure);
    return status;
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

/* Before a change is let through, every seed must bear that out. */
static int check_seeds(struct trial *trial, struct error *error)
{
    struct input_files seeds = {0}, spare = {0};
    bool failed = list_seeds(trial, &seeds, &spare, error) < 0 ||
                  sweep_files(trial, &seeds, true, error) < 0 ||
                  sweep_spare_seeds(trial, &spare, &seeds, error) < 0 ||
                  judge_all(trial, error) < 0 || run_by_hand(trial, &seeds, error) < 0;

    input_files_free(&spare);
    input_files_free(&seeds);
    return failed ? -1 : 0;
}

int sorting_finish(struct trial *trial, struct error *error)
{
    if (trial->cannot_start)
        return 0;
    if (gather_symptoms(trial, error) < 0 || judge_all(trial, error) < 0)
        return -1;
    if (!trial->has_suspect && trial->base.target && !trial->is_same &&
        check_seeds(trial, error) < 0)
        return -1;
    array_each(finding, &trial->verdict.findings)
        if (save_evidence(trial, finding, error) < 0)
            return -1;
    return 0;
}
