#include "runtime/late_fork.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>

#include "runtime/batch.h"
#include "runtime/channel.h"
#include "runtime/evidence.h"
#include "runtime/file_offsets.h"
#include "runtime/undefined.h"
#include "runtime/watchdog.h"
#include "runtime/x86_first_read.h"

#define HOLD_SIGNAL SIGRTMAX

static struct holder {
    struct resident resident;
    uint8_t counters[COUNTER_LIMIT]; /* what ran before it was held, which is part of every run */
} * holder;
static bool has_failed;

static void copy_counters(uint8_t *to, const uint8_t *from)
{
    const struct setup *setup = &channel.requests->setup;

    for (const struct module_slots *module = setup->modules;
         module < setup->modules + setup->module_count; module++)
        memcpy(to + module->slots.first, from + module->slots.first, module->slots.count);
}

static void prepare_run(void)
{
    file_offsets_restore();
    copy_counters(channel.results->slots, holder->counters);
    undefined_begin_run();
}

/* Returns in each fork, which then makes the system call that was put off. */
static void hold(int number)
{
    int saved_errno = errno;
    enum outcome outcome = OUTCOME_DONE;

    signal(number, SIG_DFL);
    file_offsets_save();
    copy_counters(holder->counters, channel.results->slots);
    /* To its forks, this process is the server. */
    evidence_install_handlers();
    watchdog_start();
    for (pid_t child;; outcome = watchdog_wait(child)) {
        resident_answer(&holder->resident, outcome);
        prepare_run();
        if ((child = child_spawn()) == 0)
            break;
    }
    errno = saved_errno;
}

/* Returns true in the child. */
static bool start_holder(void)
{
    struct resident *resident = &holder->resident;

    child_prepare_files();
    if (resident_spawn(resident)) {
        sigaction(HOLD_SIGNAL, &(struct sigaction){.sa_handler = hold}, NULL);
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
            _exit(0);
        raise(SIGSTOP);
        return true;
    }
    has_failed = !x86_signal_at_first_read(resident->pid, HOLD_SIGNAL) ||
                 resident_await(resident, true) != OUTCOME_DONE;
    if (has_failed)
        resident_stop(resident);
    batch_repeat_run();
    return false;
}

enum outcome late_fork_run(void)
{
    const struct requests *requests = channel.requests;

    /* The holder has read its arguments already. */
    if (!requests->setup.forks_late || requests->extras.arguments_size || has_failed ||
        (!holder && !(holder = shared_with_children(sizeof *holder))))
        return child_run_fresh();
    if (!holder->resident.pid && start_holder())
        return IN_CHILD;
    if (has_failed)
        return child_run_fresh();
    child_prepare_files();
    resident_give_turn(&holder->resident);
    /* The holder keeps the limits. */
    return resident_await(&holder->resident, false);
}
