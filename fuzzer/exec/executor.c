#include "fuzzer/exec/private.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "common/base/text.h"
#include "fuzzer/exec/binary.h"
#include "fuzzer/exec/checking.h"
#include "fuzzer/exec/observations.h"

#define START_LIMIT (60 * SECOND)
#define POLL_PERIOD (10 * MILLISECOND)

enum {
    /* See is_misplaced(). About one start in four is lost. */
    MOST_STARTS = 12,
};

enum wait_end {
    WAIT_ANSWERED,
    WAIT_DIED,
    WAIT_OVERDUE,
    WAIT_ABANDONED,
};

int pool_create(struct shared_memory *pool, struct error *error)
{
    return shared_memory_create(pool, sizeof(struct pool) + POOL_BYTES, false, error);
}

struct executor *executor_create(struct target *target, struct executor_plan plan,
                                 struct error *error)
{
    struct executor *executor = memory_zeroed(1, sizeof *executor);

    if ((!plan.pool && pool_create(&executor->empty_pool, error) < 0) ||
        shared_memory_create(&executor->request_memory, sizeof(struct requests), false, error) <
            0 ||
        shared_memory_create(&executor->result_memory, sizeof(struct results), true, error) < 0) {
        executor_free(executor);
        return NULL;
    }
    executor->target = target;
    executor->plan = plan;
    if (!plan.pool)
        executor->plan.pool = &executor->empty_pool;
    executor->requests = executor->request_memory.data;
    executor->results = executor->result_memory.data;
    executor->requests->setup.quiet = plan.role == ROLE_SEARCH;
    executor->requests->setup.traces_leaks = plan.role == ROLE_LEAKS;
    return executor;
}

void executor_free(struct executor *executor)
{
    if (!executor)
        return;
    executor_stop(executor);
    buffer_free(&executor->process.output);
    array_free(&executor->startup_features);
    shared_memory_free(&executor->empty_pool);
    shared_memory_free(&executor->request_memory);
    shared_memory_free(&executor->result_memory);
    free(executor);
}

void executor_stop(struct executor *executor)
{
    process_stop(&executor->process);
}

const struct run *executor_failed_start(const struct executor *executor)
{
    return run_failed(&executor->failed_start) ? &executor->failed_start : NULL;
}

/* Where addresses have 32 random bits, the program may be loaded where the sanitizers of GCC 13 and
   before want their own memory. They then crash or loop, before the runtime has started. */
static bool is_misplaced(const struct executor *executor, int wait_status)
{
    const char *said = buffer_text(&executor->process.output);

    return !word_load(&executor->results->linked) && executor->target->trace == TRACE_PLUGIN &&
           ((WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGSEGV) ||
            strstr(said, "DEADLYSIGNAL\nAddressSanitizer:DEADLYSIGNAL") ||
            strstr(said, "ThreadSanitizer: unexpected memory mapping"));
}

static enum wait_end await(struct executor *executor, const uint32_t *word, uint32_t wanted,
                           uint64_t give_up, int *status)
{
    const struct target_options *options = &executor->target->options;
    struct timespec period = clock_timespec(POLL_PERIOD);

    for (;;) {
        uint32_t value = word_load(word);

        if (value != wanted)
            word_wait(word, value, &period);
        if (word_load(word) == wanted)
            return WAIT_ANSWERED;
        /* A talkative target must not spend its time limit waiting for room in the pipe. */
        period = clock_timespec(process_drain(&executor->process) ? 50 * MICROSECOND : POLL_PERIOD);
        if (subreaper_target_ended(&executor->process.subreaper, status) ||
            is_misplaced(executor, 0))
            return WAIT_DIED;
        if (options->keep_waiting && !options->keep_waiting(options->context))
            return WAIT_ABANDONED;
        if (clock_now() > give_up)
            return WAIT_OVERDUE;
    }
}

static bool results_are_intact(const struct executor *executor)
{
    const struct results *results = executor->results;

    /* The slots that round a module's counters up to a page belong to no counter. */
    array_each(module, &executor->target->program.modules) {
        uint32_t end = module->slots.first + module->slots.count;

        if (end % PAGE && results->slots[end])
            return false;
    }
    return results->first_canary == CANARY && results->last_canary == CANARY;
}

static int stated_problem(const struct executor *executor, struct error *error)
{
    const char *problem = executor->results->handshake.problem;

    if (!*problem || !results_are_intact(executor))
        return 0;
    return error_set(error, "cannot fuzz %s: %.*s", executor->target->options.argv[0],
                     (int)sizeof executor->results->handshake.problem, problem);
}

