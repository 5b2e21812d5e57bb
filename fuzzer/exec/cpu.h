/*
 * Keeps the fuzzer and its targets on one core. They take turns anyway, and handing work to another
 * core costs several times as much as handing it over on the same one.
 */
#ifndef GIMLET_FUZZER_EXEC_CPU_H
#define GIMLET_FUZZER_EXEC_CPU_H

#include <sched.h>
#include <stdbool.h>

/* A zeroed one is ready. */
struct cpu_claim {
    bool held, was_held;
    int core;
    int fd;
    cpu_set_t before;
};

/*
 * Binds this process and its future children to a core that no other Gimlet has, if there is one.
 * A claim that was held before prefers the same core, where its children still are.
 */
void cpu_claim(struct cpu_claim *claim);
void cpu_release(struct cpu_claim *claim);

#endif
