#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "spy/spy.h"

static void record_process(char **argv)
{
    static char program[PATH_MAX], words[SPY_WHOLE_LIMIT];
    long size = syscall(SYS_getcwd, words, PATH_MAX);

    if (size <= 0 || syscall(SYS_readlink, "/proc/self/exe", program, sizeof program - 1) < 0)
        return;
    for (; *argv && (size_t)size + strlen(*argv) < sizeof words; argv++)
        size = stpcpy(words + size, *argv) + 1 - words;
    log_record(SPY_PROCESS, 0, program, words, (size_t)size);
}

/* A test that hangs would hold up all those after it. alarm() belongs to the tests. */
static void limit_lifetime(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    const struct itimerspec lifetime = {.it_value.tv_sec = SPY_HANG_SECONDS};
    int timer;

    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0)
        syscall(SYS_timer_settime, timer, 0, &lifetime, NULL);
}

/* glibc passes a constructor what it passes main(). */
__attribute__((constructor)) static void start(int argc, char **argv, char **environment)
{
    int saved_errno = errno;

    (void)argc;
    if (log_start(environment) && symbols_watch()) {
        record_process(argv);
        limit_lifetime();
        files_watch();
        breakpoints_arm();
    }
    errno = saved_errno;
}
