/* Threads that each drive a copy of the program, and share out the inputs of a corpus. */
#ifndef GIMLET_MINER_THREAD_POOL_H
#define GIMLET_MINER_THREAD_POOL_H

#include "fuzzer/exec/executor.h"
#include "miner/mine.h"

struct thread_pool;

struct thread {
    uint32_t number;
    struct target *target;
    struct executor *executor;
};

/* One trip through the corpus. Its functions run in every thread's thread. */
struct pass {
    const char *name;
    enum probing probing;
    bool fresh;           /* give each input a process of its own */
    uint32_t time_factor; /* how many times the timeout a run may take */
    /* Fills in the thread's orders: first, and again if its program has loaded more probes. */
    int (*prepare)(void *context, struct thread *thread, struct error *error);
    /* After a run that did not fail. */
    void (*read)(void *context, struct thread *thread);
    void *context;
};

/* Counts the inputs and starts the program. The options must outlive the thread pool. */
struct thread_pool *thread_pool_create(const struct mine_options *options, struct error *error);
void thread_pool_free(struct thread_pool *thread_pool);

uint32_t thread_pool_size(const struct thread_pool *thread_pool);
/* As the first thread has found it so far. */
const struct program *thread_pool_program(const struct thread_pool *thread_pool);

/*
 * Runs each distinct input, and counts them in `figures`. One that fails is named in a notice, and
 * left out of later passes.
 */
int thread_pool_run(struct thread_pool *thread_pool, const struct pass *pass,
                    struct mine_figures *figures, struct error *error);

#endif
