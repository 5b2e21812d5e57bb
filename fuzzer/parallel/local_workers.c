#include "fuzzer/parallel/local_workers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/base/file.h"
#include "fuzzer/store/workers.h"
#include "fuzzer/triage/replay.h"

#define LOOK_PERIOD (50 * MILLISECOND)

enum {
    /* In any one minute. More than that is no accident. */
    DEATHS_PER_WORKER = 10,
};

struct local_workers {
    const struct campaign_options *options;
    char *name;
    struct store store;
    struct workers team;
    struct stats_agenda agenda;
    pid_t *workers; /* 0 for one that has ended */
    uint32_t running, deaths;
    uint64_t started, minute;
    bool stopping;
    struct error *failure; /* shared with the workers: a full disk cannot be told by journal */
};

static struct campaign_options worker_options(const struct local_workers *local)
{
    struct campaign_options options = *local->options;
    uint64_t passed = clock_now() - local->started;
    uint64_t runs = local->team.totals.execs - local->team.before.execs;

    options.team = local->name;
    options.has_onlooker = true;
    options.listener = (struct campaign_listener){0};
    if (options.time_limit)
        options.time_limit -= MIN(passed, options.time_limit - 1);
    if (options.run_limit != NO_RUN_LIMIT)
        options.run_limit =
            (options.run_limit - MIN(runs, options.run_limit) + options.jobs - 1) / options.jobs;
    return options;
}

static _Noreturn void work(const struct local_workers *local, pid_t parent)
{
    struct campaign_options options = worker_options(local);
    struct error error;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    closefrom(STDERR_FILENO + 1);
    if (getppid() != parent)
        _exit(0);

    struct campaign *campaign = campaign_open(&options, &error);
    bool failed = !campaign || campaign_run(campaign, &error) < 0;

    campaign_close(campaign);
    if (failed && !(options.interrupted && *options.interrupted))
        *local->failure = error;
    _exit(0);
}

static int start_worker(struct local_workers *local, pid_t *worker, struct error *error)
{
    pid_t parent = getpid(), child = fork();

    if (child == 0)
        work(local, parent);
    if (child < 0)
        return error_errno(error, "cannot start a worker");
    *worker = child;
    local->running++;
    return 0;
}

static void stop_workers(struct local_workers *local)
{
    for (uint64_t i = 0; i < local->options->jobs && !local->stopping; i++)
        if (local->workers[i])
            kill(local->workers[i], SIGTERM);
    local->stopping = true;
}

static int replace_worker(struct local_workers *local, pid_t *worker, int status,
                          struct error *error)
{
    uint64_t minute = (clock_now() - local->started) / (60 * SECOND);

    local->deaths = minute == local->minute ? local->deaths + 1 : 1;
    local->minute = minute;
    if (local->deaths > DEATHS_PER_WORKER * local->options->jobs)
        return error_set(error, "workers keep dying (%s)\nTry fewer with -j, if memory is short.",
                         strsignal(WTERMSIG(status)));
    notice(&local->options->target.notices, "a worker died (%s), and starts again",
           strsignal(WTERMSIG(status)));
    return start_worker(local, worker, error);
}

static int reap(struct local_workers *local, struct error *error)
{
    for (pid_t *worker = local->workers; worker < local->workers + local->options->jobs; worker++) {
        int status;

        if (!*worker || waitpid(*worker, &status, WNOHANG) <= 0)
            continue;
        *worker = 0;
        local->running--;
        if (WIFSIGNALED(status) && !local->stopping &&
            replace_worker(local, worker, status, error) < 0)
            return -1;
    }
    return 0;
}

/* The fault is that of a replay, if one shows it, and else has the stack that the worker saved. */
static int tell_listener(struct local_workers *local, const struct finding_note *note,
                         const struct replayer *replayer, struct test_case test,
                         struct error *error)
{
    const struct campaign_listener *listener = &local->options->listener;
    struct fault saved = note->fault, shown = {0};
    json_t *strings = finding_load_stack(&local->store, &replayer->target->program, &saved);
    struct finding finding = {&saved, test, note->reproduced, replayer->target, {0}};

    array_each(fault, &replayer->faults) {
        if (finding.fault == &saved &&
            (fault->bug == saved.bug || fault->former_bug == saved.bug)) {
            shown = *fault;
            shown.bug = saved.bug;
            finding.fault = &shown;
        }
    }

