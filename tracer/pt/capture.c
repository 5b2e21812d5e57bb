#include "tracer/pt/capture.h"

#include <cpuid.h>
#include <errno.h>

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/formats/protocol.h"

enum {
    /* Both are powers of two, as the kernel requires. */
    RECORD_RING_SIZE = 4 * PAGE,
    LARGEST_TRACE_RING = 512 * PAGE,
    HEADER_AND_RECORDS = PAGE + RECORD_RING_SIZE,
};

struct aux_record {
    struct perf_event_header header;
    uint64_t offset, size, flags;
};

/* The number that follows `prefix` in one of the unit's files, or -1. */
static long read_number(const char *name, const char *prefix)
{
    struct buffer text = {0};
    long number = -1;

    if (perf_describe(name, &text) && text_starts_with(buffer_text(&text), prefix)) {
        const char *digits = buffer_text(&text) + strlen(prefix);

        number = *digits >= '0' && *digits <= '9' ? strtol(digits, NULL, 10) : -1;
    }
    buffer_free(&text);
    return number;
}

/* 0 if the kernel does not know the option. */
static uint64_t option_bit(const char *name)
{
    long position = read_number(name, "config:");

    return position >= 0 && position < 64 ? UINT64_C(1) << position : 0;
}

static bool processor_has_pt(void)
{
    unsigned eax, ebx, ecx, edx;

    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ebx >> 25 & 1;
}

