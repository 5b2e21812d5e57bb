/* A fuzzing campaign, from its options to its folder of results. */
#ifndef GIMLET_FUZZER_CAMPAIGN_H
#define GIMLET_FUZZER_CAMPAIGN_H

#include <signal.h>

#include "fuzzer/findings/finding.h"
#include "fuzzer/stats.h"
#include "patchmap/change.h"

/* Each can be switched off, to measure what it is worth. */
enum technique {
    TECHNIQUE_COMPARISONS = 1 << 0,
    TECHNIQUE_CONSTANTS = 1 << 1, /* the dictionary from the program map */
    TECHNIQUE_TRIMMING = 1 << 2,
    TECHNIQUE_MINIMIZING = 1 << 3, /* of findings */
    TECHNIQUE_PINNING = 1 << 4,    /* to one core */
    TECHNIQUE_INVARIANTS = 1 << 5, /* feedback from those of a checking build */
    TECHNIQUE_KEEPING = 1 << 6,    /* of mutants, to mutate in their turn */
};

/* What to do with a patch. All of them count its hits. */
enum aim_method {
    AIM_GUIDED,
    AIM_OFF,
    /* The published weights: a hit adds 2 or 8 in a changed block and 1 elsewhere, or 1 and 2. */
    AIM_MARKING_2,
    AIM_MARKING_8,
    AIM_REVERSE_MARKING,
};

/* See fuzzer/error_paths.h. */
enum error_mode {
    ERRORS_OFF,
    ERRORS_TRUNCATE,
    ERRORS_AUTO,
};

/* The functions are optional. */
struct campaign_listener {
    /* Several times a second. */
    void (*progress)(void *context, const struct stats *stats);
    /* Once per bug. `is_new` is false for one that the folder had and that still fails. */
    int (*found)(void *context, const struct finding *finding, bool is_new, struct error *error);
    void *context;
    /* Asked often. True ends the campaign. */
    bool (*has_enough)(void *context);
};

struct campaign_options {
    struct target_options target;
    const char *folder;
    const char *corpus_folder; /* NULL for the one in `folder` */
    string_array seed_folders, dictionaries;
    const struct change *change; /* NULL for no aim */
    enum aim_method aim_method;
    enum error_mode errors;
    const char *patch_log; /* where to log the patch's hits, or NULL */
    uint64_t time_limit;   /* 0 for none */
    uint64_t plateau;      /* stop after this long without a new edge or state; 0 for never */
    bool replays_first;    /* the time starts only when the saved inputs and seeds have run */
    /* NO_RUN_LIMIT for none. With a limit, turns are measured in runs, so that a seed repeats them.
     */
    uint64_t run_limit;
    uint64_t seed;
    uint64_t max_size; /* 0 to choose from the seeds */
    unsigned techniques_off;
    bool stop_on_finding;
    uint64_t jobs;                            /* workers on this machine, for local_team_run() */
    const char *team;                         /* the name of the team to join, or NULL */
    bool has_onlooker;                        /* some other process keeps stats.json for the team */
    const volatile sig_atomic_t *interrupted; /* or NULL */
    struct campaign_listener listener;
};

#define NO_RUN_LIMIT UINT64_MAX

/*
 * Checks the options and starts the program, and only then makes or resumes the folder. The
 * options' strings and change must outlive the campaign.
 */
struct campaign *campaign_open(const struct campaign_options *options, struct error *error);
/* Opens and closes a campaign, without a word unless it fails. */
int campaign_check(const struct campaign_options *options, struct error *error);
/* Replays what the folder and the seeds hold, then fuzzes until a limit is reached. */
int campaign_run(struct campaign *campaign, struct error *error);
const struct stats *campaign_stats(const struct campaign *campaign);
void campaign_close(struct campaign *campaign);

#endif
