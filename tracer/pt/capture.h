/*
 * Records one thread's Intel PT trace through perf_event_open.
 *
 * Each run gets an event of its own, since only a new one is sure to start with a PSB packet. The
 * trace has user code only, no timing, and an address for every return.
 *
 * The decoders leave out the code that is not covered. The kernel's address filters are not used:
 * they miss code that shares a page of its file with other segments, as lld and mold lay it out,
 * libraries that are opened later, and on older kernels all files on overlayfs.
 */
#ifndef GIMLET_TRACER_PT_CAPTURE_H
#define GIMLET_TRACER_PT_CAPTURE_H

#include "tracer/pt/perf_kernel.h"

enum {
    TRACE_LIMIT = 1 << 28
};

struct capture {
    struct perf_event_attr attributes;

    size_t trace_ring_size;
    /* Of the current or last run: */
    int event;
    struct perf_event_mmap_page *header; /* NULL between runs */
    uint8_t *trace_ring;
    struct buffer trace; /* always a start of the whole, with no gap */
    bool is_cut;         /* the rest was lost */
};

/* Errors give the reason that there is no PT, to follow a colon. */
int capture_init(struct capture *capture, struct error *error);
void capture_free(struct capture *capture);

/* The thread must be stopped, and stay so until this returns. */
int capture_begin(struct capture *capture, pid_t thread, struct error *error);
/* While it runs: makes room for more. A signal interrupts the caller's waits when that is due. */
void capture_drain(struct capture *capture);
/* Once it has ended: completes `trace`. */
void capture_end(struct capture *capture);

#endif
