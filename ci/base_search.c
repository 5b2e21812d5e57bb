#include "ci/base_search.h"

#include <stdlib.h>

#include "ci/proof.h"
#include "ci/route.h"
#include "common/base/file.h"

#define LEAST_BASE_TIME (3 * SECOND)

static void aim_at(struct saved_patch *aim, const struct map *map, uint32_t block, uint32_t line)
{
    const struct map_function *function = map_function_of(map, block);

    array_push(&aim->marks, {intern_text(&aim->strings, map_text(map, function->file)),
                             intern_text(&aim->strings, map_text(map, function->name)), 0, line,
                             map->blocks.items[block].fingerprint});
}

static void aim_at_lines(struct saved_patch *aim, const struct map *map,
                         const struct map_function *function, struct range lines)
{
    range_each(block, function->blocks) {
        range_each(i, map->blocks.items[block].lines) {
            struct place place = map->lines.items[i].place;

            if (place.file == function->file && place.line - lines.first < lines.count)
                aim_at(aim, map, block, place.line);
        }
    }
}

/* The site's old lines, or else all of its function. There may be neither. */
static void aim_at_site(const struct trial *trial, const struct spot *site, struct saved_patch *aim)
{
    const struct map *map = &trial->base.target->program.map;
    const struct changed_file *file = change_find(&trial->change, site->file);
    struct range lines =
        file ? hunks_old_lines(&file->hunks, site->line) : (struct range){site->line, 1};
    uint32_t before = aim->marks.count;

    array_each(function, &map->functions)
        if (path_has_tail(map_text(map, function->file), file ? file->old_path : site->file))
            aim_at_lines(aim, map, function, lines);
    if (aim->marks.count > before)
        return;
    array_each(function, &map->functions)
        if (strcmp(map_text(map, function->name), site->function) == 0)
            aim_at_lines(aim, map, function, (struct range){1, function->last_line});
}

static int on_found(void *context, const struct finding *finding, bool is_new, struct error *error)
{
    struct trial *trial = context;

    (void)is_new, (void)error;
    array_push(&trial->on_base, symptom_of(finding->fault, &finding->target->program,
                                           trial->base.root, finding->test));
    trial->on_base.items[trial->on_base.count - 1].is_reproduced = finding->reproduced;
    return 0;
}

/* Figures about "changed blocks" would be taken for the head's. */
static void show_nothing(void *context, const struct stats *stats)
{
    (void)context, (void)stats;
}

static bool is_sought(const struct trial *trial, const struct symptom *symptom)
{
    bool is_excused = symptom->was_hidden && !(trial->options->fail_on & FAIL_ON_HIDDEN);

    return !symptom->is_old && !is_excused && !symptom->was_sought &&
           route_may_be_old(symptom, &trial->change) && !proof_is_in_sight(trial, symptom);
}

static bool has_enough(void *context)
{
    const struct trial *trial = context;

    array_each(finding, &trial->verdict.findings)
        array_each(symptom, &finding->symptoms)
            if (is_sought(trial, symptom))
                return false;
    return true;
}

/* The checks are costly, and only find what took one of them on the head. */
static unsigned checks_needed(const struct trial *trial)
{
    unsigned checks = 0;

    array_each(finding, &trial->verdict.findings) {
        array_each(symptom, &finding->symptoms) {
            if (is_sought(trial, symptom) && symptom->test.extras.injection.call)
                checks |= CHECK_INJECTED;
            if (is_sought(trial, symptom) && symptom->test.extras.compares_fills)
                checks |= CHECK_UNINITIALIZED;
        }
    }
    return checks;
}

static uint64_t base_time(const struct ci_options *options)
{
    uint64_t head = options->campaign.time_limit;

    return options->base_time ? options->base_time : MAX(head / 6, MIN(head, LEAST_BASE_TIME));
}

/* The findings' inputs are the best seeds, but their folders also hold reports. */
static int save_seeds(const struct trial *trial, const struct store *store, struct error *error)
{
    if (store_create(store, error) < 0)
        return -1;
    array_each(finding, &trial->verdict.findings)
        array_each(symptom, &finding->symptoms)
            if (!symptom->is_old && store_save_case(store, case_view(&symptom->test), error) < 0)
                return -1;
    return 0;
}

static int fuzz_base(struct trial *trial, const struct store *store, struct saved_patch *aim,
                     struct error *error)
{
    const struct ci_options *ci = trial->options;
    struct change change = {.name = "the findings' sites", .saved = aim};
    struct campaign_options options = trial->base.options;
    struct stats stats;

    options.folder = store->root;
    options.corpus_folder = options.patch_log = NULL;
    options.change = &change;
    options.time_limit = base_time(ci);
    options.spare_seed_time = MIN(options.spare_seed_time, options.time_limit / 3);
    options.replays_first = true;
    options.stop_on_finding = false;
    options.skips_minimizing = true;
    options.checks &= checks_needed(trial);
    options.listener = (struct campaign_listener){
        .progress = show_nothing, .found = on_found, .context = trial, .has_enough = has_enough};
    options.seed_folders = (string_array){0};
    array_push(&options.seed_folders, trial->store.corpus);
    array_each(folder, &trial->head.options.seed_folders)
        array_push(&options.seed_folders, *folder);

    int status = ci->fuzz(options, &stats, error);

    array_free(&options.seed_folders);
    return status;
}

/* The listener hears of a bug once, though it may show on several lines. */
static int replay_other_lines(struct trial *trial, const struct store *store, struct error *error)
{
    string_array paths = {0};
    int status = findings_list_inputs(store, &paths, error);

    array_each(path, &paths)
        if (status >= 0 && strcmp(path_base(*path), "input") != 0)
            status = side_replay_file(&trial->base, *path, &trial->on_base, error);
    string_array_free(&paths);
    return MIN(status, 0);
}

int base_search(struct trial *trial, struct error *error)
{
    char *folder = path_join(trial->store.root, ".base-search");
    struct saved_patch aim = {0};
    struct store store;
    bool failed = false;

    array_each(finding, &trial->verdict.findings)
        array_each(symptom, &finding->symptoms)
            if (is_sought(trial, symptom))
                aim_at_site(trial, symptom_site(symptom), &aim);
    folder_remove(folder);
    store_init(&store, folder, NULL);
    if (aim.marks.count) {
        notice(&trial->head.options.target.notices,
               "fuzzing the base, to see whether it fails there too");
        failed = save_seeds(trial, &store, error) < 0 ||
                 fuzz_base(trial, &store, &aim, error) < 0 ||
                 replay_other_lines(trial, &store, error) < 0;
    }
    array_each(finding, &trial->verdict.findings)
        array_each(symptom, &finding->symptoms)
            symptom->was_sought = true;
    folder_remove(folder);
    store_free(&store);
    saved_patch_free(&aim);
    free(folder);
    return failed ? error_set(error, "on the base, %s", error->message) : 0;
}
