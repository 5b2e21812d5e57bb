#include "miner/crew.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/hash.h"
#include "fuzzer/seeds.h"

enum {
    /* Each worker holds the program's map, so more must be asked for. */
    USUAL_WORKER_LIMIT = 8
};

enum input_state {
    INPUT_NEW,
    INPUT_USED,
    INPUT_DUPLICATE,
    INPUT_SKIPPED,
};

struct member {
    struct worker worker;
    struct crew *crew;
    pthread_t thread;
    struct buffer input;
    uint32_t prepared_blocks; /* how many the program had then */
    int status;
    struct error error;
};

struct crew {
    const struct mine_options *options;
    struct seeds inputs;
    uint8_t *states; /* by input */
    struct member *members;
    uint32_t size;
    const struct pass *pass;
    pthread_mutex_t lock; /* of what follows, and of the options' functions */
    struct table contents;
    uint32_t next;
    bool has_failed;
};

static bool keep_waiting(void *context)
{
    const struct crew *crew = context;

    return !crew->options->interrupted || !*crew->options->interrupted;
}

static void pass_on_notice(void *context, const char *text)
{
    struct crew *crew = context;

    pthread_mutex_lock(&crew->lock);
    notice(&crew->options->target.notices, "%s", text);
    pthread_mutex_unlock(&crew->lock);
}

static int hire(struct crew *crew, struct error *error)
{
    struct member *member = &crew->members[crew->size];
    struct worker *worker = &member->worker;
    struct target_options options = crew->options->target;

    /* The others would only repeat what the first says of the program. */
    options.notices = (struct notices){crew->size ? NULL : pass_on_notice, crew};
    options.keep_waiting = keep_waiting;
    options.context = crew;
    member->crew = crew;
    worker->number = crew->size++;
    if (!(worker->target = target_open(&options, error)) ||
        !(worker->executor = executor_create(worker->target, true, (struct arming){0}, error)))
        return -1;
    return executor_start(worker->executor, error);
}

static uint32_t usual_size(void)
{
    cpu_set_t cores;

    return sched_getaffinity(0, sizeof cores, &cores) < 0
               ? 1
               : (uint32_t)MIN(CPU_COUNT(&cores), USUAL_WORKER_LIMIT);
}

static int assemble(struct crew *crew, struct error *error)
{
    const struct mine_options *options = crew->options;

    array_each(folder, &options->folders)
        if (seeds_add(&crew->inputs, *folder, error) < 0)
            return -1;
    if (!crew->inputs.files.count && !options->may_learn_nothing)
        return error_set(
            error, "there is no input in %s\nName a corpus, such as DIR/corpus of a campaign.",
            options->folders.items[0]);
    table_free(&crew->inputs.visited);

    uint32_t size = MIN(options->jobs ? (uint32_t)options->jobs : usual_size(),
                        MAX(crew->inputs.files.count, 1U));

    crew->states = memory_zeroed(crew->inputs.files.count, 1);
    crew->members = memory_zeroed(size, sizeof *crew->members);
    while (crew->size < size)
        if (hire(crew, error) < 0)
            return -1;
    return 0;
}

struct crew *crew_create(const struct mine_options *options, struct error *error)
{
    struct crew *crew = memory_zeroed(1, sizeof *crew);

