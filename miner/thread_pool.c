#include "miner/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "fuzzer/exec/input_files.h"
#include "fuzzer/exec/probing.h"

enum {
    /* Each thread holds the program's map, so more must be asked for. */
    USUAL_THREAD_LIMIT = 8
};

/* In place of a pass's number, for an input that failed. */
#define SKIPPED (NONE - 1)

struct member {
    struct thread thread;
    struct thread_pool *thread_pool;
    pthread_t id;
    struct owned_case test;
    uint32_t prepared_blocks; /* how many the program had then */
    int status;
    struct error error;
};

struct thread_pool {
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
    const struct thread_pool *thread_pool = context;

    return !thread_pool->options->interrupted || !*thread_pool->options->interrupted;
}

static void pass_on_notice(void *context, const char *text)
{
    struct thread_pool *thread_pool = context;

    pthread_mutex_lock(&thread_pool->lock);
    notice(&thread_pool->options->target.notices, "%s", text);
    pthread_mutex_unlock(&thread_pool->lock);
}

static int hire(struct thread_pool *thread_pool, struct error *error)
{
    struct member *member = &thread_pool->members[thread_pool->size];
    struct thread *thread = &member->thread;
    struct target_options options = thread_pool->options->target;

    /* The others would only repeat what the first says of the program. */
    options.notices = (struct notices){thread_pool->size ? NULL : pass_on_notice, thread_pool};
    options.keep_waiting = keep_waiting;
    options.context = thread_pool;
    member->thread_pool = thread_pool;
    thread->number = thread_pool->size++;
    if (!(thread->target = target_open(&options, error)) ||
        !(thread->executor = executor_create(thread->target, (struct executor_plan){0}, error)))
        return -1;
    return executor_start(thread->executor, error);
}

static uint32_t usual_size(void)
{
    cpu_set_t cores;

    return sched_getaffinity(0, sizeof cores, &cores) < 0
               ? 1
               : (uint32_t)MIN(CPU_COUNT(&cores), USUAL_THREAD_LIMIT);
}

static int count_files(struct thread_pool *thread_pool, struct error *error)
{
    struct input_file file;
    int status;

    for (; (status = walk_next(&thread_pool->walk, &file, error)) > 0; free(file.path))
        thread_pool->file_count++;
    return status;
}

static int assemble(struct thread_pool *thread_pool, struct error *error)
{
    const struct mine_options *options = thread_pool->options;

    if (count_files(thread_pool, error) < 0)
        return -1;
    if (!thread_pool->file_count && !options->may_learn_nothing)
        return error_set(
            error, "there is no input in %s\nName a corpus, such as DIR/corpus of a campaign.",
            options->folders.items[0]);

    uint32_t size = MIN(options->jobs ? (uint32_t)options->jobs : usual_size(),
                        MAX(thread_pool->file_count, 1U));

    thread_pool->members = memory_zeroed(size, sizeof *thread_pool->members);
    while (thread_pool->size < size)
        if (hire(thread_pool, error) < 0)
            return -1;
    return 0;
}

struct thread_pool *thread_pool_create(const struct mine_options *options, struct error *error)
{
    struct thread_pool *thread_pool = memory_zeroed(1, sizeof *thread_pool);

    *thread_pool = (struct thread_pool){options, .lock = PTHREAD_MUTEX_INITIALIZER,
                                        .walk.roots = &options->folders};
    if (assemble(thread_pool, error) == 0)
        return thread_pool;
    thread_pool_free(thread_pool);
    return NULL;
}

void thread_pool_free(struct thread_pool *thread_pool)
{
    if (!thread_pool)
        return;
    for (uint32_t i = 0; i < thread_pool->size; i++) {
        executor_free(thread_pool->members[i].thread.executor);
        target_close(thread_pool->members[i].thread.target);
        case_free(&thread_pool->members[i].test);
    }
    walk_rewind(&thread_pool->walk);
    table_free(&thread_pool->inputs);
    free(thread_pool->members);
    free(thread_pool);
}

uint32_t thread_pool_size(const struct thread_pool *thread_pool)
{
    return thread_pool->size;
}

const struct program *thread_pool_program(const struct thread_pool *thread_pool)
{
    return &thread_pool->members[0].thread.target->program;
}

/* As walk_next(). */
static int take_file(struct thread_pool *thread_pool, struct input_file *file, struct error *error)
{
    pthread_mutex_lock(&thread_pool->lock);

    int found = thread_pool->has_failed || !keep_waiting(thread_pool)
                    ? 0
                    : walk_next(&thread_pool->walk, file, error);

    if (found > 0 && thread_pool->options->progress)
        thread_pool->options->progress(thread_pool->pass->name, thread_pool->taken++,
                                       thread_pool->file_count);
    pthread_mutex_unlock(&thread_pool->lock);
    return found;
}

