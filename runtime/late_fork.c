#include "runtime/late_fork.h"

#include "runtime/batch.h"
#include "runtime/evidence.h"
#include "runtime/prologue.h"
#include "runtime/undefined.h"
#include "runtime/watchdog.h"

static struct resident *holder;
static bool has_failed;

/* Returns in each fork. */
static void hold(void)
{
    enum outcome outcome = OUTCOME_DONE;

    /* To its forks, this process is the server. */
    evidence_install_handlers();
    watchdog_start();
    for (pid_t child;; outcome = watchdog_wait(child)) {
        prologue_end_run();
        resident_answer(holder, outcome);
        prologue_resume();
        undefined_begin_run();
        if ((child = child_spawn()) == 0)
            break;
    }
}

/* Returns true in the child. */
static bool start_holder(void)
{
    child_prepare_files();
    if (prologue_spawn(holder, hold))
        return true;
    has_failed = !holder->pid || resident_await(holder, false) != OUTCOME_DONE;
    if (has_failed)
        resident_stop(holder);
    batch_repeat_run();
    return false;
}

enum outcome late_fork_run(void)
{
    if (!prologue_may_be_skipped() || has_failed ||
        (!holder && !(holder = shared_with_children(sizeof *holder))))
        return child_run_fresh();
    if (!holder->pid && start_holder())
        return IN_CHILD;
    if (has_failed)
        return child_run_fresh();
    child_prepare_files();
    resident_give_turn(holder);
    /* The holder keeps the limits. */
    return resident_await(holder, false);
}
