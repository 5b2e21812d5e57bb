#include "tests/tracing/decoders.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <intel-pt.h>

#include "common/base/rng.h"
#include "tests/tracing/pt_writer.h"
#include "tracer/pt/full_decoder.h"
#include "tracer/pt/walk.h"

enum {
    DAMAGED_TRACES = 150
};

enum expectation {
    EXPECT_ALL,
    EXPECT_SOME,     /* a part of the truth, and said to be */
    EXPECT_NO_MORE,  /* any part of the truth */
    EXPECT_NOTHING,  /* said to be broken */
    EXPECT_SURVIVAL, /* other bytes may well describe another path */
};

struct bench {
    const struct truth *truth;
    const struct image *image;
    struct code_reader reader;
    struct flow_graph graph;
    struct full_decoder full;
    uint8_t *slots;
    unsigned traces, failures;
};

static void bench_open(struct bench *bench, struct truth *truth, const struct image *image)
{
    *bench = (struct bench){truth,
                            image,
                            {.image = image, .template = &truth->forkserver.original},
                            .graph.reader = &bench->reader,
                            .full.reader = &bench->reader,
                            .slots = memory_zeroed(image->slot_count, 1)};
}

static void bench_close(struct bench *bench)
{
    full_decoder_clear(&bench->full);
    flow_graph_clear(&bench->graph);
    code_reader_clear(&bench->reader);
    free(bench->slots);
}

static struct buffer encode(const struct bench *bench, struct pt_habits habits, bool is_filtered)
{
    struct pt_writer writer = {.habits = habits};

    array_each(module, &bench->image->modules)
        if (is_filtered)
            array_push(&writer.habits.filter, {module->base + module->listing.layout.code.address,
                                               module->listing.layout.code.size});
    array_each(step, &bench->truth->path)
        pt_writer_add(&writer, step);
    array_free(&writer.habits.filter);
    array_free(&writer.deferred);
    return writer.packets;
}

static const char *fault_in(const struct bench *bench, struct decoding decoding,
                            enum expectation expectation)
{
    const uint8_t *truth = bench->truth->slots;
    uint32_t invented = 0, missed = 0, set = 0;

    for (uint32_t i = 0; i < bench->image->slot_count; i++) {
        invented += bench->slots[i] > truth[i];
        missed += bench->slots[i] < truth[i];
        set += bench->slots[i] != 0;
    }
    if (decoding.state == TRACE_BROKEN && set)
        return "it counted a broken trace";
    if (invented && expectation != EXPECT_SURVIVAL)
        return "it invented edges";
    if (expectation == EXPECT_ALL)
        return decoding.state != TRACE_WHOLE ? "it gave up" : missed ? "it missed edges" : NULL;
    if (expectation == EXPECT_NO_MORE)
        return decoding.state == TRACE_BROKEN ? "it gave up" : NULL;
    if (expectation == EXPECT_SOME)
        return decoding.state != TRACE_PARTIAL || !set ? "it is not a stated part" : NULL;
    return expectation == EXPECT_NOTHING && decoding.state != TRACE_BROKEN ? "it saw no harm"
                                                                           : NULL;
}

static void check(struct bench *bench, const char *name, struct bytes trace,
                  enum expectation expectation, bool counts_conditions)
{
    for (int is_full = 0; is_full < 2; is_full++) {
        memset(bench->slots, 0, bench->image->slot_count);

        struct decoding decoding = is_full ? full_decode(&bench->full, trace, bench->slots)
                                           : walk_trace(&bench->graph, trace, bench->slots);
        const char *fault = fault_in(bench, decoding, expectation);

        if (!fault && counts_conditions && decoding.conditions != bench->truth->conditions)
            fault = "it miscounted the conditions";
        if (fault)
            printf("%s, %zu bytes, %s: %s\n", name, trace.size, is_full ? "libipt" : "walk", fault);
        bench->failures += fault != NULL;
    }
    bench->traces++;
}

static void check_habits(struct bench *bench, bool is_filtered)
{
    static const struct {
        const char *name;
        struct pt_habits habits;
    } kinds[] = {
        {"plain", {0}},
        {"frequent PSBs and padding", {.psb_period = 50, .pads = true}},
        {"interrupts", {.psb_period = 300, .interrupt_period = 13}},
        {"an interrupt at each step", {.interrupt_period = 1}},
        {"deferred TIPs", {.psb_period = 1000, .interrupt_period = 501, .defers_tips = true}},
        {"long TNTs", {.uses_long_tnt = true}},
        {"deferred TIPs and long TNTs", {.defers_tips = true, .uses_long_tnt = true}},
        {"overflows", {.psb_period = 500, .overflow_period = 1000, .defers_tips = true}},
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct buffer trace = encode(bench, kinds[i].habits, is_filtered);
        bool is_whole = !kinds[i].habits.overflow_period;

        check(bench, kinds[i].name, buffer_bytes(&trace), is_whole ? EXPECT_ALL : EXPECT_SOME,
              is_whole && !is_filtered);
        buffer_free(&trace);
    }
}

