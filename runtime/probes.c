/* As HOOK_CODE, but for the inline functions of the headers too. */
#pragma GCC target("general-regs-only")

#include "runtime/probes.h"

#include "common/base/hash.h"
#include "common/formats/probe_record.h"
#include "runtime/channel.h"

enum {
    /* A prime, so that the sample does not fall in step with a loop. */
    SAMPLE_PERIOD = 61
};

void probes_begin_request(void)
{
    struct probe_results *results = &channel.results->probes;

    if (channel.requests->setup.probes.probing == PROBING_OFF)
        return;
    for (uint32_t i = 0; i < results->listed_count && i < PROBE_BLOCK_LIMIT; i++)
        results->blocks[results->listed[i] % PROBE_BLOCK_LIMIT] = (struct block_report){0};
    /* Nobody reads the log of a run that failed or is repeated, so it must be logged again. */
    results->salt += results->log_size != 0;
    results->listed_count = results->log_size = 0;
}

/* The program's threads share all of this. A race can lose a count, but not garble a list. */
static struct block_report *report_on(uint32_t block)
{
    struct probe_results *results = &channel.results->probes;
    struct block_report *report = &results->blocks[block];

    if (!report->is_listed && !__atomic_exchange_n(&report->is_listed, 1, __ATOMIC_RELAXED))
        results->listed[__atomic_fetch_add(&results->listed_count, 1, __ATOMIC_RELAXED) %
                        PROBE_BLOCK_LIMIT] = block;
    report->hits++;
    return report;
}

static void observe(uint32_t block, const uint64_t *words, uint32_t count)
{
    struct probe_results *results = &channel.results->probes;
    uint32_t hits = report_on(block)->hits;
    uint64_t hash = hash_combine(results->salt, block);

    if (hits > OBSERVED_IN_FULL && hits % SAMPLE_PERIOD)
        return;
    for (uint32_t i = 0; i < count; i++)
        hash = hash_combine(hash, words[i]);

    uint64_t *seen = &results->filter[hash % OBSERVATION_FILTER_SIZE];

    if (*seen == hash || results->log_size >= OBSERVATION_LOG_WORDS)
        return;

    uint32_t at = __atomic_fetch_add(&results->log_size, 1 + count, __ATOMIC_RELAXED);
    /* Volatile, or the compiler would call memcpy(). */
    volatile uint64_t *log = results->log;

    if (at < OBSERVATION_LOG_WORDS)
        log[at] = block;
    if (at >= OBSERVATION_LOG_WORDS - count)
        return;
    for (uint32_t i = 0; i < count; i++)
        log[at + 1 + i] = words[i];
    *seen = hash;
}

static void validate(uint32_t block, const uint64_t *words)
{
    const struct probe_requests *requests = &channel.requests->probes;
    struct range formulas = requests->formula_ranges[block];

    for (uint32_t i = 0; i < formulas.count; i++)
        if (!formula_holds(&requests->formulas[formulas.first + i], words))
            report_on(block)->violated |= UINT64_C(1) << i;
}

/* A hook holds only some of its block's values, so they are gathered until the last. */
static void take_values(const struct arm *arm, uint64_t first, uint64_t second, uint64_t third)
{
    uint64_t *words = &channel.results->probes.staged[arm->constant];
    uint32_t left = (uint32_t)(arm->width - arm->flags);

    words[arm->flags] = first;
    if (left > 1)
        words[arm->flags + 1] = second;
    if (left > 2)
        words[arm->flags + 2] = third;
    if (left > VALUES_PER_HOOK)
        return;
    if (arm->kind == PROBE_OBSERVE)
        observe(arm->id, words, arm->width);
    else
        validate(arm->id, words);
}

static void set_state(const struct arm *arm, uint64_t set, uint64_t way_out)
{
    static const uint8_t count_in_bucket[] = {1, 2, 3, 4, 8, 16, 32, 128};
    const struct probe_requests *requests = &channel.requests->probes;
    struct results *results = channel.results;
    uint32_t depth = 0;

    set &= ~requests->retired[arm->id];
    for (uint64_t rest = set; rest; rest &= rest - 1) {
        uint32_t position = (uint32_t)__builtin_ctzll(rest);

        depth++;
        results->flips[arm->constant + position] += !(requests->inherited[arm->id] >> position & 1);
    }
    if (depth < requests->least_depth)
        return;

    uint64_t hash = hash_combine(hash_combine(hash_combine(0, arm->id), set), way_out);
    uint32_t state = (uint32_t)(hash >> 32) % STATE_LIMIT;

    results->slots[STATE_SLOT_FIRST + FEATURE_SLOT(state)] = count_in_bucket[state % 8];
    results->probes.origins[state].block = arm->id;
    results->probes.origins[state].set = set;
}

void probe_fire(const struct arm *arm, uint64_t first, uint64_t second, uint64_t third)
{
    if (arm->kind == PROBE_OBSERVE || arm->kind == PROBE_VALIDATE)
        take_values(arm, first, second, third);
    else if (arm->kind == PROBE_FAILED)
        report_on(arm->id)->failed |= first;
    else
        report_on(arm->id)->violated |= first;
    if (arm->kind == PROBE_STATE)
        set_state(arm, first, second);
}
