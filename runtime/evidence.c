#include "runtime/evidence.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unwind.h>

#include "runtime/channel.h"
#include "runtime/entry.h"
#include "runtime/objects.h"
#include "runtime/x86_fault.h"

const char *__asan_get_report_description(void) __attribute__((weak));
void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address)
    __attribute__((weak));

/* Processes that a run forks are not its children, and leave no evidence of signals. */
static pid_t server;

static void copy_text(char *to, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);

    memcpy(to, text, length);
    to[length] = '\0';
}

static uint32_t object_index(const char *name)
{
    struct evidence *evidence = &channel.results->evidence;
    uint32_t count = MIN(evidence->object_count, STACK_OBJECT_LIMIT);

    for (uint32_t i = 0; i < count; i++)
        if (strncmp(evidence->objects[i], name, PATH_LIMIT) == 0)
            return i;
    if (count == STACK_OBJECT_LIMIT)
        return NONE;
    copy_text(evidence->objects[count], PATH_LIMIT, name);
    evidence->object_count = count + 1;
    return count;
}

/* Publishes each frame at once, since unwinding a smashed stack can be fatal. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    struct raw_stack *stack = argument;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    uint32_t depth = stack->depth;
    struct object object;

    if (!address || depth >= FRAME_LIMIT)
        return _URC_END_OF_STACK;
    /* The frames so far were the signal handler's. */
    if (interrupted)
        depth = 0;
    address -= !interrupted;
    stack->frames[depth] =
        object_find(address, &object)
            ? (struct raw_frame){object_index(object.name), address - object.base}
            : (struct raw_frame){NONE, address};
    stack->depth = depth + 1;
    return _URC_NO_REASON;
}

void evidence_record(void)
{
    struct evidence *evidence = &channel.results->evidence;
    uint32_t index = evidence->stack_count;

    if (index >= STACK_SAMPLES)
        return;
    evidence->stacks[index].depth = 0;
    evidence->stack_count = index + 1;
    _Unwind_Backtrace(add_frame, &evidence->stacks[index]);
}

void evidence_clear(void)
{
    struct evidence *evidence = &channel.results->evidence;

    evidence->stack_count = evidence->object_count = evidence->busy_count = 0;
    evidence->kind[0] = '\0';
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    struct evidence *evidence = &channel.results->evidence;

    /* A sanitizer that reported the fault has a better stack than that of its abort(). */
    if (!evidence->kind[0] && getppid() == server) {
        evidence_clear();
        if (number == SIGSEGV && info->si_code > 0) {
            x86_undo_wild_call(info, context);
            if (x86_overflowed_stack(info, context))
                copy_text(evidence->kind, sizeof evidence->kind, "stack-overflow");
        }
        evidence_record();
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void on_sample_signal(int number)
{
    int saved_errno = errno;

    (void)number;
    evidence_record();
    errno = saved_errno;
}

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

void evidence_install_handlers(void)
{
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
    struct sigaction action = {.sa_sigaction = on_fatal_signal,
                               .sa_flags =
                                   SA_SIGINFO | SA_ONSTACK | SA_NODEFER | (int)SA_RESETHAND};

    server = getpid();
    provide_signal_stack();
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction old;

        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    }
    action =
        (struct sigaction){.sa_handler = on_sample_signal, .sa_flags = SA_ONSTACK | SA_RESTART};
    sigaction(SAMPLE_SIGNAL, &action, NULL);
}

/* Printing a report takes many times as long as a fork, and most reports are of known bugs. */
static void on_report(const char *kind)
{
    struct evidence *evidence = &channel.results->evidence;

    evidence_clear();
    copy_text(evidence->kind, sizeof evidence->kind, kind ? kind : "sanitizer");
    evidence_record();
    if (channel.requests->setup.quiet)
        _exit(1);
}

/* The sanitizers call these two if they exist. A program may have its own. */
EXPORTED __attribute__((weak)) void __asan_on_error(void)
{
    if (channel.results)
        on_report(__asan_get_report_description ? __asan_get_report_description() : NULL);
}

EXPORTED __attribute__((weak)) void __ubsan_on_report(void)
{
    const char *kind = NULL, *message, *file;
    unsigned line, column;
    char *address;

    if (!channel.results)
        return;
    if (__ubsan_get_current_report_data)
        __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    on_report(kind);
}
