#include "fuzzer/exec/subreaper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/formats/protocol.h"

/* All but the last three functions run in forked children, which can only end by _exit(). */

enum {
    LIFELINE_FD = FIRST_PASSED_FD + PASSED_FDS,
    PATROL_MILLISECONDS = 100,
    QUIT_MILLISECONDS = 1000,
};

static void close_between(int first, int last)
{
    if (close_range((unsigned)first, (unsigned)last, 0) < 0)
        for (int fd = first; fd <= MIN(last, 4096); fd++)
            close(fd);
}

/* Other subreapers' lifelines must close when the fuzzer dies, so nothing else stays open. */
static void arrange_descriptors(const struct launch *launch, int lifeline)
{
    int copies[3 + PASSED_FDS + 1];

    memcpy(copies, launch->standard, sizeof launch->standard);
    memcpy(copies + 3, launch->passed, sizeof launch->passed);
    copies[3 + PASSED_FDS] = lifeline;
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        copies[i] = fcntl(copies[i], F_DUPFD, LIFELINE_FD + 1);
    for (int i = 0; i < (int)COUNT_OF(copies); i++)
        dup2(copies[i], i < 3 ? i : FIRST_PASSED_FD + i - 3);
    close_between(3, FIRST_PASSED_FD - 1);
    close_between(LIFELINE_FD + 1, INT32_MAX);
}

static _Noreturn void become_target(const struct launch *launch)
{
    struct rlimit core = {0, 0};
    sigset_t none;

    /* A limit of 1 stops dumps to a piped core_pattern too, which 0 does not. */
    getrlimit(RLIMIT_CORE, &core);
    core.rlim_cur = MIN(core.rlim_max, 1);
    setrlimit(RLIMIT_CORE, &core);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (launch->fixes_addresses)
        personality(ADDR_NO_RANDOMIZE);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(LIFELINE_FD);
    if (!launch->directory || chdir(launch->directory) == 0)
        execve(launch->path, launch->argv, launch->environment);
    dprintf(STDERR_FILENO, "cannot execute %s: %s\n", launch->path, strerror(errno));
    _exit(127);
}

/* Orphans among the target's descendants become the subreaper's children. Returns how many it
 * found.
 */
static int kill_children_except(pid_t spared)
{
    char path[64], *word = NULL;
    size_t room = 0;
    int count = 0;

    snprintf(path, sizeof path, "/proc/self/task/%d/children", (int)getpid());

    FILE *list = fopen(path, "r");

    while (list && getdelim(&word, &room, ' ', list) > 0) {
        pid_t child = (pid_t)strtol(word, NULL, 10);

        if (child > 0 && child != spared)
            count += kill(child, SIGKILL) == 0;
    }
    free(word);
    if (list)
        fclose(list);
    return count;
}

static void interrupt_patrol(int number)
{
    (void)number;
}

/* Returns the target's id, or 0 if it has been reaped. */
static pid_t patrol(pid_t target)
{
    struct pollfd lifeline = {LIFELINE_FD, POLLIN, 0};

    do {
        int status;

        kill_children_except(target);
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == target) {
                send(LIFELINE_FD, &status, sizeof status, MSG_NOSIGNAL);
                target = 0;
            }
        }
    } while (poll(&lifeline, 1, PATROL_MILLISECONDS) <= 0);
    return target;
}

/* Leaves it unreaped, so that its id still names its group. */
static void ask_to_quit(pid_t target)
{
    siginfo_t end = {0};

    kill(target, QUIT_SIGNAL);
    for (int waited = 0; waited < QUIT_MILLISECONDS; waited++) {
        if (waitid(P_PID, (id_t)target, &end, WEXITED | WNOHANG | WNOWAIT) < 0 || end.si_pid)
            return;
        poll(NULL, 0, 1);
    }
}

static _Noreturn void become_subreaper(const struct launch *launch, int lifeline)
{
    /* In a session of its own, it is out of reach of Ctrl-C and of a signal to the fuzzer's group.
     */
    setsid();
    signal(SIGTERM, SIG_IGN);
    prctl(PR_SET_NAME, "fuzz-warden");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = interrupt_patrol}, NULL);
    arrange_descriptors(launch, lifeline);

    pid_t target = fork();

    if (target == 0)
        become_target(launch);
    if (target > 0 && patrol(target)) {
        ask_to_quit(target);
        kill(-target, SIGKILL);
        kill(target, SIGKILL);
    }
    while (kill_children_except(0))
        wait(NULL);
    folder_remove(launch->scratch);
    _exit(0);
}

int subreaper_start(struct subreaper *subreaper, const struct launch *launch, struct error *error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot start %s", launch->path);

    pid_t pid = fork();

    if (pid == 0)
        become_subreaper(launch, ends[1]);
    if (pid < 0) {
        error_format_errno(error, "cannot start %s", launch->path);
        close(ends[0]);
    } else {
        *subreaper = (struct subreaper){pid, ends[0]};
    }
    close(ends[1]);
    return pid < 0 ? -1 : 0;
}

bool subreaper_target_ended(const struct subreaper *subreaper, int *status)
{
    /* If the subreaper itself was killed, so was the target. */
    *status = SIGKILL;
    return recv(subreaper->lifeline, status, sizeof *status, MSG_DONTWAIT | MSG_PEEK) >= 0;
}

void subreaper_stop(struct subreaper *subreaper)
{
    if (!subreaper->pid)
        return;
    shutdown(subreaper->lifeline, SHUT_RDWR);
    close(subreaper->lifeline);
    while (waitpid(subreaper->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    *subreaper = (struct subreaper){0};
}