int capture_init(struct capture *capture, struct error *error)
{
    long type = read_number("type", "");
    uint64_t plain_returns = option_bit("format/noretcomp"), pt = option_bit("format/pt");

    *capture = (struct capture){.trace_ring_size = LARGEST_TRACE_RING};
    if (type < 0)
        return error_set(error, "%s",
                         processor_has_pt() ? "the kernel has no intel_pt event source"
                                            : "the processor lacks it, or a hypervisor hides it");
    if (!plain_returns)
        return error_set(error, "the kernel's intel_pt has no noretcomp option");
    /* `branch` is refused without `pt`. A kernel that has neither traces branches anyway. */
    capture->attributes = (struct perf_event_attr){
        .type = (uint32_t)type,
        .size = sizeof capture->attributes,
        .config = plain_returns | (pt ? pt | option_bit("format/branch") : 0),
        .sample_period = 1,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return 0;
}

static void close_event(struct capture *capture)
{
    if (capture->trace_ring)
        perf_unmap(capture->trace_ring, capture->trace_ring_size);
    if (capture->header)
        perf_unmap(capture->header, HEADER_AND_RECORDS);
    perf_close(capture->event);
    capture->trace_ring = NULL;
    capture->header = NULL;
}

void capture_free(struct capture *capture)
{
    if (capture->header)
        close_event(capture);

    buffer_free(&capture->trace);
}

static int explain_refusal(struct error *error)
{
    if (errno == EACCES || errno == EPERM)
        return error_set(error, "perf_event_open is not allowed; kernel.perf_event_paranoid must "
                                "be 2 or less, and a container must permit the call");
    if (errno == EBUSY)
        return error_set(error, "another program is using it");
    return error_errno(error, "perf_event_open failed");
}

/* The ring is mapped writable, so that the kernel reports loss and does not overwrite. */
static bool map_rings(struct capture *capture)
{
    if (!(capture->header = perf_map(capture->event, HEADER_AND_RECORDS, 0)))
        return false;
    capture->header->aux_offset = HEADER_AND_RECORDS;
    capture->header->aux_size = capture->trace_ring_size;
    capture->trace_ring = perf_map(capture->event, capture->trace_ring_size, HEADER_AND_RECORDS);
    return capture->trace_ring != NULL;
}

/*
 * The kernel publishes the trace only at each watermark, and stops for good when the ring is full.
 * A quarter leaves time to drain it. The ring counts as locked memory, of which a user has little,
 * and a smaller one needs an event with a smaller watermark.
 */
static int open_event(struct capture *capture, pid_t thread, struct error *error)
{
    for (;; capture->trace_ring_size /= 2) {
        capture->attributes.aux_watermark = (uint32_t)capture->trace_ring_size / 4;
        if ((capture->event = perf_open(&capture->attributes, thread)) < 0)
            return explain_refusal(error);
        if (map_rings(capture))
            return 0;

        int code = errno;

        close_event(capture);
        errno = code;
        if ((code != EPERM && code != ENOMEM) || capture->trace_ring_size == PAGE)
            return error_errno(error, "its buffers cannot be mapped (see ulimit -l)");
    }
}

int capture_begin(struct capture *capture, pid_t thread, struct error *error)
{
    buffer_clear(&capture->trace);
    capture->is_cut = false;
    if (open_event(capture, thread, error) < 0)
        return -1;
    if (perf_signal_wakeups(capture->event) && perf_control(capture->event, PERF_EVENT_IOC_ENABLE))
        return 0;

    int status = explain_refusal(error);

    close_event(capture);
    return status;
}

static void append_from_ring(struct buffer *out, struct bytes ring, uint64_t from, size_t size)
{
    size_t at = from % ring.size, before_end = MIN(size, ring.size - at);

    buffer_append(out, ring.data + at, before_end);
    buffer_append(out, ring.data, size - before_end);
}

/* Returns where in the trace the first gap is, or UINT64_MAX. */
static uint64_t find_gap(struct bytes records, uint64_t unread)
{
    struct aux_record record;

    for (size_t at = 0; at + sizeof record.header <= records.size; at += record.header.size) {
        record = (struct aux_record){0};
        memcpy(&record, records.data + at, MIN(sizeof record, records.size - at));
        /* A record that was lost may have told of a gap anywhere in what is unread. */
        if (record.header.size < sizeof record.header || record.header.type == PERF_RECORD_LOST)
            return unread;
        if (record.header.type == PERF_RECORD_AUX && record.flags & PERF_AUX_FLAG_PARTIAL)
            return record.offset;
        if (record.header.type == PERF_RECORD_AUX && record.flags & PERF_AUX_FLAG_TRUNCATED)
            return record.offset + record.size;
    }
    return UINT64_MAX;
}

static uint64_t drain_records(struct capture *capture)
{
    struct perf_event_mmap_page *header = capture->header;
    struct bytes ring = {(const uint8_t *)header + PAGE, RECORD_RING_SIZE};
    uint64_t head = __atomic_load_n(&header->data_head, __ATOMIC_ACQUIRE);
    struct buffer records = {0};

    append_from_ring(&records, ring, header->data_tail, MIN(head - header->data_tail, ring.size));
    __atomic_store_n(&header->data_tail, head, __ATOMIC_RELEASE);

    uint64_t gap = find_gap(buffer_bytes(&records), header->aux_tail);

    buffer_free(&records);
    return gap;
}

/* Nothing after a gap is kept, so no decoder can make an edge across one. */
void capture_drain(struct capture *capture)
{
    struct perf_event_mmap_page *header = capture->header;
    struct bytes ring = {capture->trace_ring, capture->trace_ring_size};

    if (capture->is_cut)
        return;

    uint64_t gap = drain_records(capture), tail = header->aux_tail;
    uint64_t head = __atomic_load_n(&header->aux_head, __ATOMIC_ACQUIRE);

    if (head - tail > ring.size || head > TRACE_LIMIT)
        gap = MIN(gap, tail);
    else
        append_from_ring(&capture->trace, ring, tail, head - tail);
    if (gap == UINT64_MAX) {
        __atomic_store_n(&header->aux_tail, head, __ATOMIC_RELEASE);
        return;
    }
    capture->is_cut = true;
    buffer_assign(&capture->trace, (struct bytes){buffer_bytes(&capture->trace).data,
                                                  MIN(gap, capture->trace.size)});
    perf_control(capture->event, PERF_EVENT_IOC_DISABLE);
}

/* The kernel publishes the last of the trace only when the event stops. */
void capture_end(struct capture *capture)
{
    perf_control(capture->event, PERF_EVENT_IOC_DISABLE);
    capture_drain(capture);
    close_event(capture);
}
