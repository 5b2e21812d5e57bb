#include "ci/sorting.h"

#include <stdlib.h>

#include "ci/base_search.h"
#include "ci/by_hand.h"
#include "ci/known.h"
#include "ci/proof.h"
#include "ci/sweep.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"
#include "fuzzer/exec/input_files.h"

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

int sorting_admit(struct trial *trial, const struct finding *finding, struct error *error)
{
    if (known_find(trial, finding->fault->bug, finding->fault->bug))
        return 0;

    struct judged *judged = known_add(trial, finding);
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

    if (repeats < 0 || known_find(trial, chief->bug, chief->former_bug))
        return MIN(repeats, 0);

    struct judged *judged = known_add(trial, &finding);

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

/* Before a change is let through, every seed must bear that out. */
static int check_seeds(struct trial *trial, struct error *error)
{
    struct input_files seeds = {0};
    bool failed = sweep_seeds(trial, &seeds, error) < 0 || judge_all(trial, error) < 0 ||
                  run_by_hand(trial, &seeds, error) < 0;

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
