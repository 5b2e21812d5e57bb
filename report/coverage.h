/*
 * Exact coverage: what a set of inputs runs in a program, crashing inputs included.
 *
 * It is always measured afresh, by replay with counters that cannot wrap. A zeroed one is empty:
 *
 *     coverage_add_campaign(&coverage, folder, error);
 *     coverage_measure(&coverage, target, error);
 */
#ifndef GIMLET_REPORT_COVERAGE_H
#define GIMLET_REPORT_COVERAGE_H

#include "fuzzer/exec/executor.h"

/* The witness of what runs before any input. */
#define WITNESS_STARTUP (NONE - 1)

struct covered_input {
    char *path;
    bool is_finding;
    enum outcome outcome; /* of its replay */
};

struct covered_block {
    uint32_t witness; /* the first input that ran as much of it as any did, or NONE */
    uint32_t inputs;  /* how many ran it */
    uint32_t lines;   /* how many of its lines ran: all, unless every run ended in it */
    uint64_t hits;    /* at most 255 for each input; estimated for a block without a counter */
};

/* A call through a pointer that was seen to reach a function. */
struct hidden_edge {
    uint32_t hook, function;
    uint32_t witness;
};

struct coverage {
    const struct program *program;
    uint64_t build; /* the program's identity when it had started, as a campaign records it */
    const string_array *allowed_options; /* if set, inputs lose their other arguments */
    ARRAY(struct covered_input) inputs;
    ARRAY(struct covered_block) blocks;
    ARRAY(struct hidden_edge) hidden_edges;
};

/* Lists a file, or the files in and below a folder, smallest first. */
int coverage_add_corpus(struct coverage *coverage, const char *path, struct error *error);
/* Lists a campaign's corpus and then its findings, so that a witness fails only if it must. */
int coverage_add_campaign(struct coverage *coverage, const char *folder, struct error *error);

/* Replays the inputs that have been listed, once. The target must outlive the coverage. */
int coverage_measure(struct coverage *coverage, struct target *target, struct error *error);
/* Adds another coverage's inputs and counts. `blocks` has this one's block for each of that one's.
 */
void coverage_merge(struct coverage *coverage, const struct coverage *part, const uint32_t *blocks);
void coverage_free(struct coverage *coverage);

/* Runs a listed input on an executor, through `test`. A bad file gives a void run. */
int coverage_run_input(const struct coverage *coverage, uint32_t index, struct executor *executor,
                       struct owned_case *test, const struct notices *notices, struct run *run,
                       struct error *error);

static inline bool coverage_reached(const struct coverage *coverage, uint32_t block)
{
    return coverage->blocks.items[block].witness != NONE;
}

/* `line` is an index of the map's lines, in the block's range. */
static inline bool coverage_line_ran(const struct coverage *coverage, uint32_t block, uint32_t line)
{
    return line - coverage->program->map.blocks.items[block].lines.first <
           coverage->blocks.items[block].lines;
}

/* The path of an input. NULL for NONE and for WITNESS_STARTUP. */
static inline const char *coverage_input_path(const struct coverage *coverage, uint32_t input)
{
    return input < coverage->inputs.count ? coverage->inputs.items[input].path : NULL;
}

#endif
