#include "runtime/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "runtime/channel.h"
#include "runtime/evidence.h"

/* A steady tick interrupts the wait. A timer for each run would cost more than a small run does. */
#define TICK (5 * MILLISECOND)

static struct sigaction program_alarm, program_child;
static sigset_t program_mask;
static bool alarm_was_blocked;

static void on_tick(int number)
{
    (void)number;
}

void watchdog_start(void)
{
    const struct timeval tick = {0, TICK / MICROSECOND};
    sigset_t alarm;

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, &program_alarm);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &program_child);
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &alarm, &program_mask);
    alarm_was_blocked = sigismember(&program_mask, SIGALRM) == 1;
    setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

void watchdog_leave_child(void)
{
    sigaction(SIGALRM, &program_alarm, NULL);
    if (program_child.sa_handler != SIG_DFL)
        sigaction(SIGCHLD, &program_child, NULL);
    if (alarm_was_blocked)
        sigprocmask(SIG_SETMASK, &program_mask, NULL);
}

static void read_numbers(pid_t child, const char *name, uint64_t numbers[3])
{
    char text[128], *next = text;

    snprintf(text, sizeof text, "/proc/%d/%s", (int)child, name);

    int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof text - 1);

    if (fd >= 0)
        close(fd);
    text[MAX(size, 0)] = '\0';
    for (size_t i = 0; i < 3; i++)
        numbers[i] = strtoull(next, &next, 10);
}

/* Without shared pages, which are the fuzzer's corpus and the program's code. */
static uint64_t resident_bytes(pid_t child)
{
    uint64_t total_resident_shared[3];

    read_numbers(child, "statm", total_resident_shared);
    return (total_resident_shared[1] - MIN(total_resident_shared[1], total_resident_shared[2])) *
           PAGE;
}

/*
 * A busy machine must not make a hang, so time spent waiting for a core is free. In a last check,
 * so is time spent filling or freeing memory: that ends by itself, or at the memory limit.
 */
static void charge(pid_t child, struct watch *watch, uint64_t now, uint64_t resident)
{
    const uint64_t much_memory = 1 << 20;
    uint64_t running_queued_slices[3];

    read_numbers(child, "schedstat", running_queued_slices);

    uint64_t passed = now - watch->last_tick;
    uint64_t waited = watch->queued ? running_queued_slices[1] - watch->queued : 0;
    bool swelling = MAX(resident, watch->resident) - MIN(resident, watch->resident) > much_memory;

    /* The kernel adds a wait up only when it ends, so one may be longer than the tick. */
    watch->charged += (channel.requests->fresh && swelling ? 0 : (int64_t)passed) - (int64_t)waited;
    channel.results->swelled |= swelling;
    watch->last_tick = now;
    watch->resident = resident;
    watch->queued = running_queued_slices[1];
}

static bool is_overdue(const struct watch *watch, uint64_t now)
{
    const struct requests *requests = channel.requests;
    bool is_first = watch->sequence == watch->first_sequence && watch->runs == 1;
    uint64_t limit = requests->time_limit + (is_first ? requests->setup_time : 0);

    /* The deadline of a batch lets its last run end, but that of a single run stops it. */
    if (requests->command == COMMAND_RUN && requests->deadline && now >= requests->deadline)
        return true;
    return watch->charged >= (int64_t)limit || now - watch->since >= LONGEST_STRETCH * limit;
}

enum outcome watchdog_inspect(pid_t child, struct watch *watch)
{
    const struct requests *requests = channel.requests;
    const struct results *results = channel.results;
    uint32_t sequence = word_load(&requests->sequence), runs = word_load(&results->runs);
    uint64_t now = clock_now();

    /* Start-up, which comes before `started`, is not part of any run. */
    if (word_load(&results->done) == sequence || word_load(&results->started) != sequence)
        return OUTCOME_DONE;

    uint64_t resident = resident_bytes(child);

    if (requests->setup.memory_limit && resident > requests->setup.memory_limit)
        return OUTCOME_MEMORY;
    if (sequence != watch->sequence || runs != watch->runs)
        *watch = (struct watch){sequence, runs, now, now, resident, 0, 0, watch->first_sequence};
    else
        charge(child, watch, now, resident);
    /* A sanitizer that has begun a report or a check may finish it. */
    if ((results->evidence.kind[0] || flag_load(&results->checking_leaks)) &&
        now - watch->since < 10 * SECOND)
        return OUTCOME_DONE;
    return is_overdue(watch, now) ? OUTCOME_TIMEOUT : OUTCOME_DONE;
}

static void note_busy_counters(bool is_first_look)
{
    static uint8_t before[COUNTER_LIMIT];
    const struct setup *setup = &channel.requests->setup;
    struct evidence *evidence = &channel.results->evidence;
    uint32_t count = 0;

    for (uint32_t i = 0; i < setup->module_count; i++) {
        range_each(slot, setup->modules[i].slots) {
            if (is_first_look)
                before[slot] = channel.results->slots[slot];
            else if (before[slot] != channel.results->slots[slot] && count < BUSY_LIMIT)
                evidence->busy[count++] = slot;
        }
    }
    evidence->busy_count = count;
}

/* The frames that several samples share, and the counters that change between them, tell a loop
 * from the functions that it calls. */
static void sample_stacks(pid_t child)
{
    const struct timespec gap = clock_timespec(200 * MICROSECOND);
    const uint32_t *count = &channel.results->evidence.stack_count;
    uint64_t give_up = clock_now() + 50 * MILLISECOND;

    for (uint32_t wanted = 1; wanted <= STACK_SAMPLES && clock_now() < give_up; wanted++) {
        kill(child, SAMPLE_SIGNAL);
        do
            nanosleep(&gap, NULL);
        while (word_load(count) < wanted && clock_now() < give_up);
        note_busy_counters(wanted == 1);
    }
}

void watchdog_stop(pid_t child)
{
    sample_stacks(child);
    kill(child, SIGKILL);
}

enum outcome watchdog_wait(pid_t child)
{
    enum outcome breach = OUTCOME_DONE;
    struct watch watch = {.first_sequence = word_load(&channel.requests->sequence)};
    int status = 0;

    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
        if (breach != OUTCOME_DONE || (breach = watchdog_inspect(child, &watch)) == OUTCOME_DONE)
            continue;
        watchdog_stop(child);
    }
    channel.results->wait_status = status;
    if (breach != OUTCOME_DONE)
        return breach;
    return WIFSIGNALED(status) || channel.results->evidence.kind[0] ? OUTCOME_CRASH : OUTCOME_EXIT;
}