static int explain_failed_start(struct executor *executor, enum wait_end end, int status,
                                struct error *error)
{
    const char *name = executor->target->options.argv[0];
    struct bytes said = text_trim(buffer_bytes(&executor->process.output));
    size_t shown = MIN(said.size, 2000);

    if (stated_problem(executor, error) < 0)
        return -1;
    if (end == WAIT_ABANDONED)
        return error_set(error, "interrupted while %s was starting", name);
    if (end == WAIT_OVERDUE)
        error_format(error, "%s did not start: it was not ready for input after %.0f s", name,
                     clock_seconds(START_LIMIT));
    else if (WIFSIGNALED(status))
        error_format(error, "%s did not start: it was killed by signal %d (%s) before any input",
                     name, WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        error_format(error, "%s did not start: it exited with status %d before any input", name,
                     WEXITSTATUS(status));
    return error_set(
        error, "%s\nCheck that it runs by hand%s.%s%.*s", error->message,
        executor->target->has_started ? ", and that several copies can run at once, as Gimlet needs"
        : executor->target->trace == TRACE_PLUGIN ? ", and was built with gimlet-cc"
                                                  : "",
        shown ? " It said:\n" : "", (int)shown, (const char *)said.data + said.size - shown);
}

/* Returns 1 if the run loaded instrumented libraries that the program did not have. */
static int adopt_modules(struct executor *executor, struct error *error)
{
    const struct results *results = executor->results;
    struct program *program = &executor->target->program;
    uint32_t count = word_load(&results->unknown_count), before = program->modules.count;

    for (uint32_t i = 0; i < MIN(count, MODULE_LIMIT); i++) {
        char *path = memory_copy(results->unknown[i], PATH_LIMIT - 1);
        int status = path[0] == '/' ? target_add_module(executor->target, path, error) : 0;

        free(path);
        if (status < 0)
            return -1;
    }
    return program->modules.count != before;
}

/* People, schedulers and a kernel short of memory send these. */
static bool is_kill(int wait_status)
{
    int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;

    return number == SIGTERM || number == SIGKILL || number == SIGINT || number == SIGHUP;
}

/* Returns 1 if the program was killed or misplaced, and that `is_forgiven`. */
static int launch(struct executor *executor, bool is_forgiven, struct error *error)
{
    struct results *results = executor->results;
    const int fds[] = {executor->plan.pool->fd, executor->request_memory.fd,
                       executor->result_memory.fd};
    int status = 0;

    executor_stop(executor);
    /* The frequencies outlive a restart, unless they may have been overwritten. */
    fallocate(executor->result_memory.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              (off_t)(results_are_intact(executor) ? offsetof(struct results, frequencies)
                                                   : sizeof *results));
    results->first_canary = results->last_canary = CANARY;
    executor->requests->sequence = 0;
    executor->failed_start = (struct run){0};
    if (setup_fill(&executor->requests->setup, executor->target, executor->plan.arming, error) <
            0 ||
        process_start(&executor->process, executor->target, &executor->requests->setup, fds,
                      error) < 0)
        return -1;

    enum wait_end end = await(executor, &results->ready, 1, clock_now() + START_LIMIT, &status);

    if (end == WAIT_ANSWERED)
        return 0;
    executor_stop(executor);
    executor->target->options.fixes_addresses |= is_misplaced(executor, status);
    if (is_forgiven && end == WAIT_DIED && (is_kill(status) || is_misplaced(executor, status)))
        return 1;
    if (end == WAIT_DIED && adopt_modules(executor, error) >= 0)
        executor->failed_start = (struct run){
            .outcome = WIFSIGNALED(status) ? OUTCOME_CRASH : OUTCOME_EXIT,
            .wait_status = status,
            .output = buffer_bytes(&executor->process.output),
        };
    return explain_failed_start(executor, end, status, error);
}

/* Returns 1 if what the program said calls for another start. */
static int read_handshake(struct executor *executor, struct error *error)
{
    struct target *target = executor->target;
    const struct handshake *handshake = &executor->results->handshake;
    int adopted = adopt_modules(executor, error);
    uint32_t learnt = word_load(&executor->results->linked) & ~target->handshake.linked;

    target->handshake = (struct handshake){
        .style = MIN(handshake->style, STYLE_FORK),
        .linked = word_load(&executor->results->linked),
        .has_leak_checker = flag_load(&handshake->has_leak_checker),
        .has_custom_mutator = flag_load(&handshake->has_custom_mutator),
        .takes_arguments = flag_load(&handshake->takes_arguments),
    };
    if (learnt & LINKED_HIDDEN_RUNTIME)
        notice(&target->options.notices,
               "%s hides Gimlet's runtime, so its shared libraries give no coverage\n"
               "Link it with gimlet-cc, or without --exclude-libs and --version-script.",
               target->options.argv[0]);
    /* UBSan needs other options then. */
    if (!adopted && learnt & LINKED_UBSAN && learnt & LINKED_UNHEARD_UBSAN)
        return 1;
    if (adopted || target->start_early || !flag_load(&handshake->has_threads))
        return adopted;
    /* A fork copies only one thread. */
    notice(&target->options.notices,
           "%s starts threads before its first input, so each worker repeats its start-up",
           target->options.argv[0]);
    target->start_early = true;
    return 1;
}

int executor_start(struct executor *executor, struct error *error)
{
    int again;

    do {
        int status = 1;

        for (int starts = 1; status > 0; starts++)
            status = launch(executor, starts < MOST_STARTS, error);
        if (status < 0 || (again = read_handshake(executor, error)) < 0)
            return -1;
    } while (again);
    executor_features(executor, &executor->startup_features);
    if (!executor->target->has_started && executor->target->trace != TRACE_PLUGIN &&
        binary_explain_modules(executor->target, error) < 0)
        return -1;
    executor->target->has_started = true;
    return 0;
}

static void post(struct executor *executor, const struct request *request)
{
    struct requests *requests = executor->requests;
    struct results *results = executor->results;

    requests->command = request->command;
    requests->size = (uint32_t)MIN(request->test.input.size, INPUT_LIMIT);
    requests->max_size = MAX(requests->size, MIN(request->max_size, INPUT_LIMIT));
    requests->runs = request->command == COMMAND_RUN ? 1 : request->runs;
    requests->first_edit = request->first_edit;
    requests->seed = request->seed;
    requests->deadline = request->deadline;
    requests->time_limit =
        request->time_limit ? request->time_limit : target_time_limit(executor->target);
    requests->setup_time = executor->target->setup_time;
    requests->extras = request->test.extras ? *request->test.extras : (struct extras){0};
    requests->fresh = request->fresh;
    requests->check_leaks = request->check_leaks;
    requests->watch_leaks = request->watch_leaks;
    if (requests->size)
        memmove(requests->input, request->test.input.data, requests->size);
    results->runs = results->smaller_size = results->size = 0;
    results->largest_block = results->watched_hits = results->plain_time =
        results->incomplete_runs = 0;
    results->checking_leaks = results->leaked = results->swelled = false;
    results->holds_all_blocks = false;
    results->evidence.has_new_report = false;
    results->evidence.stack_count = 0;
    results->evidence.kind[0] = '\0';
    checking_post(executor, request);
    word_publish(&requests->sequence, requests->sequence + 1);
}

static void read_answer(const struct executor *executor, struct run *run)
{
    const struct requests *requests = executor->requests;
    const struct results *results = executor->results;
    uint32_t outcome = word_load(&results->outcome), runs = word_load(&results->runs);
    uint32_t size = word_load(&results->size), smaller = word_load(&results->smaller_size);

    run->outcome = outcome < OUTCOME_KINDS ? outcome : OUTCOME_DONE;
    run->stopped_early =
        outcome == OUTCOME_TIMEOUT && requests->time_limit < target_time_limit(executor->target);
    run->runs = MAX(1, MIN(runs, requests->runs));
    run->unbalanced = outcome == OUTCOME_UNBALANCED ||
                      (requests->command == COMMAND_RUN && outcome == OUTCOME_DONE &&
                       flag_load(&results->unbalanced));
    run->is_single = requests->command == COMMAND_RUN;
    run->reported = word_load(&results->evidence.report_count) &&
                    (run->is_single || outcome == OUTCOME_REPORTED || run_failed(run));
    run->cannot_leak = run->is_single && flag_load(&results->holds_all_blocks);
    run->swelled = flag_load(&results->swelled);
    run->targeted = flag_load(&results->targeted);
    run->watched_hits = MIN(results->watched_hits, (uint64_t)run->runs * LIST_LIMIT * UINT8_MAX);
    run->incomplete_runs = MIN(word_load(&results->incomplete_runs), run->runs);
    if (results->plain_time)
        run->duration = MIN(results->plain_time, run->duration);
    run->wait_status = results->wait_status;
    run->test.extras = extras_are_empty(&requests->extras) ? NULL : &requests->extras;
    run->test.input = requests->command == COMMAND_RUN
                          ? (struct bytes){requests->input, requests->size}
                          : (struct bytes){results->input, MIN(size, requests->max_size)};
    run->smaller = (struct bytes){results->smaller, smaller < requests->size ? smaller : 0};
}

static void void_run(struct executor *executor, struct run *run, bool overwritten)
{
    const struct target_options *options = &executor->target->options;

    if (overwritten && !executor->complained)
        notice(&options->notices,
               "%s overwrote memory that it shares with the fuzzer; such runs are "
               "discarded. A build with -fsanitize=address may show where.",
               options->argv[0]);
    executor->complained |= overwritten;
    *run = (struct run){.is_void = true, .runs = 1, .duration = run->duration};
    executor_stop(executor);
}

/* The server keeps the time limits. This wait ends only if the server itself is lost. */
static int exchange(struct executor *executor, const struct request *request, struct run *run,
                    struct error *error)
{
    const struct requests *requests = executor->requests;
    uint64_t start = clock_now();
    int status = 0;

