#include "runtime/child.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "runtime/channel.h"
#include "runtime/input_file.h"
#include "runtime/open_files.h"
#include "runtime/shared_pages.h"
#include "runtime/watchdog.h"
#include "runtime/work_folder.h"
#include "runtime/x86_bare.h"

pid_t child_spawn(void)
{
#if __GLIBC_PREREQ(2, 34)
    /* The server has one thread, so fork()'s locking would only dirty pages. */
    pid_t child = _Fork();
#else
    pid_t child = fork();
#endif

    if (child < 0)
        channel_give_up("it cannot fork; the limit on processes or memory may be too low");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        watchdog_leave_child();
    }
    return child;
}

void child_prepare_files(void)
{
    work_folder_empty(channel.requests->fresh || !channel.requests->setup.quiet);
    input_file_write();
    open_files_restore();
    shared_pages_restore();
}

enum outcome child_run_fresh(void)
{
    child_prepare_files();

    pid_t child = child_spawn();

    return child ? watchdog_wait(child) : IN_CHILD;
}

void *shared_with_children(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

bool resident_spawn(struct resident *resident)
{
    resident->has_turn = true;

    pid_t child = child_spawn();

    if (child)
        resident->pid = child;
    return !child;
}

static bool has_ended(pid_t child)
{
    siginfo_t end = {0};

    return waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) < 0 || end.si_pid;
}

static enum outcome reap(struct resident *resident)
{
    pid_t child = resident->pid;

    resident->pid = 0;
    return watchdog_wait(child);
}

enum outcome resident_await(struct resident *resident, bool keeps_limits)
{
    struct watch watch = {0};

    for (;;) {
        /* The watchdog's tick ends the wait too. */
        word_wait(&resident->has_turn, true, NULL);
        if (!word_load(&resident->has_turn))
            return resident->outcome;
        if (has_ended(resident->pid))
            return reap(resident);

        enum outcome breach = keeps_limits ? watchdog_inspect(resident->pid, &watch) : OUTCOME_DONE;

        if (breach != OUTCOME_DONE) {
            watchdog_stop(resident->pid);
            reap(resident);
            return breach;
        }
    }
}

void resident_give_turn(struct resident *resident)
{
    word_publish(&resident->has_turn, true);
}

void resident_stop(struct resident *resident)
{
    if (!resident->pid)
        return;
    kill(resident->pid, SIGKILL);
    while (waitpid(resident->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    resident->pid = 0;
}

void resident_answer(struct resident *resident, enum outcome outcome)
{
    resident->outcome = outcome;
    __atomic_store_n(&resident->has_turn, false, __ATOMIC_RELEASE);
    bare_syscall(SYS_futex, &resident->has_turn, FUTEX_WAKE, 1);
    while (!word_load(&resident->has_turn))
        bare_syscall(SYS_futex, &resident->has_turn, FUTEX_WAIT, false);
}
