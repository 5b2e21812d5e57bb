/* Sorts the head's findings into new, newly reachable and existing. */
#include "ci/trial.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/text.h"

static const struct symptom *find_on_base(const struct trial *trial, const struct symptom *symptom)
{
    array_each(before, &trial->on_base)
        if (symptom_persists(symptom, before, trial->change))
            return before;
    return NULL;
}

bool sorting_match(struct trial *trial)
{
    bool has_all = true;

    array_each(finding, &trial->verdict->findings) {
        array_each(symptom, &finding->symptoms) {
            symptom->is_on_base = symptom->is_on_base || find_on_base(trial, symptom);
            has_all &= symptom->is_on_base;
        }
    }
    return has_all;
}

static char *path_in_finding(const struct trial *trial, const struct judged *finding,
                             const char *name)
{
    return string_format("%s/%s/%s", trial->store.findings, finding->id, name);
}

/* The input itself, and then one that an earlier run found for the base. */
static int try_on_base(struct trial *trial, const struct judged *finding, struct symptom *symptom,
                       struct error *error)
{
    if (!trial->base.target)
        return 0;

    char *saved = path_in_finding(trial, finding, BASE_INPUT);
    int status = side_replay(&trial->base, case_view(&symptom->test), &trial->on_base, error);

    if (status >= 0 && !find_on_base(trial, symptom) && file_exists(saved))
        status = side_replay_file(&trial->base, saved, &trial->on_base, error);
    symptom->is_on_base = find_on_base(trial, symptom) != NULL;
    free(saved);
    return MIN(status, 0);
}

static bool is_changed(const struct trial *trial, const struct spot *site)
{
    const struct map *map = &trial->head.target->program.map;
    const struct changed_file *file = change_find(trial->change, site->file);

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

    if (symptom->is_on_base)
        return STANDING_EXISTING;
    return !site || !trial->base.target || is_changed(trial, site) ? STANDING_NEW
                                                                   : STANDING_NEWLY_REACHABLE;
}

static void judge(const struct trial *trial, struct judged *finding)
{
    finding->standing = STANDINGS;
    for (uint32_t i = 0; i < finding->symptoms.count; i++) {
        enum standing standing = standing_of(trial, &finding->symptoms.items[i]);

        if (standing < finding->standing)
            finding->standing = standing, finding->chief = i;
    }
    finding->fails =
        fail_on_counts(trial->options->fail_on, finding->standing, judged_chief(finding)->outcome);
}

int sorting_admit(struct trial *trial, const struct finding *finding, struct error *error)
{
    struct judged judged = {finding_id(finding->fault), .is_reproduced = finding->reproduced};

    array_each(known, &trial->verdict->findings) {
        if (strcmp(known->id, judged.id) == 0) {
            free(judged.id);
            return 0;
        }
    }
    array_push(&judged.symptoms, symptom_of(finding->fault, &finding->target->program,
                                            trial->head.root, finding->test));

    int status = try_on_base(trial, &judged, judged.symptoms.items, error);

    judge(trial, &judged);
    trial->has_suspect |= judged.fails;
    array_push(&trial->verdict->findings, judged);
    return status;
}

static struct symptom *find_on_line(const struct judged *finding, const struct symptom *symptom)
{
    const struct spot *site = symptom_site(symptom);

    array_each(known, &finding->symptoms)
        if (!site || !symptom_site(known) || symptom_site(known)->line == site->line)
            return known;
    return NULL;
}

/* Takes over a symptom that the file `name` of the finding's folder gave on the head. */
static int add_symptom(struct trial *trial, struct judged *finding, struct symptom symptom,
                       const char *name, struct error *error)
{
    bool is_of_finding = symptom.bug == finding->symptoms.items->bug;
    struct symptom *known = find_on_line(finding, &symptom);

    if (!is_of_finding || (known && known->input_name)) {
        symptom_free(&symptom);
        return 0;
    }
    symptom.input_name = string_copy(name);

    /* A smaller input of a known line may fail on the base where the first did not. */
    int status = known && known->is_on_base ? 0 : try_on_base(trial, finding, &symptom, error);

    if (known) {
        symptom.is_on_base |= known->is_on_base;
        symptom_free(known);
        *known = symptom;
    } else {
        array_push(&finding->symptoms, symptom);
    }
    return status;
}

/* One finding holds all faults of a kind in a function, and a new one may hide among the old. */
static int gather_symptoms(struct trial *trial, struct judged *finding, struct error *error)
{
    char *folder = path_join(trial->store.findings, finding->id);
    string_array names = {0};
    int status = folder_list(folder, &names, error);

    array_each(name, &names) {
        char *path = path_join(folder, *name);
        symptom_array shown = {0};

        if (status >= 0 && text_starts_with(*name, "input"))
            status = side_replay_file(&trial->head, path, &shown, error);
        if (shown.count)
            status = add_symptom(trial, finding, shown.items[0], *name, error);
        array_free(&shown);
        free(path);
    }
    string_array_free(&names);
    free(folder);
    return MIN(status, 0);
}

static int save_base_input(const struct trial *trial, const struct judged *finding,
                           struct error *error)
{
    const struct symptom *proof = find_on_base(trial, judged_chief(finding));
    char *path = path_in_finding(trial, finding, BASE_INPUT);
    int status = proof ? case_write(path, trial->store.staging, case_view(&proof->test), error) : 0;

    free(path);
    return status;
}

static int by_standing(const void *left, const void *right)
{
    const struct judged *a = left, *b = right;

    return a->standing != b->standing ? ORDER(a->standing, b->standing) : strcmp(a->id, b->id);
}

int sorting_finish(struct trial *trial, struct error *error)
{
    /* A hang has no lines to tell apart, and each replay of it takes long. */
    array_each(finding, &trial->verdict->findings)
        if (finding->symptoms.items->outcome < OUTCOME_TIMEOUT &&
            gather_symptoms(trial, finding, error) < 0)
            return -1;
    if (!sorting_match(trial) && trial->base.target && base_search(trial, error) < 0)
        return -1;
    trial->has_suspect = false;
    array_each(finding, &trial->verdict->findings) {
        judge(trial, finding);
        trial->has_suspect |= finding->fails;
        if (save_base_input(trial, finding, error) < 0)
            return -1;
    }
    array_sort(&trial->verdict->findings, by_standing);
    return 0;
}