    buffer_clear(&executor->process.output);
    post(executor, request);

    uint64_t runs = requests->deadline ? 8 : requests->runs;
    uint64_t give_up = MAX(start, requests->deadline) +
                       runs * LONGEST_STRETCH * requests->time_limit + START_LIMIT;
    enum wait_end end =
        await(executor, &executor->results->done, requests->sequence, give_up, &status);

    *run = (struct run){.duration = clock_now() - start};
    if (!requests->setup.quiet)
        process_drain(&executor->process);
    if (end == WAIT_ABANDONED || !results_are_intact(executor)) {
        void_run(executor, run, end != WAIT_ABANDONED);
        return 0;
    }
    read_answer(executor, run);
    run->output = buffer_bytes(&executor->process.output);
    if (end == WAIT_ANSWERED)
        return 0;
    executor_stop(executor);
    run->outcome = end == WAIT_DIED ? OUTCOME_CRASH : OUTCOME_TIMEOUT;
    run->wait_status = status;
    run->output = buffer_bytes(&executor->process.output);
    return stated_problem(executor, error);
}

static void note_refusal_to_reuse(struct executor *executor)
{
    const struct results *results = executor->results;
    struct target *target = executor->target;

    if (target->has_refused_reuse || !*results->why_not_reused)
        return;
    target->has_refused_reuse = true;
    notice(&target->options.notices, "%s gets a new process for each input, which is slower: %.*s",
           target->options.argv[0], (int)sizeof results->why_not_reused, results->why_not_reused);
}

static int carry_out(struct executor *executor, const struct request *request, struct run *run,
                     struct error *error)
{
    const struct program *program = &executor->target->program;
    int again;

