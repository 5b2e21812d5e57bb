#include "tracer/pt/perf_kernel.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/file.h"

bool perf_describe(const char *name, struct buffer *text)
{
    char *path = path_join("/sys/bus/event_source/devices/intel_pt", name);
    struct error ignored;
    int status = file_read_start(path, 256, text, &ignored);

    free(path);
    return status == 0;
}

int perf_open(const struct perf_event_attr *attributes, pid_t thread)
{
    return (int)syscall(SYS_perf_event_open, attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

void *perf_map(int event, size_t size, size_t offset)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, event, (off_t)offset);

    return memory == MAP_FAILED ? NULL : memory;
}

void perf_unmap(void *memory, size_t size)
{
    munmap(memory, size);
}

static void only_interrupt(int number)
{
    (void)number;
}

/* The tracer sleeps in waitpid(), which cannot poll a descriptor as well. */
bool perf_signal_wakeups(int event)
{
    return sigaction(SIGIO, &(struct sigaction){.sa_handler = only_interrupt}, NULL) == 0 &&
           fcntl(event, F_SETOWN, getpid()) == 0 && fcntl(event, F_SETFL, O_ASYNC) == 0;
}

bool perf_control(int event, unsigned long request)
{
    return ioctl(event, request, 0) == 0;
}

void perf_close(int event)
{
    close(event);
}
