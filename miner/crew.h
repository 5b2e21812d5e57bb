/* Threads that each drive a copy of the program, and share out the inputs of a corpus. */
#ifndef GIMLET_MINER_CREW_H
#define GIMLET_MINER_CREW_H

#include "fuzzer/exec/executor.h"
#include "miner/mine.h"

struct crew;

struct worker {
    uint32_t number;
    struct target *target;
    struct executor *executor;
};

/* One trip through the corpus. Its functions run in every worker's thread. */
struct pass {
    const char *name;
    enum probing probing;
    bool fresh;           /* give each input a process of its own */
    uint32_t time_factor; /* how many times the timeout a run may take */
    /* Fills in the worker's orders: first, and again if its program has loaded more probes. */
    int (*prepare)(void *context, struct worker *worker, struct error *error);
    /* After a run that did not fail. */
    void (*read)(void *context, struct worker *worker);
    void *context;
};

/* Counts the inputs and starts the program. The options must outlive the crew. */
struct crew *crew_create(const struct mine_options *options, struct error *error);
void crew_free(struct crew *crew);

uint32_t crew_size(const struct crew *crew);
/* As the first worker has found it so far. */
const struct program *crew_program(const struct crew *crew);

/*
 * Runs each distinct input, and counts them in `figures`. One that fails is named in a notice, and
 * left out of later passes.
 */
int crew_run(struct crew *crew, const struct pass *pass, struct mine_figures *figures,
             struct error *error);

#endif
