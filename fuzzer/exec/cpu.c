#include "fuzzer/exec/cpu.h"

#include <stddef.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/base/memory.h"

/* An abstract socket name is a lock that needs no file and ends with its process. */
static bool lock_core(int fd, size_t core)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "gimlet-core-%zu", core);
    return bind(fd, (const struct sockaddr *)&address, sizeof address) == 0;
}

void cpu_claim(struct cpu_claim *claim)
{
    /* The kernel put this process on its core for being the least busy, so that is tried first. */
    int current = claim->was_held ? claim->core : sched_getcpu();

    claim->held = false;
    if (current < 0 || sched_getaffinity(0, sizeof claim->before, &claim->before) < 0 ||
        (claim->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) < 0)
        return;
    for (size_t step = 0; step < CPU_SETSIZE && !claim->held; step++) {
        size_t core = ((size_t)current + step) % CPU_SETSIZE;
        cpu_set_t only;

        if (!CPU_ISSET(core, &claim->before) || !lock_core(claim->fd, core))
            continue;
        CPU_ZERO(&only);
        CPU_SET(core, &only);
        sched_setaffinity(0, sizeof only, &only);
        claim->held = claim->was_held = true;
        claim->core = (int)core;
    }
    if (!claim->held)
        close(claim->fd);
}

void cpu_release(struct cpu_claim *claim)
{
    if (!claim->held)
        return;
    sched_setaffinity(0, sizeof claim->before, &claim->before);
    close(claim->fd);
    claim->held = false;
}
