/* The whole method as one job: fuzz until that levels off, mine, rebuild with checks, and again. */
#ifndef GIMLET_MINER_CYCLE_H
#define GIMLET_MINER_CYCLE_H

#include "fuzzer/campaign.h"
#include "miner/mine.h"

/* In the campaign's folder: what was mined last. */
#define INVARIANTS_NAME "invariants.txt"

struct cycle {
    /* Its limits count fuzzing alone, and each stage takes what it used off them. */
    struct campaign_options campaign;
    struct mine_policy policy;
    uint64_t plateau; /* the time without progress that ends the first stage; 0 to choose */
    /* Compiles all of the program again with -fplugin-arg-gimlet-ARGUMENT. */
    int (*build)(void *context, const char *argument, struct error *error);
    void *context;
    /* Runs a campaign to its end, and fills `stats`. */
    int (*fuzz)(struct campaign_options options, struct stats *stats, struct error *error);
    mine_progress *progress; /* optional */
    struct stats stats;      /* of the last stage */
};

/* Goes on until the campaign's limits. A folder that has invariants already starts with those. */
int cycle_run(struct cycle *cycle, struct error *error);

/*
 * Just the start, on a learning build that the caller has made: fuzzes for up to a third of the
 * limits, and mines. Sets `argument` to the one for a checking build, which the caller frees.
 */
int cycle_learn(struct cycle *cycle, char **argument, struct error *error);
/* Fails if what should be a checking build still has probes. */
int cycle_check_rebuilt(const struct target *target, struct error *error);

#endif
