/* The target's end of the memory that it shares with the fuzzer. */
#ifndef GIMLET_RUNTIME_CHANNEL_H
#define GIMLET_RUNTIME_CHANNEL_H

#include "common/formats/protocol.h"

struct channel {
    const struct pool *pool;
    const struct requests *requests;
    struct results *results;
};

/* The runtime is entered from constructors, signal handlers and hooks, so its state is global. */
extern struct channel channel;

/* Returns whether a fuzzer started this process. Cheap after the first call. */
bool channel_open(void);
/* Tells the fuzzer why the program cannot be fuzzed, and ends it. */
_Noreturn void channel_give_up(const char *problem);

#endif
