#include "tests/tracing/fake_perf.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "common/formats/protocol.h"

/* None is where Linux has it, so that they have to be read. */
enum {
    TYPE = 23,
    PT_BIT = 2,
    NORETCOMP_BIT = 7,
    BRANCH_BIT = 35,
    EVENT = 1234,
};

struct fake_perf fake_perf;

static void demand(bool condition, const char *rule)
{
    if (condition)
        return;
    fprintf(stderr, "fake perf: %s\n", rule);
    abort();
}

static bool refuse(int code)
{
    errno = code;
    return false;
}

bool perf_describe(const char *name, struct buffer *text)
{
    buffer_clear(text);
    if (strcmp(name, "type") == 0)
        buffer_printf(text, "%d\n", TYPE);

    else if (strcmp(name, "format/noretcomp") == 0)
        buffer_printf(text, "config:%d\n", NORETCOMP_BIT);
    else if (strcmp(name, "format/pt") == 0 && !fake_perf.is_old)
        buffer_printf(text, "config:%d\n", PT_BIT);
    else if (strcmp(name, "format/branch") == 0 && !fake_perf.is_old)
        buffer_printf(text, "config:%d\n", BRANCH_BIT);
    return (text->size && !fake_perf.lacks_pt) || refuse(ENOENT);
}

int perf_open(const struct perf_event_attr *attributes, pid_t thread)
{
    uint64_t options = fake_perf.is_old ? 0 : UINT64_C(1) << PT_BIT | UINT64_C(1) << BRANCH_BIT;

    errno = fake_perf.refusal             ? fake_perf.refusal
            : attributes->type != TYPE    ? ENOENT
            : !attributes->exclude_kernel ? EACCES
            : fake_perf.thread            ? EBUSY
                                          : 0;
    if (errno)
        return -1;
    demand(attributes->config == (options | 1 << NORETCOMP_BIT), "wrong options");
    demand(attributes->disabled && !attributes->inherit, "start disabled, for one thread");
    fake_perf.thread = thread;
    fake_perf.written = 0;
    fake_perf.has_reader = false;
    fake_perf.watermark = attributes->aux_watermark;
    return EVENT;
}

static bool is_power_of_two_pages(size_t size)
{
    return size >= PAGE && (size & (size - 1)) == 0;
}

static bool can_map(size_t size, size_t offset)
{
    const struct perf_event_mmap_page *header = fake_perf.header;

    if (!offset)
        return is_power_of_two_pages(size - PAGE) || refuse(EINVAL);
    if (!header || offset != header->aux_offset || size != header->aux_size ||
        offset < PAGE + header->data_size || !is_power_of_two_pages(size))
        return refuse(EINVAL);
    return !fake_perf.lock_limit || size <= fake_perf.lock_limit || refuse(EPERM);
}

void *perf_map(int event, size_t size, size_t offset)
{
    demand(event == EVENT && !fake_perf.is_enabled, "map before enabling");
    if (!can_map(size, offset))
        return NULL;
    fake_perf.mappings++;
    if (offset)
        return fake_perf.ring = memory_zeroed(size, 1);
    fake_perf.header = memory_zeroed(size, 1);
    fake_perf.header->data_offset = PAGE;
    fake_perf.header->data_size = size - PAGE;
    return fake_perf.header;
}

void perf_unmap(void *memory, size_t size)
{
    demand(size == (memory == fake_perf.ring ? fake_perf.header->aux_size
                                             : PAGE + fake_perf.header->data_size),
           "unmap what was mapped");
    if (memory == fake_perf.ring)
        fake_perf.ring = NULL;
    else
        fake_perf.header = NULL;
    fake_perf.mappings--;
    free(memory);
}

static void add_record(uint32_t type, const uint64_t body[3])
{
    struct perf_event_mmap_page *header = fake_perf.header;
    struct {
        struct perf_event_header header;
        uint64_t body[3];
    } record = {{type, 0, sizeof record}, {body[0], body[1], body[2]}};

    demand(header->data_head + sizeof record - header->data_tail <= header->data_size,
           "drain the ring of records");
    /* Records are all of one size, which divides the ring's. */
    memcpy((uint8_t *)header + PAGE + header->data_head % header->data_size, &record,
           sizeof record);
    header->data_head += sizeof record;
}

void fake_perf_publish(uint64_t flags)
{
    uint64_t head = fake_perf.header->aux_head;

    fake_perf.header->aux_head = fake_perf.written;
    add_record(PERF_RECORD_AUX, (uint64_t[]){head, fake_perf.written - head, flags});
}

void fake_perf_lose_records(void)
{
    add_record(PERF_RECORD_LOST, (uint64_t[]){0, 1, 0});
}

void fake_perf_write(struct bytes packets)
{
    const struct perf_event_mmap_page *header = fake_perf.header;

    for (size_t i = 0; i < packets.size && fake_perf.is_enabled; i++) {
        if (fake_perf.written - header->aux_tail < header->aux_size) {
            fake_perf.ring[fake_perf.written++ % header->aux_size] = packets.data[i];
            if (fake_perf.written % fake_perf.watermark == 0)
                fake_perf_publish(0);
            continue;
        }
        fake_perf_publish(PERF_AUX_FLAG_TRUNCATED);
        fake_perf.is_enabled = false;
    }
}

bool perf_signal_wakeups(int event)
{
    return fake_perf.has_reader = event == EVENT;
}

bool perf_control(int event, unsigned long request)
{
    demand(event == EVENT && fake_perf.thread, "control an open event");
    demand(fake_perf.ring != NULL, "map both rings first");
    demand(fake_perf.has_reader && fake_perf.watermark &&
               fake_perf.watermark <= fake_perf.header->aux_size / 4,
           "be woken while there is time to drain the ring");
    if (request == PERF_EVENT_IOC_DISABLE && fake_perf.is_enabled)
        fake_perf_publish(0);
    fake_perf.is_enabled = request == PERF_EVENT_IOC_ENABLE;
    return true;
}

void perf_close(int event)
{
    demand(event == EVENT && fake_perf.thread && !fake_perf.mappings, "unmap, and close once");
    fake_perf.thread = 0;
    fake_perf.is_enabled = false;
}
