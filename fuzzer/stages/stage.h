/* A stage: one part of an entry's turn, most often one way of making inputs from the entry. */
#ifndef GIMLET_FUZZER_STAGES_STAGE_H
#define GIMLET_FUZZER_STAGES_STAGE_H

#include "fuzzer/evaluator.h"
#include "fuzzer/stages/input_to_state.h"
#include "fuzzer/stages/share.h"

struct turn;

/* Every function is optional. Those that return a number return -1 on an error. */
struct stage {
    const char *switches; /* its names in --without, with commas between */
    size_t size;          /* of `self`, which starts zeroed */
    int (*open)(void *self, struct turn *turn, struct error *error);
    void (*close)(void *self);
    int (*run)(void *self, struct turn *turn, struct error *error);
    /* After any stage's batch. `child` is the entry that it added, or NONE. */
    int (*note_batch)(void *self, struct turn *turn, const struct run *run, uint32_t child,
                      struct error *error);
    /* After every stage has run. */
    int (*finish)(void *self, struct turn *turn, struct error *error);
};

/* Made from table.def, and ends in NULL. */
extern const struct stage *const stage_table[];

/* What the stages share. One serves for all the turns of a campaign. */
struct turn {
    struct search *search;
    struct evaluator *evaluator;
    struct hints *hints;
    struct dictionary dictionary;
    TECHNIQUES(struct stage) stages;
    struct executor *logger; /* has every hook armed; NULL without comparisons */
    const struct input_to_state *input_to_state;
    /* How many entries have had a new edge, as of these two figures. */
    uint32_t finds, counted_entries, counted_edges;

    uint32_t entry;
    uint32_t earlier_turns; /* of that entry */
    struct trace parent;    /* what the entry covers */
    struct request request; /* for the next batch */
    const struct cmplog
        *log;        /* the entry's comparisons, or NULL if this turn has not logged them */
    uint64_t length; /* how long a stage may take */
    bool is_opening; /* the campaign has only just begun, and is to make only random mutants */
    bool is_brief;   /* the entry is to get no random mutants this time */
    /* What the last batch did. */
    bool found_edge, advanced;
};

/* It needs closing either way. */
int turn_open(struct turn *turn, struct evaluator *evaluator, struct error *error);
void turn_close(struct turn *turn);
/* Takes an entry through every stage. */
int turn_take(struct turn *turn, uint32_t entry, struct error *error);

/* For the stages. With a limit on runs, time is not limited. */
void turn_allow(struct turn *turn, uint64_t time);
bool turn_has_time(const struct turn *turn);
/* Runs the turn's request. Returns 1 if the batch ended at an input that was kept. */
int turn_run_batch(struct turn *turn, struct run *run, struct error *error);

/* Runs the hints' edits from `first` on, for as long as the turn has time. */
int turn_try_edits(struct turn *turn, uint32_t first, struct error *error);

/* For stages that make single runs. */
bool turn_may_run(const struct turn *turn);
/* Runs a test case on an executor that logs. Returns 1 if `log` has been filled. */
int turn_log(struct turn *turn, struct executor *executor, struct test_case test,
             struct cmplog *log, struct run *run, struct error *error);
/* Whether a technique that changes inputs is switched on, and the harness lets it. */
bool turn_may_edit(const struct turn *turn, const char *name);
/* Whether a costly stage is switched on, and suits the program and the campaign's age. */
bool turn_may_use(const struct turn *turn, const char *name);
/* Whether it also has credit. If it then runs, it must be charged. */
bool turn_affords(struct turn *turn, const char *name, struct share *share, double least);
void turn_charge(struct turn *turn, struct share *share);

static inline struct entry *turn_entry(const struct turn *turn)
{
    return &turn->search->corpus.entries.items[turn->entry];
}

#endif
