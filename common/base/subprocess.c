#include "common/base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"

/* Returns an errno value. */
static int start(const struct subprocess *subprocess, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;

    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    if (subprocess->keep_waiting)
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, subprocess->output, STDOUT_FILENO);
    if (subprocess->merges_errors)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (subprocess->directory)
        posix_spawn_file_actions_addchdir_np(&actions, subprocess->directory);

    int code = posix_spawnp(child, subprocess->argv[0], &actions, &attributes, subprocess->argv,
                            subprocess->environment ? subprocess->environment : environ);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code;
}

/* It polls, since a signal can come between a look at a flag and a call that blocks. */
static int await(const struct subprocess *subprocess, pid_t child)
{
    const struct timespec pause = clock_timespec(5 * MILLISECOND);
    const uint32_t pauses_of_grace = 400;
    uint32_t unwanted_for = 0;
    int status = 0;

    for (pid_t ended;
         (ended = waitpid(child, &status, subprocess->keep_waiting ? WNOHANG : 0)) <= 0;) {
        /* Where SIGCHLD is ignored, the kernel keeps no status. */
        if (ended < 0 && errno != EINTR)
            return -1;
        if (subprocess->keep_waiting && !subprocess->keep_waiting(subprocess->context) &&
            unwanted_for++ % pauses_of_grace == 0)
            kill(-child, unwanted_for == 1 ? SIGTERM : SIGKILL);
        nanosleep(&pause, NULL);
    }
    return status;
}

int subprocess_run(const struct subprocess *subprocess)
{
    pid_t child;

    errno = start(subprocess, &child);
    return errno ? -1 : await(subprocess, child);
}

int subprocess_capture(struct subprocess subprocess, struct buffer *output)
{
    char chunk[4096];

    if ((subprocess.output = memfd_create("output", MFD_CLOEXEC)) < 0)
        return -1;

    int status = subprocess_run(&subprocess), code = errno;
    off_t at = 0;

    for (ssize_t got; (got = pread(subprocess.output, chunk, sizeof chunk, at)) > 0; at += got)
        buffer_append(output, chunk, (size_t)got);
    close(subprocess.output);
    errno = code;
    return status;
}
