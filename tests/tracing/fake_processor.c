/*
 * Makes gimlet-tracer believe that this machine has Intel PT. It is linked with the tracer's own
 * objects and the fake kernel, in place of ptrace() and waitpid(). A thread that has an event is
 * single-stepped when the tracer lets it go, and its packets go into the event's ring.
 *
 * FAKE_PT holds any of these words: "overflowing", "mute", "mute-later", "garbled", and "stalled",
 * which lets the ring fill up.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tests/tracing/fake_perf.h"
#include "tests/tracing/pt_writer.h"

enum {
    /* It is small, so that it wraps. */
    RING_SIZE = 4096
};

long __real_ptrace(enum __ptrace_request request, pid_t pid, void *address, void *data);
long __wrap_ptrace(enum __ptrace_request request, pid_t pid, void *address, void *data);
pid_t __real_waitpid(pid_t pid, int *status, int options);
pid_t __wrap_waitpid(pid_t pid, int *status, int options);

static struct {
    struct tracee subject;
    struct pt_writer writer;
    int signal;
    bool is_running, is_self_test;
} processor;

static bool has_quirk(const char *word)
{
    const char *quirks = getenv("FAKE_PT");

    return quirks && strstr(quirks, word);
}

/* These spare the self-test. */
static bool has_fault(const char *word)
{
    return has_quirk(word) && !processor.is_self_test;
}

__attribute__((constructor)) static void set_up_machine(int argc, char **argv)
{
    processor.is_self_test = argc == 2 && strcmp(argv[1], "test-pt") == 0;

    fake_perf.lock_limit = processor.is_self_test ? 0 : RING_SIZE;
}

static void begin_trace(void)
{
    tracee_forget(&processor.subject);

    pt_writer_free(&processor.writer);
    processor.subject.pid = fake_perf.thread;
    processor.writer =
        (struct pt_writer){.habits = {
                               .psb_period = 2048,
                               .interrupt_period = has_fault("stalled") ? 5 : 997,
                               .overflow_period = has_fault("overflowing") ? 3000 : 0,
                               .defers_tips = true,
                           }};
}

long __wrap_ptrace(enum __ptrace_request request, pid_t pid, void *address, void *data)
{
    if (request != PTRACE_CONT || pid != fake_perf.thread || !fake_perf.is_enabled)
        return __real_ptrace(request, pid, address, data);
    if (pid != processor.subject.pid)
        begin_trace();
    processor.signal = (int)(long)data;
    processor.is_running = true;
    return 0;
}

static void deliver_packets(void)
{
    struct buffer *packets = &processor.writer.packets;

    if (has_fault("garbled") && packets->size > 64)
        memset(packets->data + 40, 0xad, 16);
    if (has_quirk("mute-later") ? processor.is_self_test : !has_quirk("mute"))
        fake_perf_write(buffer_bytes(packets));

    buffer_clear(packets);
}

/* Returns as if a wake-up had interrupted the wait whenever the ring is a quarter full. */
pid_t __wrap_waitpid(pid_t pid, int *status, int options)
{
    size_t slice = has_fault("stalled") ? SIZE_MAX : RING_SIZE / 4;
    bool goes_on = true;

    if (!processor.is_running)
        return __real_waitpid(pid, status, options);
    processor.is_running = false;
    while (goes_on && processor.writer.packets.size < slice) {
        struct step step;

        goes_on = stepper_step(&processor.subject, processor.signal, &step, status);
        processor.signal = 0;
        pt_writer_add(&processor.writer, &step);
    }
    deliver_packets();
    processor.is_running = goes_on;
    errno = EINTR;
    return goes_on ? -1 : processor.subject.pid;
}
