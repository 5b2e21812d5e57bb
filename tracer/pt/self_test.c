/* A kernel or a hypervisor may offer Intel PT and then record nothing, so it is tried out. */
#include "tracer/pt/pt_coverage.h"

#include <stdlib.h>

#include "common/base/file.h"

enum {
    CALLS = 37
};

static void landmark(void)
{
    __asm__ volatile("");
}

static _Noreturn void become_subject(void)
{
    void (*volatile call)(void) = landmark;

    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
        _exit(1);
    raise(SIGSTOP);
    for (int i = 0; i < CALLS; i++)
        call();
    _exit(0);
}

static int record_subject(struct capture *capture, struct error *error)
{
    const struct tracee subject = {.pid = fork()};
    int status;

    if (subject.pid == 0)
        become_subject();
    if (subject.pid < 0 || !tracee_wait(&subject, &status))
        return error_set(error, "its self-test cannot start a process under ptrace");

    int outcome = capture_begin(capture, subject.pid, error);

    do
        tracee_resume(&subject, 0);
    while (tracee_wait(&subject, &status));
    if (outcome == 0)
        capture_end(capture);
    return outcome;
}

static bool decodes_rightly(struct pt_coverage *coverage)
{
    const struct image *image = coverage->reader.image;
    struct bytes trace = buffer_bytes(&coverage->capture.trace);
    uint8_t *slots = memory_zeroed(image->slot_count, 1);
    index_array expected = {0};

    slots_of_stretch(image, (struct extent){(uintptr_t)landmark, 1}, &expected);

    bool is_right = expected.count &&
                    walk_trace(&coverage->graph, trace, slots).state == TRACE_WHOLE &&
                    slots[expected.items[0]] == CALLS &&
                    full_decode(&coverage->full, trace, slots).state == TRACE_WHOLE &&
                    slots[expected.items[0]] == CALLS;

    array_free(&expected);
    free(slots);
    return is_right;
}

static int try_out(struct pt_coverage *coverage, struct image *image, const char *self,
                   struct error *error)
{
    if (image_add(image, self, 0, error) < 0)
        return -1;
    image_locate(image, getpid(), IN_TEMPLATE);

    if (record_subject(&coverage->capture, error) < 0)
        return -1;
    if (!coverage->capture.trace.size)
        return error_set(error, "its self-test recorded nothing");
    return decodes_rightly(coverage) ? 0 : error_set(error, "its self-test recorded a wrong trace");
}

int pt_self_test(struct error *error)
{
    char *self = path_absolute("/proc/self/exe");
    struct pt_coverage coverage;
    struct image image = {0};
    int status = pt_coverage_init(&coverage, &image, NULL, error);

    if (status == 0)
        status = try_out(&coverage, &image, self, error);
    pt_coverage_free(&coverage);
    image_free(&image);
    free(self);
    return status;
}
