/* What every technique works on: a program, a corpus and a budget. */
#ifndef GIMLET_FUZZER_SEARCH_H
#define GIMLET_FUZZER_SEARCH_H

#include "common/base/rng.h"
#include "fuzzer/corpus.h"
#include "fuzzer/options.h"
#include "fuzzer/store/stats.h"
#include "fuzzer/tuning.h"

struct search {
    const struct campaign_options *options;
    struct target *target;
    struct executor *executor; /* the one that fuzzes */
    const struct aim *aim;     /* NULL unless the search is steered toward a change */
    struct corpus corpus;
    struct rng rng;
    struct stats stats;
    uint64_t started;  /* moved on by each pause */
    uint64_t deadline; /* 0 while there is none */
    uint64_t earlier_patch_hits;
    uint32_t max_size;
    uint32_t seed_count; /* the corpus's first entries */
    uint32_t advances;   /* how often a run has come nearer to the change than any before */
    double run_time;     /* a running mean, in nanoseconds */
    bool has_timed_out, others_have_found;
};

/* Whether a name is in a list with commas. */
bool names_include(const char *list, const char *name, size_t length);
/* Whether --without leaves a technique on. */
bool search_uses(const struct search *search, const char *name);

/* With a limit on runs, nothing may depend on the clock, so that a seed repeats the search. */
static inline bool search_counts_runs(const struct search *search)
{
    return search->options->run_limit != NO_RUN_LIMIT;
}

/* Those since it was opened. */
static inline uint64_t search_runs(const struct search *search)
{
    return search->stats.execs - search->stats.earlier_execs;
}

/* As many of the wanted runs as the limit leaves. */
uint32_t search_runs_left(const struct search *search, uint32_t wanted);
/* Whether there are changed blocks, and no run has been through one. */
bool search_has_yet_to_reach(const struct search *search);
bool search_is_interrupted(const struct search *search);
/* By an interruption or a finding, and not by a limit. */
bool search_is_cut_short(const struct search *search);
bool search_is_over(const struct search *search);

/* The stages, feedbacks or oracles of a campaign, each with its own state. */
#define TECHNIQUES(type)                                                                           \
    ARRAY(struct {                                                                                 \
        const type *kind;                                                                          \
        void *self;                                                                                \
    })

/* Goes through those that have a function for `hook`. */
#define techniques_each(one, set, hook)                                                            \
    array_each(one, set)                                                                           \
        if (one->kind->hook)

#define techniques_tell(set, hook, ...)                                                            \
    techniques_each(one_, set, hook)                                                               \
    one_->kind->hook(one_->self, __VA_ARGS__)

/* Gives each of a table, which ends in NULL, its zeroed state. */
#define techniques_create(set, table)                                                              \
    for (size_t i_ = 0; (table)[i_]; i_++)                                                         \
    array_push(set, {(table)[i_], memory_zeroed(1, (table)[i_]->size + 1)})

#define techniques_free(set)                                                                       \
    do {                                                                                           \
        techniques_each(one_, set, close)                                                          \
            one_->kind->close(one_->self);                                                         \
        array_each(one_, set)                                                                      \
            free(one_->self);                                                                      \
        array_free(set);                                                                           \
    } while (0)

#endif