/* Not a copy of one that this pass has run, nor one that the last pass did not get through. */
static bool claim_input(struct thread_pool *thread_pool, uint64_t hash)
{
    pthread_mutex_lock(&thread_pool->lock);

    uint32_t last = table_get(&thread_pool->inputs, hash);
    bool is_due = (last == NONE ? 0 : last) == thread_pool->pass_number - 1;

    if (is_due)
        table_put(&thread_pool->inputs, hash, thread_pool->pass_number);
    pthread_mutex_unlock(&thread_pool->lock);
    return is_due;
}

static void skip(struct thread_pool *thread_pool, uint64_t hash, const char *path,
                 const char *reason)
{
    pthread_mutex_lock(&thread_pool->lock);
    thread_pool->skipped++;
    table_put(&thread_pool->inputs, hash, SKIPPED);
    notice(&thread_pool->options->target.notices, "skipping %s: %s", path, reason);
    pthread_mutex_unlock(&thread_pool->lock);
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
    const struct pass *pass = member->thread_pool->pass;
    struct thread *thread = &member->thread;

    executor_stop(thread->executor);
    probing_select(thread->executor, pass->probing);
    member->prepared_blocks = thread->target->program.probes.observed.blocks.count;
    return pass->prepare(pass->context, thread, &member->error);
}

static int execute(struct member *member, struct run *run)
{
    const struct pass *pass = member->thread_pool->pass;
    const struct thread *thread = &member->thread;
    const struct request request = {
        .command = COMMAND_RUN,
        .test = case_view(&member->test),
        .time_limit = pass->time_factor * target_time_limit(thread->target),
        .fresh = pass->fresh,
    };

    for (;;) {
        if (executor_run(thread->executor, &request, run, &member->error) < 0)
            return -1;
        if (member->prepared_blocks == thread->target->program.probes.observed.blocks.count)
            return 0;
        if (prepare(member) < 0)
            return -1;
    }
}

static int run_file(struct member *member, const char *path)
{
    struct thread_pool *thread_pool = member->thread_pool;
    struct run run;
    const struct notices locked = {pass_on_notice, thread_pool};
    char name[HASH_NAME_SIZE];

    if (!input_read_or_skip(path, 0, &member->test,
                            thread_pool->pass_number == 1 ? &locked : NULL)) {
        __atomic_fetch_add(&thread_pool->unreadable, thread_pool->pass_number == 1,
                           __ATOMIC_RELAXED);
        return 0;
    }
    case_name(case_view(&member->test), name);

    uint64_t hash = hash_text(name);

    if (!claim_input(thread_pool, hash))
        return 0;
    if (execute(member, &run) < 0)
        return -1;
    if (!run.is_void && !run_failed(&run))
        thread_pool->pass->read(thread_pool->pass->context, &member->thread);
    else if (keep_waiting(thread_pool))
        skip(thread_pool, hash, path, failure_of(&run));
    return 0;
}

static void *work(void *context)
{
    struct member *member = context;
    struct thread_pool *thread_pool = member->thread_pool;

    member->status = prepare(member);
    for (struct input_file file;
         member->status == 0 &&
         (member->status = take_file(thread_pool, &file, &member->error)) > 0;
         free(file.path))
        member->status = run_file(member, file.path);
    executor_stop(member->thread.executor);
    pthread_mutex_lock(&thread_pool->lock);
    thread_pool->has_failed |= member->status < 0;
    pthread_mutex_unlock(&thread_pool->lock);
    return NULL;
}

int thread_pool_run(struct thread_pool *thread_pool, const struct pass *pass,
                    struct mine_figures *figures, struct error *error)
{
    struct member *members = thread_pool->members;
    uint32_t started = 1;

    thread_pool->pass = pass;
    thread_pool->pass_number++;
    thread_pool->taken = 0;
    walk_rewind(&thread_pool->walk);
    /* If the system has no more threads, those that there are do the work. */
    while (started < thread_pool->size &&
           pthread_create(&members[started].id, NULL, work, &members[started]) == 0)
        started++;
    work(&members[0]);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(members[i].id, NULL);
    figures->inputs = thread_pool->inputs.count - thread_pool->skipped;
    figures->skipped_inputs = thread_pool->skipped + thread_pool->unreadable;
    for (uint32_t i = 0; i < started; i++)
        if (members[i].status < 0)
            return error_set(error, "%s", members[i].error.message);
    return keep_waiting(thread_pool) ? 0 : error_set(error, "interrupted while mining");
}
