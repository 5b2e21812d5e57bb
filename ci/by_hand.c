#include "ci/by_hand.h"

#include <stdlib.h>

#include "ci/project/job.h"
#include "common/base/file.h"

#define NO_SEED "/dev/null"
#define REPORT_OPTIONS                                                                             \
    "handle_abort=1:handle_sigill=1:log_path=stderr:color=never:print_summary=1:print_legend=0:"   \
    "strip_path_prefix=:stack_trace_format='    #%n %p (%m+%o)'"

enum {
    /* In timeouts. Seeds that take longer than this together have had their runs in the campaign.
     */
    LONGEST_RUN = 20
};

struct runner {
    struct trial *trial;
    const struct input_files *seeds;
    char *list, *log;
};

static const char *seed_at(const struct runner *runner, uint32_t index)
{
    return runner->seeds->files.count ? runner->seeds->files.items[index].path : NO_SEED;
}

static int write_list(const struct runner *runner, uint32_t count, struct error *error)
{
    struct buffer list = {0};

    for (uint32_t i = 0; i < count; i++) {
        char *path = path_absolute(seed_at(runner, i));

        buffer_append(&list, path, strlen(path) + 1);
        free(path);
    }

    int status = file_replace(runner->list, NULL, buffer_bytes(&list), error);

    buffer_free(&list);
    return status;
}

/* Returns 0 if the first `count` seeds pass, or else 1 with the faults that ASan reported, if any.
 */
static int run(const struct runner *runner, struct side *side, uint32_t count, fault_array *faults,
               struct error *error)
{
    const struct workshop workshop = {.interrupted = runner->trial->options->project.interrupted};
    const char *users = getenv("ASAN_OPTIONS");
    struct buffer command = {0}, output = {0};
    string_array variables = {0};

    array_push(&variables, string_format("ASAN_OPTIONS=%s:%s:detect_leaks=%d", users ? users : "",
                                         REPORT_OPTIONS, target_checks_leaks(side->target)));
    buffer_append_text(&command, "xargs -0 >/dev/null <");
    command_add(&command, runner->list);
    for (char *const *word = side->target->options.argv; *word; word++)
        command_add(&command, *word);
    unlink(runner->log);

    struct job job = {&workshop,   buffer_text(&command),
                      side->root,  &variables,
                      runner->log, .time_limit = LONGEST_RUN * target_time_limit(side->target)};
    int status = write_list(runner, count, error) < 0 ? -1 : job_run(&job, error);

    if (status > 0)
        log_read(runner->log, &output);
    faults_read_report(faults, side->replayer.examiner, buffer_bytes(&output));
    string_array_free(&variables);
    buffer_free(&command);
    buffer_free(&output);
    return status;
}

/* What the base does after a crash is not known, and leaks cannot be told apart well enough here.
 */
static int base_is_better(const struct runner *runner, uint32_t count, const fault_array *on_head,
                          struct error *error)
{
    fault_array on_base = {0};
    int status = run(runner, &runner->trial->base, count, &on_base, error);
    bool only_leaks = on_base.count && on_base.items->outcome == OUTCOME_LEAK;

    faults_free(&on_base);
    return status < 0 ? -1 : !status || (only_leaks && on_head->items->outcome != OUTCOME_LEAK);
}

/* Finds how many of the seeds it takes. */
static int bisect(const struct runner *runner, uint64_t bug, uint32_t *count, struct error *error)
{
    fault_array faults = {0};
    int status = 0;

    for (uint32_t too_few = 0; status >= 0 && too_few + 1 < *count;) {
        uint32_t middle = (too_few + *count) / 2;
        bool shows = false;

        status = run(runner, &runner->trial->head, middle, &faults, error);
        array_each(fault, &faults)
            shows |= fault->bug == bug;
        *(shows ? count : &too_few) = middle;
    }
    faults_free(&faults);
    return MIN(status, 0);
}

static int compare(const struct runner *runner, struct by_hand_failure *failure,
                   struct error *error)
{
    uint32_t count = MAX(runner->seeds->files.count, 1);
    fault_array *faults = &failure->faults;
    int status = run(runner, &runner->trial->head, count, faults, error);

    if (status < 0 || !faults->count)
        return MIN(status, 0);
    if ((status = base_is_better(runner, count, faults, error)) <= 0)
        return status;
    /* The last run also shows that the failure can be repeated. */
    if (bisect(runner, faults->items->bug, &count, error) < 0 ||
        run(runner, &runner->trial->head, count, faults, error) < 0)
        return -1;
    failure->last_seed = seed_at(runner, count - 1);
    buffer_printf(&failure->hints, "\nIt shows when the program is run by hand on %s%s.\n",
                  count > 1 ? "the seeds up to " : "", failure->last_seed);
    return faults->count != 0;
}

int by_hand_compare(struct trial *trial, const struct input_files *seeds,
                    struct by_hand_failure *failure, struct error *error)
{
    const struct handshake *handshake = &trial->head.target->handshake;

    if (handshake->style != STYLE_HARNESS || !(handshake->linked & LINKED_ASAN))
        return 0;

    char *folder = path_absolute(trial->store.staging);
    struct runner runner = {trial, seeds, path_join(folder, "seeds"), path_join(folder, "log")};
    int status = compare(&runner, failure, error);

    unlink(runner.list);
    unlink(runner.log);
    free(runner.list);
    free(runner.log);
    free(folder);
    return status;
}

void by_hand_failure_free(struct by_hand_failure *failure)
{
    faults_free(&failure->faults);
    buffer_free(&failure->hints);
}
