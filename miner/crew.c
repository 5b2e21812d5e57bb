#include "miner/crew.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/hash.h"
#include "miner/walk.h"

enum {
    /* Each worker holds the program's map, so more must be asked for. */
    USUAL_WORKER_LIMIT = 8
};

/* In place of a pass's number, for an input that failed. */
#define SKIPPED (NONE - 1)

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
    uint32_t file_count;
    struct member *members;
    uint32_t size;
    const struct pass *pass;
    uint32_t pass_number; /* from 1 */
    pthread_mutex_t lock; /* of what follows, and of the options' functions */
    struct walk walk;
    struct table inputs; /* by content: the last pass that took it */
    uint32_t taken, skipped, unreadable;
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

static int count_files(struct crew *crew, struct error *error)
{
    char *path;
    int status;

    for (; (status = walk_next(&crew->walk, &path, error)) > 0; free(path))
        crew->file_count++;
    return status;
}

static int assemble(struct crew *crew, struct error *error)
{
    const struct mine_options *options = crew->options;

    if (count_files(crew, error) < 0)
        return -1;
    if (!crew->file_count && !options->may_learn_nothing)
        return error_set(
            error, "there is no input in %s\nName a corpus, such as DIR/corpus of a campaign.",
            options->folders.items[0]);

    uint32_t size =
        MIN(options->jobs ? (uint32_t)options->jobs : usual_size(), MAX(crew->file_count, 1U));

    crew->members = memory_zeroed(size, sizeof *crew->members);
    while (crew->size < size)
        if (hire(crew, error) < 0)
            return -1;
    return 0;
}

struct crew *crew_create(const struct mine_options *options, struct error *error)
{
    struct crew *crew = memory_zeroed(1, sizeof *crew);

    *crew =
        (struct crew){options, .lock = PTHREAD_MUTEX_INITIALIZER, .walk.roots = &options->folders};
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
    walk_rewind(&crew->walk);
    table_free(&crew->inputs);
    free(crew->members);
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

/* As walk_next(). */
static int take_file(struct crew *crew, char **path, struct error *error)
{
    pthread_mutex_lock(&crew->lock);

    int found = crew->has_failed || !keep_waiting(crew) ? 0 : walk_next(&crew->walk, path, error);

    if (found > 0 && crew->options->progress)
        crew->options->progress(crew->pass->name, crew->taken++, crew->file_count);
    pthread_mutex_unlock(&crew->lock);
    return found;
}

/* Not a copy of one that this pass has run, nor one that the last pass did not get through. */
static bool claim_input(struct crew *crew, uint64_t hash)
{
    pthread_mutex_lock(&crew->lock);

    uint32_t last = table_get(&crew->inputs, hash);
    bool is_due = (last == NONE ? 0 : last) == crew->pass_number - 1;

    if (is_due)
        table_put(&crew->inputs, hash, crew->pass_number);
    pthread_mutex_unlock(&crew->lock);
    return is_due;
}

static void skip_unreadable(struct crew *crew, const struct error *reason)
{
    pthread_mutex_lock(&crew->lock);
    crew->unreadable++;
    notice(&crew->options->target.notices, "skipping an input: %s", reason->message);
    pthread_mutex_unlock(&crew->lock);
}

static void skip(struct crew *crew, uint64_t hash, const char *path, const char *reason)
{
    pthread_mutex_lock(&crew->lock);
    crew->skipped++;
    table_put(&crew->inputs, hash, SKIPPED);
    notice(&crew->options->target.notices, "skipping %s: %s", path, reason);
    pthread_mutex_unlock(&crew->lock);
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

static int run_file(struct member *member, const char *path)
{
    struct crew *crew = member->crew;
    struct run run;

    if (file_read(path, INPUT_LIMIT, &member->input, &member->error) < 0) {
        if (crew->pass_number == 1)
            skip_unreadable(crew, &member->error);
        return 0;
    }

    uint64_t hash = hash_bytes(buffer_text(&member->input), member->input.size);

    if (!claim_input(crew, hash))
        return 0;
    if (execute(member, &run) < 0)
        return -1;
    if (!run.is_void && !run_failed(&run)) {
        crew->pass->read(crew->pass->context, &member->worker);
    } else if (keep_waiting(crew)) {
        skip(crew, hash, path, failure_of(&run));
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
    for (char *path;
         member->status == 0 && (member->status = take_file(crew, &path, &member->error)) > 0;
         free(path))
        member->status = run_file(member, path);
    executor_stop(member->worker.executor);
    pthread_mutex_lock(&crew->lock);
    crew->has_failed |= member->status < 0;
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

int crew_run(struct crew *crew, const struct pass *pass, struct mine_figures *figures,
             struct error *error)
{
    struct member *members = crew->members;
    uint32_t started = 1;

    crew->pass = pass;
    crew->pass_number++;
    crew->taken = 0;
    walk_rewind(&crew->walk);
    /* If the system has no more threads, those that there are do the work. */
    while (started < crew->size &&
           pthread_create(&members[started].thread, NULL, work, &members[started]) == 0)
        started++;
    work(&members[0]);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(members[i].thread, NULL);
    figures->inputs = crew->inputs.count - crew->skipped;
    figures->skipped_inputs = crew->skipped + crew->unreadable;
    for (uint32_t i = 0; i < started; i++)
        if (members[i].status < 0)
            return error_set(error, "%s", members[i].error.message);
    return keep_waiting(crew) ? 0 : error_set(error, "interrupted while mining");
}