    int status = listener->found(listener->context, &finding, note->is_new, error);

    fault_free(&saved);
    json_decref(strings);
    return MIN(status, 0);
}

static int announce(struct local_workers *local, const struct finding_note *note,
                    struct error *error)
{
    struct target_options quiet = local->options->target;
    char *path = string_format("%s/%s/input", local->store.findings, note->id);
    struct replayer replayer = {0};
    struct owned_case input = {0};

    quiet.notices = (struct notices){0};

    struct target *target = target_open(&quiet, error);
    int status = !target || replayer_open(&replayer, target, error) < 0 ||
                         case_read(path, 0, &input, error) < 0
                     ? -1
                     : replay(&replayer, case_view(&input), error);

    if (status >= 0)
        status = tell_listener(local, note, &replayer, case_view(&input), error);
    replayer_close(&replayer);
    target_close(target);
    case_free(&input);
    free(path);
    return status;
}

static int take_record(void *context, enum record_kind kind, const char *text, struct error *error)
{
    struct local_workers *local = context;
    struct finding_note note;

    if (kind == RECORD_NOTICE)
        notice(&local->options->target.notices, "%s", text);
    if (kind != RECORD_FINDING || !workers_read_finding(text, &note))
        return 0;
    if (local->options->stop_on_finding)
        stop_workers(local);
    return local->options->listener.found ? announce(local, &note, error) : 0;
}

static int look(struct local_workers *local, struct error *error)
{
    const struct campaign_options *options = local->options;
    const struct campaign_listener *listener = &options->listener;

    if ((options->interrupted && *options->interrupted) || *local->failure->message ||
        (listener->has_enough && listener->has_enough(listener->context)))
        stop_workers(local);
    if (reap(local, error) < 0 ||
        workers_sync(&local->team, (struct record_listener){take_record, local}, error) < 0)
        return -1;
    if (!local->team.totals.edges_total)
        return 0;
    if (listener->progress)
        listener->progress(listener->context, &local->team.totals);
    if (options->team)
        return workers_save_totals(&local->team, &local->store, error);
    return stats_record(&local->team.totals, &local->store, &local->agenda, !local->running, error);
}

static int supervise(struct local_workers *local, struct error *error)
{
    const struct timespec period = clock_timespec(LOOK_PERIOD);
    int status = 0;

    for (uint64_t i = 0; i < local->options->jobs && status == 0; i++)
        status = start_worker(local, &local->workers[i], error);
    while (status == 0 && local->running) {
        nanosleep(&period, NULL);
        status = look(local, error);
    }
    stop_workers(local);
    for (uint64_t i = 0; i < local->options->jobs; i++)
        while (local->workers[i] && waitpid(local->workers[i], NULL, 0) < 0 && errno == EINTR)
            continue;
    return *local->failure->message ? error_set(error, "%s", local->failure->message) : status;
}

static int run_in_folder(struct local_workers *local, struct error *error)
{
    const char *joined = local->options->team;

    local->name = joined ? string_copy(joined) : workers_create(&local->store, error);
    if (!local->name || workers_open(&local->team, &local->store, local->name, error) < 0)
        return -1;

    int status = supervise(local, error);
    char *teams = path_parent(local->team.folder);

    if (!joined) {
        folder_remove(local->team.folder);
        rmdir(teams);
    }
    free(teams);
    return status;
}

int local_workers_run(const struct campaign_options *options, struct stats *totals,
                      struct error *error)
{
    struct local_workers local = {
        .options = options, .agenda.patch_log_path = options->patch_log, .started = clock_now()};

    if (!options->team && campaign_check(options, error) < 0)
        return -1;
    local.failure = mmap(NULL, sizeof *local.failure, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (local.failure == MAP_FAILED)
        return error_errno(error, "cannot share memory with the workers");
    local.workers = memory_zeroed(options->jobs, sizeof *local.workers);
    store_init(&local.store, options->folder, options->corpus_folder);

    int status = run_in_folder(&local, error);

    *totals = local.team.totals;
    workers_close(&local.team);
    store_free(&local.store);
    munmap(local.failure, sizeof *local.failure);
    free(local.workers);
    free(local.name);
    return status;
}
