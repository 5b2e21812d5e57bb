#include "fuzzer/oracles/comparison.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "fuzzer/exec/allowed_options.h"

#define COUNT_PERIOD SECOND

static const enum costly_check checks[DIFFERENCE_KINDS] = {CHECK_BEHAVIOR, CHECK_SLOWDOWN};

void comparison_close(struct comparison *comparison)
{
    blame_close(&comparison->blame);
    pair_close(&comparison->pair);
    case_free(&comparison->failed);
    table_free(&comparison->reported);
    table_free(&comparison->counted);
}

static int recheck(const struct comparison_method *method, void *self, const char *path,
                   const struct comparison *comparison, struct error *error)
{
    const struct search *search = comparison->search;
    struct owned_case test = {0};
    struct error ignored;
    /* A difference that needs an option which is no longer allowed does not stand. */
    int holds = case_read(path, 0, &test, &ignored) < 0 ||
                        !extras_keep_allowed(&test.extras, &search->options->allowed_options)
                    ? 0
                    : method->recheck(self, case_view(&test), error);
    char *folder = path_parent(path);

    if (holds == 0 && !search_is_interrupted(search) && !pair_is_out_of_time(&comparison->pair))
        folder_remove(folder);
    free(folder);
    case_free(&test);
    return holds;
}

/* What an earlier campaign of this run has reported needs no second report. */
static int take_up_earlier(struct comparison *comparison, const struct comparison_method *method,
                           void *self, struct error *error)
{
    struct differences standing = {0};
    string_array paths = {0};
    int status = differences_load(comparison->store->root, method->kind, &standing, error);

    array_each(difference, &standing.list)
        table_add(&comparison->reported, hash_text(difference->id));
    differences_list_inputs(comparison->store->root, method->kind, &paths);
    array_each(path, &paths)
        if (status >= 0)
            status = recheck(method, self, *path, comparison, error);
    string_array_free(&paths);
    differences_free(&standing);
    return MIN(status, 0);
}

/* A base that cannot be run is no reason to stop looking for crashes. */
static int start(struct comparison *comparison, const struct comparison_method *method, void *self,
                 struct error *error)
{
    const struct search *search = comparison->search;

    comparison->kind = method->kind;
    comparison->count_name = hash_combine(clock_now(), (uint64_t)getpid());
    comparison->rng.state = hash_combine(search->rng.state, method->kind);
    if (pair_open(&comparison->pair, search, method->kind == DIFFERENCE_SLOWDOWN, error) < 0) {
        if (!search_is_interrupted(search))
            notice(&search->options->target.notices,
                   "the %s of head and base cannot be compared: %s",
                   method->kind == DIFFERENCE_SLOWDOWN ? "costs" : "results", error->message);
        comparison->is_off = true;
        return 0;
    }
    comparison->is_open = true;
    if (blame_open(&comparison->blame, search->options->change, &search->target->program, error) <
            0 ||
        (method->open && method->open(self, error) < 0))
        return -1;
    return take_up_earlier(comparison, method, self, error);
}

static bool begin_step(struct comparison *comparison, enum costly_check check)
{
    enum occasion at_end = comparison->has_suspect ? AT_END_WITH_SUSPECT : AT_END;

    return allowance_begin_step(&comparison->confirmer->allowance, comparison->search, check,
                                comparison->is_last ? at_end : BETWEEN_TURNS);
}

static int take_steps(struct comparison *comparison, const struct comparison_method *method,
                      void *self, struct error *error)
{
    struct allowance *allowance = &comparison->confirmer->allowance;
    enum costly_check check = checks[method->kind];
    int status = 1;

    while (status > 0 && !comparison->has_failed && begin_step(comparison, check)) {
        comparison->pair.effort = 0;
        status = method->step(self, error);
        if (status)
            allowance_charge(allowance, comparison->search, check, comparison->pair.effort);
        else
            allowance_note_no_work(allowance, check);
    }
    return MIN(status, 0);
}

static int save_count(struct comparison *comparison, struct error *error)
{
    if (!clock_is_due(&comparison->count_due, clock_now(), COUNT_PERIOD) && !comparison->is_last)
        return 0;
    return differences_save_count(comparison->store, comparison->kind, comparison->count_name,
                                  comparison->counted.count, error);
}

int comparison_catch_up(struct comparison *comparison, const struct comparison_method *method,
                        void *self, struct confirmer *confirmer, bool is_last,
                        struct test_case *harmless, struct error *error)
{
    const struct campaign_options *options = confirmer->search->options;
    enum costly_check check = checks[method->kind];

    comparison->confirmer = confirmer;
    comparison->search = confirmer->search;
    comparison->store = confirmer->store;
    comparison->is_last = is_last;
    if (options->base && options->checks & check && !comparison->is_open && !comparison->is_off &&
        begin_step(comparison, check) && start(comparison, method, self, error) < 0)
        return -1;
    if (!comparison->is_open) {
        allowance_note_no_work(&confirmer->allowance, check);
        return 0;
    }
    if (take_steps(comparison, method, self, error) < 0 || save_count(comparison, error) < 0)
        return -1;
    if (!comparison->has_failed)
        return 0;
    comparison->has_failed = false;
    *harmless = case_view(&comparison->failed);
    return 1;
}

int comparison_run_head(struct comparison *comparison, struct request request, struct error *error)
{
    const struct run *run = &comparison->pair.head.run;
    int ended = pair_run(&comparison->pair, &comparison->pair.head, request, error);

    if (ended == 0 && !run->is_void && !run->stopped_early &&
        run->test.input.size <= comparison->search->max_size) {
        case_assign(&comparison->failed, run->test);
        comparison->has_failed = true;
    }
    return ended;
}

void comparison_count(struct comparison *comparison, struct test_case test)
{
    char name[HASH_NAME_SIZE];

    case_name(test, name);
    table_add(&comparison->counted, hash_text(name));
}

static const char *function_name(const struct comparison *comparison, uint32_t mark)
{
    const struct blame *blame = &comparison->blame;

    return mark == NONE ? NULL : map_text(&blame->program->map, blame_function(blame, mark)->name);
}

bool comparison_has_reported(const struct comparison *comparison, uint32_t mark, uint64_t group)
{
    char *id = difference_id(comparison->kind, function_name(comparison, mark), group);
    bool has_reported = table_get(&comparison->reported, hash_text(id)) != NONE;

    free(id);
    return has_reported;
}

int comparison_report(struct comparison *comparison, uint32_t mark, uint64_t group,
                      struct difference difference, struct test_case test, struct error *error)
{
    difference.id = difference_id(comparison->kind, function_name(comparison, mark), group);
    if (mark != NONE) {
        difference.function = string_copy(function_name(comparison, mark));
        difference.file = string_copy(comparison->blame.marks.list.items[mark].file);
        difference.line = comparison->blame.marks.list.items[mark].line;
    }
    table_add(&comparison->reported, hash_text(difference.id));

    int status = difference_save(comparison->store, comparison->kind, &difference, test, error);

    difference_free(&difference);
    return status;
}