    *crew = (struct crew){options, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (assemble(crew, error) == 0)
        return crew;
    crew_free(crew);
    return NULL;
}

void crew_free(struct crew *crew)
{
    if (!crew)
        return;
    for (uint32_t i = 0; i < crew->size; i++) {
        executor_free(crew->members[i].worker.executor);
        target_close(crew->members[i].worker.target);
        buffer_free(&crew->members[i].input);
    }
    seeds_free(&crew->inputs);
    table_free(&crew->contents);
    free(crew->members);
    free(crew->states);
    free(crew);
}

uint32_t crew_size(const struct crew *crew)
{
    return crew->size;
}

const struct program *crew_program(const struct crew *crew)
{
    return &crew->members[0].worker.target->program;
}

/* NONE when there is no more to do. */
static uint32_t take_input(struct crew *crew)
{
    const struct mine_options *options = crew->options;
    uint32_t total = crew->inputs.files.count, input = NONE;

    pthread_mutex_lock(&crew->lock);
    if (options->progress)
        options->progress(crew->pass->name, crew->next, total);
    if (crew->next < total && !crew->has_failed && keep_waiting(crew))
        input = crew->next++;
    pthread_mutex_unlock(&crew->lock);
    return input;
}

static bool is_distinct(struct crew *crew, const struct buffer *content)
{
    uint64_t hash = hash_bytes(buffer_text(content), content->size);

    pthread_mutex_lock(&crew->lock);

    bool is_new = table_add(&crew->contents, hash);

    pthread_mutex_unlock(&crew->lock);
    return is_new;
}

static void skip(struct crew *crew, uint32_t input, const char *reason)
{
    crew->states[input] = INPUT_SKIPPED;
    notice(&(struct notices){pass_on_notice, crew}, "skipping %s: %s",
           crew->inputs.files.items[input].path, reason);
}

static const char *failure_of(const struct run *run)
{
    switch (run->outcome) {
    case OUTCOME_TIMEOUT:
        return "it hangs, or is too slow with probes; --timeout allows more";
    case OUTCOME_MEMORY:
        return "it goes over the memory limit";
    case OUTCOME_EXIT:
        return "it makes the harness exit";
    default:
        return "it crashes";
    }
}

/* The program starts anew, which also gives it other addresses and random seeds than before. */
static int prepare(struct member *member)
{
    const struct pass *pass = member->crew->pass;
    struct worker *worker = &member->worker;

    executor_stop(worker->executor);
    executor_orders(worker->executor)->setup.probes.probing = (uint8_t)pass->probing;
    member->prepared_blocks = worker->target->program.probes.observed.blocks.count;
    return pass->prepare(pass->context, worker, &member->error);
}

static int execute(struct member *member, struct run *run)
{
    const struct pass *pass = member->crew->pass;
    const struct worker *worker = &member->worker;
    const struct order order = {
        .command = COMMAND_RUN,
        .input = buffer_bytes(&member->input),
        .time_limit = pass->time_factor * target_time_limit(worker->target),
        .fresh = pass->fresh,
    };

    for (;;) {
        if (executor_run(worker->executor, &order, run, &member->error) < 0)
            return -1;
        if (member->prepared_blocks == worker->target->program.probes.observed.blocks.count)
            return 0;
        if (prepare(member) < 0)
            return -1;
    }
}

static int run_input(struct member *member, uint32_t input)
{
    struct crew *crew = member->crew;
    struct run run;

    if (file_read(crew->inputs.files.items[input].path, INPUT_LIMIT, &member->input,
                  &member->error) < 0) {
        skip(crew, input, member->error.message);
        return 0;
    }
    if (crew->states[input] == INPUT_NEW)
        crew->states[input] = is_distinct(crew, &member->input) ? INPUT_USED : INPUT_DUPLICATE;
    if (crew->states[input] != INPUT_USED)
        return 0;
    if (execute(member, &run) < 0)
        return -1;
    if (!run.is_void && !run_failed(&run)) {
        crew->pass->read(crew->pass->context, &member->worker);
    } else if (keep_waiting(crew)) {
        skip(crew, input, failure_of(&run));
        /* What it logged was not read, so the runtime must log it again. */
        executor_orders(member->worker.executor)->probes.salt++;
    }
    return 0;
}

static void *work(void *context)
{
    struct member *member = context;
    struct crew *crew = member->crew;

    member->status = prepare(member);
    for (uint32_t input; member->status == 0 && (input = take_input(crew)) != NONE;)
        if (crew->states[input] <= INPUT_USED)
            member->status = run_input(member, input);
    executor_stop(member->worker.executor);
    pthread_mutex_lock(&crew->lock);
    crew->has_failed |= member->status < 0;
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void count_inputs(const struct crew *crew, struct mine_figures *figures)
{
    figures->inputs = figures->skipped_inputs = 0;
    for (uint32_t i = 0; i < crew->inputs.files.count; i++) {
        figures->inputs += crew->states[i] == INPUT_USED;
        figures->skipped_inputs += crew->states[i] == INPUT_SKIPPED;
    }
}

int crew_run(struct crew *crew, const struct pass *pass, struct mine_figures *figures,
             struct error *error)
{
    struct member *members = crew->members;
    uint32_t started = 1;

    crew->pass = pass;
    crew->next = 0;
    /* If the system has no more threads, those that there are do the work. */
    while (started < crew->size &&
           pthread_create(&members[started].thread, NULL, work, &members[started]) == 0)
        started++;
    work(&members[0]);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(members[i].thread, NULL);
    count_inputs(crew, figures);
    for (uint32_t i = 0; i < started; i++)
        if (members[i].status < 0)
            return error_set(error, "%s", members[i].error.message);
    return keep_waiting(crew) ? 0 : error_set(error, "interrupted while mining");
}
