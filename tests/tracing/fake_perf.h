/*
 * A stand-in for the kernel's side of perf_kernel.h, with one event at a time. It refuses what
 * Linux 6.1 refuses, and aborts on what Linux would accept but capture must not do.
 */
#ifndef GIMLET_TESTS_TRACING_FAKE_PERF_H
#define GIMLET_TESTS_TRACING_FAKE_PERF_H

#include "tracer/pt/perf_kernel.h"

struct fake_perf {
    /* How the machine is set up: */
    bool lacks_pt;
    bool is_old; /* it has no `pt` and `branch` options */
    int refusal; /* an errno for perf_open(), or 0 */

    size_t lock_limit; /* on the trace's ring, in bytes; 0 for none */
    /* The event: */
    pid_t thread; /* 0 if none is open */
    bool is_enabled;
    bool has_reader; /* its wake-ups reach the tracer */
    uint32_t watermark;
    unsigned mappings;
    struct perf_event_mmap_page *header;
    uint8_t *ring;
    uint64_t written; /* the head lags behind this until the trace is published */
};

extern struct fake_perf fake_perf;

/* As the processor does. The trace is published only at each watermark. When the ring is full,
   the trace is truncated and the event disabled. */
void fake_perf_write(struct bytes packets);
/* As the kernel does at an interrupt: moves the head, and adds a record with those flags. */
void fake_perf_publish(uint64_t flags);
void fake_perf_lose_records(void);

#endif