    do {
        bool current = process_is_running(&executor->process) &&
                       executor->requests->setup.module_count == program->modules.count;

        if ((!current && executor_start(executor, error) < 0) ||
            exchange(executor, request, run, error) < 0)
            return -1;
        if (!run->is_void)
            note_refusal_to_reuse(executor);
        again = run->is_void ? 0 : adopt_modules(executor, error);
    } while (again > 0);
    return again;
}

bool run_was_killed(const struct run *run)
{
    return run->outcome == OUTCOME_CRASH && is_kill(run->wait_status);
}

int executor_run(struct executor *executor, const struct request *request, struct run *run,
                 struct error *error)
{
    if (carry_out(executor, request, run, error) < 0)
        return -1;
    if (request->command != COMMAND_RUN || !run_was_killed(run))
        return 0;
    /* Slurm and systemd signal every process of a job, idle servers too. Only a signal that comes
       again, in processes that were not there the first time, is the input's doing. */
    executor_stop(executor);
    return carry_out(executor, request, run, error);
}

int executor_run_case(struct executor *executor, struct test_case test, struct run *run,
                      struct error *error)
{
    return executor_run(executor, &(struct request){.command = COMMAND_RUN, .test = test}, run,
                        error);
}

struct target *target_inspect(const struct target_options *options, struct error *error)
{
    struct target *target = target_open(options, error);

    if (target && target->has_other_runtime) {
        notice(&options->notices,
               "%s was linked with another version of Gimlet, so its shared libraries are left out",
               options->argv[0]);
        return target;
    }

    struct executor *executor =
        target ? executor_create(target, (struct executor_plan){0}, error) : NULL;
    bool has_started = executor && executor_start(executor, error) == 0;

    executor_free(executor);
    if (has_started)
        return target;
    target_close(target);
    return NULL;
}
