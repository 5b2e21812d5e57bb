/* The base and the head, side by side: each in an executor that records its runs. */
#ifndef GIMLET_FUZZER_COMPARE_PAIR_H
#define GIMLET_FUZZER_COMPARE_PAIR_H

#include "fuzzer/compare/boundary.h"
#include "fuzzer/compare/mismatch.h"
#include "fuzzer/search.h"

struct build {
    struct target *target;
    struct executor *executor;
    struct boundary boundary;
    /* Of its last run. */
    struct run run;
    struct transcript transcript;
};

/* A zeroed one can be closed, as can one that failed to open. */
struct pair {
    const struct search *search;
    struct build base, head;
    struct matcher matcher;
    struct mismatch mismatch; /* the last that was found */
    struct transcript earlier;
    bool harness_differs;
    uint64_t effort; /* in ordinary runs, for a search that does not go by the clock */
};

/* Its runs count their work and log no values if `counts_work`, and the other way round if not. */
int pair_open(struct pair *pair, const struct search *search, bool counts_work,
              struct error *error);
void pair_close(struct pair *pair);
void pair_log_values(struct pair *pair, bool logs_values);

/* From then on every run is void. */
bool pair_is_out_of_time(const struct pair *pair);
/* Returns 1 if the run came to its end. A program with a main() always gets a fresh process. */
int pair_run(struct pair *pair, struct build *build, struct request request, struct error *error);
/* After a run of each. */
bool pair_has_mismatch(struct pair *pair);
/* Runs both, the head last. Returns 1 if both come to their ends, with a mismatch. */
int pair_differs(struct pair *pair, struct test_case test, bool fresh, struct error *error);
/*
 * As pair_differs(), after up to `rounds` further runs of each, from which it learns what varies by
 * itself. With `restarts`, one of them is in a program that has been started anew.
 */
int pair_really_differs(struct pair *pair, struct test_case test, unsigned rounds, bool restarts,
                        struct error *error);

#endif
