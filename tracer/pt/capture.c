#include "tracer/pt/capture.h"

#include <cpuid.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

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
    long type = read_number("type", ""), filters = read_number("nr_addr_filters", "");
    uint64_t plain_returns = option_bit("format/noretcomp"), pt = option_bit("format/pt");

    *capture = (struct capture){.filter_limit = (uint32_t)MAX(filters, 0),
                                .trace_ring_size = LARGEST_TRACE_RING};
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
    buffer_free(&capture->filter);
    buffer_free(&capture->trace);
}

/* The kernel takes offsets in files, and has no way to quote a path. */
void capture_narrow(struct capture *capture, const struct image *image)
{
    uint32_t count = 0;
    bool is_usable = true;

    buffer_clear(&capture->filter);
    array_each(module, &image->modules) {
        is_usable &= !strpbrk(module->path, " ,\n");
        array_each(segment, &module->listing.layout.segments)
            if (segment->is_code)
                buffer_printf(&capture->filter, "%sfilter 0x%" PRIx64 "/0x%zx@%s",
                              count++ ? "," : "", segment->offset, segment->bytes.size,
                              module->path);
    }
    if (!is_usable || count > capture->filter_limit)
        buffer_clear(&capture->filter);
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

/* The ring is mapped writable, so that the kernel reports loss and does not overwrite. It counts
   as locked memory, of which a user has little. */
static bool map_rings(struct capture *capture)
{
    if (!(capture->header = perf_map(capture->event, HEADER_AND_RECORDS, 0)))
        return false;
    capture->header->aux_offset = HEADER_AND_RECORDS;
    for (;; capture->trace_ring_size /= 2) {
        capture->header->aux_size = capture->trace_ring_size;
        capture->trace_ring =
            perf_map(capture->event, capture->trace_ring_size, HEADER_AND_RECORDS);
        if (capture->trace_ring || (errno != EPERM && errno != ENOMEM) ||
            capture->trace_ring_size == PAGE)
            return capture->trace_ring != NULL;
    }
}

int capture_begin(struct capture *capture, pid_t thread, struct error *error)
{
    int status = 0;

    buffer_clear(&capture->trace);
    capture->is_cut = false;
    capture->event = perf_open(&capture->attributes, thread);
    if (capture->event < 0)
        return explain_refusal(error);
    /* The decoders leave other code out as well, so a filter that is refused costs only time. */
    if (capture->filter.size &&
        !perf_control(capture->event, PERF_EVENT_IOC_SET_FILTER, buffer_text(&capture->filter)))
        buffer_clear(&capture->filter);
    if (!map_rings(capture))
        status = error_errno(error, "its buffers cannot be mapped (see ulimit -l)");
    else if (!perf_control(capture->event, PERF_EVENT_IOC_ENABLE, NULL))
        status = explain_refusal(error);
    if (status < 0)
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
    perf_control(capture->event, PERF_EVENT_IOC_DISABLE, NULL);
}

/* The kernel publishes the last of the trace only when the event stops. */
void capture_end(struct capture *capture)
{
    perf_control(capture->event, PERF_EVENT_IOC_DISABLE, NULL);
    capture_drain(capture);
    close_event(capture);
}
