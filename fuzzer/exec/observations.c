#include "fuzzer/exec/observations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzer/exec/private.h"
#include "runtime/sweep.h"

void executor_features(const struct executor *executor, index_array *features)
{
    const struct setup *setup = &executor->requests->setup;
    const uint8_t *slots = executor->results->slots;

    features->count = 0;
    for (const struct range *span = setup->spans; span < setup->spans + setup->span_count; span++) {
        for (uint32_t at = span->first; at < span->first + span->count; at += 8) {
            uint64_t counts;

            memcpy(&counts, slots + at, sizeof counts);
            while (counts) {
                unsigned shift = (unsigned)__builtin_ctzll(counts) & ~7U;

                array_push(features,
                           FEATURE(at + shift / 8, bucket_of((uint8_t)(counts >> shift))));
                counts &= ~(UINT64_C(0xff) << shift);
            }
        }
    }
}

void executor_startup_features(const struct executor *executor, index_array *features)
{
    features->count = 0;
    array_each(feature, &executor->startup_features)
        array_push(features, *feature);
}

const uint8_t *executor_counts(const struct executor *executor)
{
    return executor->results->slots;
}

const uint32_t *executor_frequencies(const struct executor *executor)
{
    return executor->results->frequencies;
}

uint64_t executor_largest_block(const struct executor *executor)
{
    return executor->results->largest_block;
}

uint32_t executor_error_site(const struct executor *executor, const uint8_t **before)
{
    uint32_t slot = word_load(&executor->results->error_slot);

    *before = executor->results->before_error;
    return slot < COUNTER_LIMIT ? slot : NONE;
}

static uint32_t count_up_to(const uint32_t *word, uint32_t limit)
{
    return MIN(word_load(word), limit);
}

void executor_cmplog(const struct executor *executor, struct cmplog *log)
{
    const struct hook_log *raw = &executor->results->log;
    uint32_t hooks = executor->target->program.map.hooks.count;

    log->numbers.count = log->bytes.count = 0;
    for (uint32_t i = 0, end = count_up_to(&raw->number_count, NUMBER_LOG_LIMIT); i < end; i++) {
        struct logged_numbers entry = raw->numbers[i];

        if (entry.hook < hooks)
            array_push(&log->numbers, entry);
    }
    for (uint32_t i = 0, end = count_up_to(&raw->bytes_count, BYTES_LOG_LIMIT); i < end; i++) {
        struct logged_bytes entry = raw->bytes[i];

        if (entry.hook < hooks && MAX(entry.sizes[0], entry.sizes[1]) <= EDIT_SIZE)
            array_push(&log->bytes, entry);
    }
}

void cmplog_free(struct cmplog *log)
{
    array_free(&log->numbers);
    array_free(&log->bytes);
}

void executor_evidence(const struct executor *executor, struct evidence *copy)
{
    const struct evidence *raw = &executor->results->evidence;

    copy->stack_count = count_up_to(&raw->stack_count, STACK_SAMPLES);
    copy->object_count = count_up_to(&raw->object_count, STACK_OBJECT_LIMIT);
    copy->busy_count = count_up_to(&raw->busy_count, BUSY_LIMIT);
    snprintf(copy->kind, sizeof copy->kind, "%.*s", (int)sizeof raw->kind - 1, raw->kind);
    memcpy(copy->busy, raw->busy, copy->busy_count * sizeof *copy->busy);
    for (uint32_t i = 0; i < copy->stack_count; i++) {
        copy->stacks[i] = raw->stacks[i];
        copy->stacks[i].depth = MIN(copy->stacks[i].depth, (uint32_t)FRAME_LIMIT);
    }
    copy->report_count = count_up_to(&raw->report_count, REPORT_LIMIT);
    for (uint32_t i = 0; i < copy->report_count; i++) {
        struct raw_report *report = &copy->reports[i];

        *report = raw->reports[i];
        report->kind[sizeof report->kind - 1] = '\0';
        report->stack.depth = MIN(report->stack.depth, (uint32_t)FRAME_LIMIT);
    }
    for (uint32_t i = 0; i < copy->object_count; i++)
        snprintf(copy->objects[i], PATH_LIMIT, "%.*s", PATH_LIMIT - 1, raw->objects[i]);
}

/* The module is the one that was loaded nearest below the address. */
uint32_t executor_locate(const struct executor *executor, uint64_t *address)
{
    const uint64_t *bases = executor->results->bases;
    uint32_t best = NONE;

    for (uint32_t i = 0; i < executor->target->program.modules.count; i++)
        if (*address - bases[i] <= UINT32_MAX && (best == NONE || bases[i] > bases[best]))
            best = i;
    if (best != NONE)
        *address -= bases[best];
    return best;
}