static void check_damage(struct bench *bench)
{
    const struct pt_habits habits = {
        .psb_period = 500, .interrupt_period = 211, .defers_tips = true};
    /* No packet starts with this byte, and none has so many after its first. */
    const uint8_t rubbish[] = {5, 5, 5, 5, 5, 5, 5, 5, 5, 5};
    struct buffer whole = encode(bench, habits, false), copy = {0};
    struct rng rng = {1};

    check(bench, "empty", (struct bytes){whole.data, 0}, EXPECT_NOTHING, false);
    check(bench, "no PSB", (struct bytes){whole.data + 16, 200}, EXPECT_NOTHING, false);
    check(bench, "no start", (struct bytes){whole.data + 16, whole.size - 16}, EXPECT_SOME, false);
    for (int i = 0; i < DAMAGED_TRACES; i++) {
        size_t at = 32 + rng_below(&rng, (uint32_t)(whole.size - 32 - sizeof rubbish));

        check(bench, "cut", (struct bytes){whole.data, i < 16 ? whole.size - 1 - (size_t)i : at},
              EXPECT_NO_MORE, false);
        buffer_assign(&copy, buffer_bytes(&whole));
        memcpy(copy.data + at, rubbish, sizeof rubbish);
        check(bench, "overwritten", buffer_bytes(&copy), EXPECT_NOTHING, false);
        buffer_assign(&copy, buffer_bytes(&whole));
        copy.data[at] ^= (uint8_t)(1 << rng_below(&rng, 8));
        check(bench, "a bit flipped", buffer_bytes(&copy), EXPECT_SURVIVAL, false);
    }
    check(bench, "whole again", buffer_bytes(&whole), EXPECT_ALL, true);
    buffer_free(&whole);
    buffer_free(&copy);
}

unsigned decoders_check(struct truth *truth, const struct image *image)
{
    struct bench bench;

    bench_open(&bench, truth, image);
    check_habits(&bench, false);
    check_habits(&bench, true);
    check_damage(&bench);
    printf("%u steps, %u traces, %u wrong\n", truth->path.count, bench.traces, bench.failures);
    bench_close(&bench);
    return bench.failures;
}

/* At its fastest: blocks are as long as it likes, and nothing is done with them. */
static void run_block_decoder(struct bench *bench, struct bytes trace)
{
    struct pt_block_decoder *blocks = full_decoder_open(&bench->full, trace, false);
    struct pt_block block;
    struct pt_event event;
    int status = pt_blk_sync_forward(blocks);

    while (status >= 0)
        status = status & pts_event_pending ? pt_blk_event(blocks, &event, sizeof event)
                                            : pt_blk_next(blocks, &block, sizeof block);
    if (status != -pte_eos)
        abort();
    pt_blk_free_decoder(blocks);
}

static void run_walk(struct bench *bench, struct bytes trace)
{
    if (walk_trace(&bench->graph, trace, bench->slots).state != TRACE_WHOLE)
        abort();
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* The first run fills the caches, as the first of a campaign does. */
static double megabytes_a_second(struct bench *bench, struct bytes trace,
                                 void (*run)(struct bench *, struct bytes))
{
    const double long_enough = 0.25;
    unsigned runs = 0;

    run(bench, trace);

    double start = cpu_seconds();

    for (; cpu_seconds() - start < long_enough; runs++)
        run(bench, trace);
    return (double)trace.size * runs / 1e6 / (cpu_seconds() - start);
}

void decoders_time(struct truth *truth, const struct image *image)
{
    struct bench bench;

    bench_open(&bench, truth, image);

    struct buffer trace = encode(&bench, (struct pt_habits){.psb_period = 2048}, false);
    double walk = megabytes_a_second(&bench, buffer_bytes(&trace), run_walk);
    double blocks = megabytes_a_second(&bench, buffer_bytes(&trace), run_block_decoder);

    printf("%zu %.1f %.1f %.2f\n", trace.size, walk, blocks, walk / blocks);
    buffer_free(&trace);
    bench_close(&bench);
}
