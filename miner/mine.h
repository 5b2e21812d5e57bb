/* From a learning build and a corpus to likely invariants. */
#ifndef GIMLET_MINER_MINE_H
#define GIMLET_MINER_MINE_H

#include <signal.h>

#include "common/formats/invariants.h"
#include "fuzzer/exec/target.h"
#include "patchmap/diff/change.h"

enum {
    DEFAULT_SUPPORT = 5,
    DEFAULT_OVERHEAD = 25,
};

/* Which invariants are worth having. */
struct mine_policy {
    uint64_t support;  /* the fewest distinct inputs that must have run a block */
    uint64_t overhead; /* what checks may add to the corpus's run time, in percent; 0 for any */
    bool isolates_classless; /* relate a value that meets no other to none, instead of to all */
};

#define DEFAULT_MINE_POLICY ((struct mine_policy){DEFAULT_SUPPORT, DEFAULT_OVERHEAD, false})

/* Called before each input, from any thread but from one at a time. */
typedef void mine_progress(const char *stage, uint32_t done, uint32_t total);

struct mine_options {
    struct target_options target;
    string_array folders; /* at least one */
    struct mine_policy policy;
    const struct change *change;              /* to learn only in and around it, or NULL */
    bool may_learn_nothing;                   /* it is no error if no input can be run */
    uint64_t jobs;                            /* 0 for one on each core */
    const volatile sig_atomic_t *interrupted; /* or NULL */
    mine_progress *progress;                  /* optional */
};

struct mine_figures {
    uint32_t inputs, skipped_inputs; /* distinct ones */
    uint32_t blocks, thin_blocks;    /* that ran; with too little support */
    /* The candidates are the sum of the rest. */
    uint32_t candidates, unrelated, proved, costly, violated, duplicates, kept;
    bool lacks_probes; /* that was the error */
};

/* Adds to `found`. */
int mine(const struct mine_options *options, struct invariants *found, struct mine_figures *figures,
         struct error *error);
/* As mine(), into a file. A notice gives the figures. */
int mine_to_file(const struct mine_options *options, const char *path, struct mine_figures *figures,
                 struct error *error);

#endif
