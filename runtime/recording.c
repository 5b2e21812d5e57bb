#include "runtime/recording.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "runtime/channel.h"
#include "runtime/crossings.h"
#include "runtime/open_files.h"

int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *))
    __attribute__((weak));

#define NULL_DEVICE makedev(1, 3)

enum {
    OPEN_FILES_SEARCHED = 32,
    /* Out of the way of the numbers that the program's own files get. */
    FIRST_CAPTURE_FD = 200,
    PAINTED_STACK = 1 << 15,
};

static struct {
    bool has_started;
    int captures[2]; /* of standard output and standard error */
    uint64_t start_time;
} recording;

/* A buffer that is only partly written must not show what an earlier owner left in it. */
static void on_malloc(const volatile void *memory, size_t size)
{
    channel.results->recording.allocated += size;
    if (memory && channel.requests->recording.logs_values)
        memset((void *)memory, 0, MIN(size, (size_t)LOGGED_VALUE_LIMIT));
}

static void on_free(const volatile void *memory)
{
    (void)memory;
}

static int capture(int stream)
{
    int file = memfd_create("gimlet-output", 0);
    int kept = fcntl(file, F_DUPFD_CLOEXEC, FIRST_CAPTURE_FD);

    if (kept < 0 || fcntl(kept, F_SETFL, O_APPEND) < 0 || dup2(kept, stream) < 0)
        channel_give_up("its output cannot be captured; the limit on open files may be too low");
    close(file);
    return kept;
}

int recording_capture_discarded(int file)
{
    struct stat status;

    if (recording.has_started && (fcntl(file, F_GETFL) & O_ACCMODE) == O_WRONLY &&
        fstat(file, &status) == 0 && S_ISCHR(status.st_mode) && status.st_rdev == NULL_DEVICE)
        dup2(recording.captures[0], file);
    return file;
}

static void start(void)
{
    recording.has_started = true;
    open_files_restore();
    recording.captures[0] = capture(STDOUT_FILENO);
    recording.captures[1] = capture(STDERR_FILENO);
    for (int file = STDERR_FILENO + 1; file < OPEN_FILES_SEARCHED; file++)
        recording_capture_discarded(file);
    /* Some descriptors are other files now, which must keep O_APPEND. */
    open_files_save();
    if (__sanitizer_install_malloc_and_free_hooks)
        __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

/* For a program with a main() of its own, the run is a child's. */
static uint64_t processor_time(void)
{
    struct rusage children;
    struct timespec own;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    return (uint64_t)(own.tv_sec + children.ru_utime.tv_sec + children.ru_stime.tv_sec) * SECOND +
           (uint64_t)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) * MICROSECOND +
           (uint64_t)own.tv_nsec;
}

__attribute__((noinline)) static void paint_dead_stack(uint64_t word)
{
    volatile uint64_t dead[PAINTED_STACK / sizeof word];

    for (size_t i = 0; i < COUNT_OF(dead); i++)
        dead[i] = word;
}

/* The blocks are never freed, since such a process serves for one run. */
static void disturb(void)
{
    static void *volatile block;

    for (size_t size = 1; size <= PAINTED_STACK; size += 1 + size / 8)
        block = malloc(size);
    (void)block;
    paint_dead_stack(UINT64_C(0xa5a5a5a5a5a5a5a5));
}

static void reset_tallies(void)
{
    const struct setup *setup = &channel.requests->setup;
    struct results *results = channel.results;

    for (uint32_t i = 0; i < setup->module_count; i++)
        memset(results->tallies + setup->modules[i].slots.first, 0,
               setup->modules[i].slots.count * sizeof *results->tallies);
    results->recording.allocated = results->recording.time = 0;
    results->recording.stack_floor = UINT64_MAX;
    recording.start_time = processor_time();
}

static bool is_wanted(void)
{
    return channel.requests->recording.logs_values || channel.requests->recording.counts_work;
}

static size_t size_of(int file)
{
    struct stat status;

    return fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
}

void recording_begin_run(void)
{
    if (!is_wanted())
        return;
    if (!recording.has_started)
        start();
    for (size_t i = 0; i < COUNT_OF(recording.captures); i++)
        if (size_of(recording.captures[i]) && ftruncate(recording.captures[i], 0) < 0)
            channel_give_up("its output cannot be captured");
    crossings_begin_run();
    if (channel.requests->recording.disturbs)
        disturb();
    if (channel.requests->recording.counts_work)
        reset_tallies();
}

static void log_output(enum fixed_label label, int file)
{
    struct recording_results *results = &channel.results->recording;
    struct logged_value value = {label, LOGGED_BYTES, 0};
    uint32_t at = results->log_size;

    if (at > VALUE_LOG_LIMIT - LOGGED_VALUE_LIMIT - sizeof value)
        return;
    value.size =
        (uint32_t)MAX(pread(file, results->log + at + sizeof value, LOGGED_VALUE_LIMIT, 0), 0);
    memcpy(results->log + at, &value, sizeof value);
    results->log_size = at + (uint32_t)sizeof value + value.size;
}

void recording_end_run(void)
{
    if (!is_wanted())
        return;
    if (channel.requests->recording.counts_work)
        channel.results->recording.time = processor_time() - recording.start_time;
    fflush(NULL);
    if (!channel.requests->recording.logs_values)
        return;
    log_output(LABEL_OUTPUT, recording.captures[0]);
    log_output(LABEL_ERRORS, recording.captures[1]);
}
