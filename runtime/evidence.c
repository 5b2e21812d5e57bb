#include "runtime/evidence.h"

#include <errno.h>
#include <string.h>
#include <unwind.h>

#include "runtime/channel.h"
#include "runtime/entry.h"
#include "runtime/leaks.h"
#include "runtime/objects.h"
#include "runtime/reports.h"
#include "runtime/stand_ins.h"

const char *__asan_get_report_description(void) __attribute__((weak));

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

void evidence_unwind(struct raw_stack *stack)
{
    stack->depth = 0;
    _Unwind_Backtrace(add_frame, stack);
}

void evidence_record(void)
{
    struct evidence *evidence = &channel.results->evidence;
    uint32_t index = evidence->stack_count;

    if (index >= STACK_SAMPLES)
        return;
    evidence->stacks[index].depth = 0;
    evidence->stack_count = index + 1;
    evidence_unwind(&evidence->stacks[index]);
}

void evidence_clear(void)
{
    struct evidence *evidence = &channel.results->evidence;

    evidence->stack_count = evidence->busy_count = 0;
    evidence->kind[0] = '\0';
}

void evidence_record_fault(const char *kind)
{
    static bool is_dying;
    struct evidence *evidence = &channel.results->evidence;

    /* A sanitizer that reported the fault has a better stack than that of its abort(). */
    if (__atomic_exchange_n(&is_dying, true, __ATOMIC_RELAXED))
        return;
    if (!evidence_is_of_run()) {
        reports_add(kind);
        return;
    }
    evidence_clear();
    copy_text(evidence->kind, sizeof evidence->kind, kind);
    evidence_record();
}

bool evidence_has_server(void)
{
    return server != 0;
}

bool evidence_is_of_run(void)
{
    return !server || getppid() == server;
}

static void on_sample_signal(int number)
{
    int saved_errno = errno;

    (void)number;
    evidence_record();
    errno = saved_errno;
}

void evidence_install_handlers(void)
{
    struct sigaction action = {.sa_handler = on_sample_signal, .sa_flags = SA_ONSTACK | SA_RESTART};

    server = getpid();
    sigaction(SAMPLE_SIGNAL, &action, NULL);
    reports_start();
    stand_ins_start();
    leaks_check_at_exit();
}

/* ASan calls this if it exists. A program may have its own. */
EXPORTED __attribute__((weak)) void __asan_on_error(void)
{
    if (!channel_open())
        return;

    evidence_record_fault(__asan_get_report_description ? __asan_get_report_description()
                                                        : "sanitizer");
    /* Printing a report takes many times as long as a fork, and most reports are of known bugs. */
    if (channel.requests->setup.quiet && server)
        _exit(1);
}

/*
 * The sanitizers call this with all that they print. Gimlet has ASan return NULL where memory is
 * short, but a size past ASan's maximum, as a negative one is, is a fault as it is by hand.
 */
EXPORTED __attribute__((weak)) void __sanitizer_on_print(const char *text)
{
    if (channel.results && strstr(text, "WARNING: AddressSanitizer failed to allocate 0x"))
        reports_add(HUGE_ALLOCATION);
}
