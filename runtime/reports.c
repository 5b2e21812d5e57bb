#include "runtime/reports.h"

#include <string.h>
#include <sys/mman.h>

#include "common/base/hash.h"
#include "runtime/channel.h"
#include "runtime/evidence.h"
#include "runtime/undefined.h"

enum {
    /* Enough for the sanitizer's own frames, the faulty one and a few callers. */
    FRAMES_COMPARED = 10,
    STACK_BUCKETS = 1 << 16,
};

static uint32_t startup_count;
/* By hash. The server's children share it, so that a stack is news only once. */
static uint8_t *seen_stacks;

void reports_start(void)
{
    startup_count = MIN(channel.results->evidence.report_count, REPORT_LIMIT);
    seen_stacks =
        mmap(NULL, STACK_BUCKETS, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (seen_stacks == MAP_FAILED)
        channel_give_up("it has no memory left");
    undefined_start();
}

void reports_begin_run(void)
{
    channel.results->evidence.report_count = startup_count;
    undefined_begin_run();
}

static uint64_t hash_frames(const struct raw_stack *stack, uint32_t limit)
{
    uint64_t hash = 0;

    for (uint32_t i = 0; i < MIN(stack->depth, limit); i++)
        hash = hash_combine(hash, stack->frames[i].address);
    return hash;
}

static bool is_new(const struct raw_stack *stack)
{
    uint64_t bucket = hash_frames(stack, FRAMES_COMPARED) % STACK_BUCKETS;

    return seen_stacks && !__atomic_exchange_n(&seen_stacks[bucket], 1, __ATOMIC_RELAXED);
}

uint32_t reports_add(const char *kind)
{
    struct evidence *evidence = &channel.results->evidence;
    uint32_t index = __atomic_fetch_add(&evidence->report_count, 1, __ATOMIC_RELAXED);

    if (index >= REPORT_LIMIT)
        return NONE;

    struct raw_report *report = &evidence->reports[index];

    strncpy(report->kind, kind, sizeof report->kind - 1);
    evidence_unwind(&report->stack);
    if (is_new(&report->stack))
        evidence->has_new_report = true;
    return index;
}

void reports_withdraw(uint32_t index)
{
    struct evidence *evidence = &channel.results->evidence;
    uint32_t as_last = index + 1;

    if (index == NONE)
        return;
    evidence->reports[index].kind[0] = '\0';
    __atomic_compare_exchange_n(&evidence->report_count, &as_last, index, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
}
