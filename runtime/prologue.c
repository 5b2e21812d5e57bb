#include "runtime/prologue.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>

#include "runtime/channel.h"
#include "runtime/open_files.h"
#include "runtime/shared_pages.h"
#include "runtime/x86_first_read.h"

#define HOLD_SIGNAL SIGRTMAX

static void (*on_hold)(void);
static uint8_t *counters;

bool prologue_may_be_skipped(void)
{
    return channel.requests->setup.forks_late && !channel.requests->extras.arguments_size;
}

static void copy_counters(uint8_t *to, const uint8_t *from)
{
    const struct setup *setup = &channel.requests->setup;

    for (const struct module_slots *module = setup->modules;
         module < setup->modules + setup->module_count; module++)
        memcpy(to + module->slots.first, from + module->slots.first, module->slots.count);
}

/* When it returns, the program makes the system call that was put off. */
static void on_hold_signal(int number)
{
    int saved_errno = errno;

    __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    open_files_save();
    shared_pages_save();
    copy_counters(counters, channel.results->slots);
    on_hold();
    errno = saved_errno;
}

bool prologue_spawn(struct resident *resident, void (*hold)(void))
{
    if (!resident_spawn(resident)) {
        if (!x86_signal_at_first_read(resident->pid, HOLD_SIGNAL))
            resident_stop(resident);
        return false;
    }
    on_hold = hold;
    counters = shared_with_children(COUNTER_LIMIT);
    __sigaction(HOLD_SIGNAL, &(struct sigaction){.sa_handler = on_hold_signal}, NULL);
    if (!counters || ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
        _exit(0);
    raise(SIGSTOP);
    return true;
}

void prologue_resume(void)
{
    open_files_restore();
    shared_pages_restore();
    copy_counters(channel.results->slots, counters);
}

void prologue_end_run(void)
{
    if (on_hold)
        open_files_unlock_latest();
}
