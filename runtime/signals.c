/*
 * Fatal signals. A handler of the program's own would hide where they struck, or that they did, so
 * the runtime stands in for sigaction() and signal(), and its handler comes before the program's.
 * Without a fuzzer these do what the C library's do.
 */
#include <sys/mman.h>

#include "runtime/channel.h"
#include "runtime/entry.h"
#include "runtime/evidence.h"
#include "runtime/reports.h"
#include "runtime/x86_fault.h"

typedef int action_setter(int number, const struct sigaction *action, struct sigaction *old);

/* Further names of the C library's functions, and of a sanitizer's stand-ins. */
action_setter __sigaction;
action_setter __interceptor_sigaction __attribute__((weak));
sighandler_t __interceptor_signal(int number, sighandler_t handler) __attribute__((weak));

static const char *const fatal_names[NSIG] = {
    [SIGSEGV] = "SEGV",  [SIGBUS] = "BUS",   [SIGILL] = "ILL", [SIGFPE] = "FPE",
    [SIGABRT] = "abort", [SIGTRAP] = "TRAP", [SIGSYS] = "SYS",
};

/* What the program has asked for, where the runtime's handler is installed in its place. */
static struct sigaction wishes[NSIG];

static int set_action(int number, const struct sigaction *action, struct sigaction *old)
{
    return (__interceptor_sigaction ? __interceptor_sigaction : __sigaction)(number, action, old);
}

static bool is_watched(int number)
{
    return number > 0 && number < NSIG && fatal_names[number] && channel.results;
}

static const char *kind_of(int number, const siginfo_t *info, const void *context)
{
    bool overflowed = number == SIGSEGV && info->si_code > 0 && x86_overflowed_stack(info, context);

    return overflowed ? "stack-overflow" : fatal_names[number];
}

static void die_of(int number, const siginfo_t *info, void *context)
{
    const char *kind = kind_of(number, info, context);

    if (number == SIGSEGV && info->si_code > 0)
        x86_undo_wild_call(info, context);
    evidence_record_fault(kind);
    set_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
}

/*
 * A handler that returns has mended the cause, or has arranged to die of it. One that exits or
 * jumps away hides a crash, unless it only probes the machine, as libraries do when they start, and
 * with the signals for instructions and system calls.
 */
static void pass_on(int number, siginfo_t *info, void *context)
{
    struct sigaction wish = wishes[number];
    bool may_probe =
        !evidence_has_server() || number == SIGILL || number == SIGTRAP || number == SIGSYS;
    uint32_t report = may_probe ? NONE : reports_add(kind_of(number, info, context));

    if (wish.sa_flags & (int)SA_RESETHAND)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (wish.sa_flags & SA_SIGINFO)
        wish.sa_sigaction(number, info, context);
    else
        wish.sa_handler(number);
    reports_withdraw(report);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    if (wishes[number].sa_handler == SIG_DFL)
        die_of(number, info, context);
    else
        pass_on(number, info, context);
}

static struct sigaction stand_in_for(const struct sigaction *wish)
{
    struct sigaction action = *wish;

    action.sa_sigaction = on_fatal_signal;
    action.sa_flags = (wish->sa_flags & ~(int)SA_RESETHAND) | SA_SIGINFO | SA_ONSTACK;
    if (wish->sa_handler == SIG_DFL)
        action.sa_flags |= SA_NODEFER;
    return action;
}

static int watch(int number, const struct sigaction *wish, struct sigaction *old)
{
    struct sigaction before, earlier_wish = wishes[number];

    if (set_action(number, NULL, &before) < 0)
        return -1;
    if (wish) {
        struct sigaction action = wish->sa_handler == SIG_IGN ? *wish : stand_in_for(wish);

        wishes[number] = *wish;
        set_action(number, &action, NULL);
    }
    if (old)
        *old = before.sa_sigaction == on_fatal_signal ? earlier_wish : before;
    return 0;
}

static sighandler_t watch_handler(int number, sighandler_t handler, int flags)
{
    struct sigaction wish = {.sa_handler = handler, .sa_flags = flags}, old;

    return watch(number, &wish, &old) < 0 ? SIG_ERR : old.sa_handler;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED __attribute__((weak)) int sigaction(int number, const struct sigaction *action,
                                             struct sigaction *old)
{
    return (is_watched(number) ? watch : set_action)(number, action, old);
}

EXPORTED __attribute__((weak)) sighandler_t signal(int number, sighandler_t handler)
{
    if (is_watched(number))
        return watch_handler(number, handler, SA_RESTART);
    return (__interceptor_signal ? __interceptor_signal : ssignal)(number, handler);
}

/* What signal() means in strict ISO C. */
EXPORTED __attribute__((weak)) sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    if (is_watched(number))
        return watch_handler(number, handler, (int)SA_RESETHAND | SA_NODEFER);
    return sysv_signal(number, handler);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The handler for a stack overflow cannot run on that stack. */
static void provide_signal_stack(void)
{
    const size_t size = 1 << 18;
    stack_t stack;

    if (sigaltstack(NULL, &stack) < 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_size = size};
    stack.ss_sp = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack.ss_sp != MAP_FAILED)
        sigaltstack(&stack, NULL);
}

/* Before the program's constructors, so that a crash in one has a stack. A sanitizer keeps the
   signals that it handles. */
__attribute__((constructor(101))) static void catch_fatal_signals(void)
{
    if (!channel_open())
        return;
    provide_signal_stack();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old;

        if (is_watched(number) && set_action(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            watch(number, &old, NULL);
    }
}
