#include "miner/passes.h"

#include <stdlib.h>

#include "fuzzer/exec/observations.h"
#include "miner/neighbourhood.h"

enum {
    /* Probes slow a run down. Validation must not lose an input that was learnt from. */
    OBSERVING_TIME_FACTOR = 4,
    VALIDATING_TIME_FACTOR = 16,
    STATEMENTS_PER_EDGE = 4,
};

/* What one thread keeps to itself. */
struct notebook {
    ARRAY(struct studied_block *) blocks; /* by its program's block; NULL until looked up */
    uint64_t probed_work, counted_edges;
};

struct reading {
    struct study *study;
    const struct change *change;
    struct notebook *notebooks;
};

static const struct probes *probes_of(const struct thread *thread)
{
    return &thread->target->program.probes;
}

static struct notebook *open_notebook(const struct reading *reading, const struct thread *thread)
{
    struct notebook *notebook = &reading->notebooks[thread->number];

    while (notebook->blocks.count < probes_of(thread)->observed.blocks.count)
        array_push(&notebook->blocks, NULL);
    return notebook;
}

static void close_notebooks(struct notebook *notebooks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        array_free(&notebooks[i].blocks);
    free(notebooks);
}

static int prepare_to_observe(void *context, struct thread *thread, struct error *error)
{
    const struct reading *reading = context;

    open_notebook(reading, thread);
    if (!reading->change)
        return 0;
    return neighbourhood_silence_others(reading->change, &thread->target->program, thread->executor,
                                        error);
}

static void read_reports(const struct reading *reading, const struct thread *thread)
{
    const struct probes *probes = probes_of(thread);
    struct notebook *notebook = &reading->notebooks[thread->number];

    reports_each(block, thread->executor, &probes->observed) {
        struct studied_block **studied = &notebook->blocks.items[block];
        uint64_t hits = probing_report(thread->executor, block).hits;

        if (!*studied)
            *studied = study_add(reading->study, probes, block);
        pthread_mutex_lock(&(*studied)->lock);
        (*studied)->inputs++;
        (*studied)->hits += hits;
        pthread_mutex_unlock(&(*studied)->lock);
        notebook->probed_work += hits * probes->block_facts.items[block].work;
    }
}

static void read_log(const struct notebook *notebook, struct executor *executor)
{
    uint32_t size;
    const uint64_t *log = probing_take_log(executor, &size);

    for (uint32_t at = 0; at < size;) {
        uint64_t block = log[at++];
        struct studied_block *studied =
            block < notebook->blocks.count ? notebook->blocks.items[block] : NULL;

        /* The last entry may not have fitted, and the target may have written anything. */
        if (!studied || studied->summary.count > size - at)
            return;
        pthread_mutex_lock(&studied->lock);
        summary_add(&studied->summary, log + at);
        pthread_mutex_unlock(&studied->lock);
        at += studied->summary.count;
    }
}

static uint64_t count_edges(const struct thread *thread)
{
    const uint8_t *slots = executor_counts(thread->executor);
    uint32_t sum = 0;

    array_each(module, &thread->target->program.modules) {
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < module->slots.count; i++)
            sum += slots[module->slots.first + i];
    }
    return sum;
}

static void read_observations(void *context, struct thread *thread)
{
    const struct reading *reading = context;
    struct notebook *notebook = &reading->notebooks[thread->number];

    read_reports(reading, thread);
    read_log(notebook, thread->executor);
    notebook->counted_edges += count_edges(thread);
}

int pass_observe(struct thread_pool *thread_pool, struct study *study, const struct change *change,
                 double *work, struct mine_figures *figures, struct error *error)
{
    struct reading reading = {
        study, change, memory_zeroed(thread_pool_size(thread_pool), sizeof(struct notebook))};
    const struct pass pass = {"learning",         PROBING_OBSERVE,   false,   OBSERVING_TIME_FACTOR,
                              prepare_to_observe, read_observations, &reading};
    int status = thread_pool_run(thread_pool, &pass, figures, error);
    uint64_t probed = 0, counted = 0;

    for (uint32_t i = 0; i < thread_pool_size(thread_pool); i++) {
        probed += reading.notebooks[i].probed_work;
        counted += reading.notebooks[i].counted_edges * STATEMENTS_PER_EDGE;
    }
    /* Each can only fall short: counters wrap, and probes may be in just a part of the program. */
    *work = (double)MAX(probed, counted);
    close_notebooks(reading.notebooks, thread_pool_size(thread_pool));
    return status;
}

static int prepare_to_validate(void *context, struct thread *thread, struct error *error)
{
    const struct reading *reading = context;
    struct notebook *notebook = open_notebook(reading, thread);
    struct probe_requests *guidance = probing_guidance(thread->executor);
    uint32_t used = 0;

    for (uint32_t block = 0; block < notebook->blocks.count; block++) {
        struct studied_block *studied = study_find(reading->study, probes_of(thread), block);
        uint32_t count = studied ? studied->formulas.count : 0;

        if (count > PROBE_FORMULA_LIMIT - used)
            return error_set(error,
                             "there are more invariants than the limit of %d\n"
                             "Raise --min-support, or probe less of the program.",
                             PROBE_FORMULA_LIMIT);
        notebook->blocks.items[block] = studied;
        probing_silence(thread->executor, block, !count);
        guidance->formula_ranges[block] = (struct range){used, count};
        for (uint32_t i = 0; i < count; i++)
            guidance->formulas[used++] = studied->formulas.items[i];
    }
    return 0;
}

static void read_violations(void *context, struct thread *thread)
{
    const struct reading *reading = context;

    reports_each(block, thread->executor, &probes_of(thread)->observed) {
        struct studied_block *studied = reading->notebooks[thread->number].blocks.items[block];

        if (studied)
            __atomic_fetch_or(&studied->violated, probing_report(thread->executor, block).violated,
                              __ATOMIC_RELAXED);
    }
}

int pass_validate(struct thread_pool *thread_pool, struct study *study, bool fresh,
                  struct mine_figures *figures, struct error *error)
{
    struct reading reading = {
        study, NULL, memory_zeroed(thread_pool_size(thread_pool), sizeof(struct notebook))};
    const struct pass pass = {
        "validating",        PROBING_VALIDATE, fresh,   VALIDATING_TIME_FACTOR,
        prepare_to_validate, read_violations,  &reading};
    int status = thread_pool_run(thread_pool, &pass, figures, error);

    close_notebooks(reading.notebooks, thread_pool_size(thread_pool));
    return status;
}
