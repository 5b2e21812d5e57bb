/* What the oracles that compare the head with the base share: a pair, a budget and a folder. */
#ifndef GIMLET_FUZZER_ORACLES_COMPARISON_H
#define GIMLET_FUZZER_ORACLES_COMPARISON_H

#include "fuzzer/compare/blame.h"
#include "fuzzer/compare/pair.h"
#include "fuzzer/oracles/confirmer.h"
#include "fuzzer/store/differences.h"

/* A zeroed one has yet to start. */
struct comparison {
    struct confirmer *confirmer;
    struct search *search;
    struct pair pair;
    struct blame blame;
    struct rng rng;
    bool is_last;     /* the search is over, so only what is waiting gets done */
    bool has_suspect; /* the method sets it while an input that differed waits to be confirmed */
    struct owned_case failed; /* on the head; for the other oracles to look at */
    bool has_failed;
    /* The rest is its own. */
    const struct store *store;
    enum difference_kind kind;
    bool is_open, is_off;
    struct table reported, counted; /* by the hash of an ID, and of a test case */
    uint64_t count_name, count_due;
};

/* Each function returns -1 on an error. */
struct comparison_method {
    enum difference_kind kind;
    int (*open)(void *self, struct error *error); /* optional */
    /* For the input of an earlier difference. Returns 1 if it still shows one. */
    int (*recheck)(void *self, struct test_case test, struct error *error);
    /* Does a little work. Returns 0 if none is left. */
    int (*step)(void *self, struct error *error);
};

/* For an oracle's catch_up(), with `self` for the method. Does nothing unless the options ask. */
int comparison_catch_up(struct comparison *comparison, const struct comparison_method *method,
                        void *self, struct confirmer *confirmer, bool is_last,
                        struct test_case *harmless, struct error *error);
void comparison_close(struct comparison *comparison);

/* As pair_run() on the head, but passes a test case that fails on to the other oracles. */
int comparison_run_head(struct comparison *comparison, struct request request, struct error *error);
/* Counts an input that ran the change and was compared, unless it has been counted. */
void comparison_count(struct comparison *comparison, struct test_case test);

/* The `group` tells it from other differences. `mark` may be NONE. */
bool comparison_has_reported(const struct comparison *comparison, uint32_t mark, uint64_t group);
/* Takes over the texts of `difference`, and adds its ID and its place. */
int comparison_report(struct comparison *comparison, uint32_t mark, uint64_t group,
                      struct difference difference, struct test_case test, struct error *error);

#endif
