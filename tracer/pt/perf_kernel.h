/* All that capture asks of the kernel. The tests link a fake in its place. Failures set errno. */
#ifndef GIMLET_TRACER_PT_PERF_KERNEL_H
#define GIMLET_TRACER_PT_PERF_KERNEL_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

#include "common/base/buffer.h"

/* Reads a file of the intel_pt unit in sysfs, such as "type" or "format/branch". */
bool perf_describe(const char *name, struct buffer *text);
/* Opens an event that follows one thread on any processor. Returns a descriptor, or -1. */
int perf_open(const struct perf_event_attr *attributes, pid_t thread);
/* Maps it shared and writable. Returns NULL on failure. */
void *perf_map(int event, size_t size, size_t offset);
void perf_unmap(void *memory, size_t size);
/* Has each wake-up of the event interrupt a wait of this process, with a signal that does no more.
 */
bool perf_signal_wakeups(int event);
bool perf_control(int event, unsigned long request);
void perf_close(int event);

#endif
