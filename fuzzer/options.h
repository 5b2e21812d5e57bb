/* What a campaign is asked to do. */
#ifndef GIMLET_FUZZER_OPTIONS_H
#define GIMLET_FUZZER_OPTIONS_H

#include <signal.h>

#include "common/base/file.h"
#include "fuzzer/exec/target.h"
#include "patchmap/diff/change.h"

struct finding;
struct stats;

/* What to do with a patch. All of them count its hits. */
enum aim_method {
    AIM_GUIDED,
    AIM_OFF,
    /* The published weights: a hit adds 2 or 8 in a changed block and 1 elsewhere, or 1 and 2. */
    AIM_MARKING_2,
    AIM_MARKING_8,
    AIM_REVERSE_MARKING,
};

/* See fuzzer/feedback/error_paths.c. */
enum error_mode {
    ERRORS_OFF,
    ERRORS_TRUNCATE,
    ERRORS_AUTO,
};

/* The costlier oracles, as --check names them. */
enum costly_check {
    CHECK_UNINITIALIZED = 1 << 0,
    CHECK_INJECTED = 1 << 1,
    CHECK_BEHAVIOR = 1 << 2,
    CHECK_SLOWDOWN = 1 << 3,
    ALL_CHECKS = (1 << 4) - 1,
};

/* The functions are optional. */
struct campaign_listener {
    /* Several times a second. */
    void (*progress)(void *context, const struct stats *stats);
    /* Once per bug. `is_new` is false for one that the folder had and that still fails. Returns 1
       if the finding is not worth minimising. */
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
    /* What may go first on the program's command line, each as --option takes it. */
    string_array allowed_options;
    const struct change *change;       /* NULL for no aim */
    const struct target_options *base; /* the program before the change, or NULL */
    unsigned checks;
    enum aim_method aim_method;
    enum error_mode errors;
    const char *patch_log; /* where to log the patch's hits, or NULL */
    uint64_t time_limit;   /* 0 for none */
    uint64_t plateau;      /* stop after this long without a new edge or state; 0 for never */
    bool replays_first;    /* the time starts only when the saved inputs and seeds have run */
    bool skips_overtime;   /* the oracles get no time past the limit for what is still waiting */
    /* Some of the seed folders. After that long, unless it is 0, the rest of them run between
       turns, as far as there is time. */
    string_array spare_seeds;
    uint64_t spare_seed_time;
    /* NO_RUN_LIMIT for none. With a limit, turns are measured in runs, so that a seed repeats them.
     */
    uint64_t run_limit;
    uint64_t seed;
    uint64_t max_size;    /* 0 to choose from the seeds */
    string_array without; /* names of techniques, several to an item with commas between */
    bool skips_minimizing;
    bool stop_on_finding;
    uint64_t jobs;                            /* workers on this machine, for local_workers_run() */
    const char *team;                         /* the name of the team to join, or NULL */
    bool has_onlooker;                        /* some other process keeps stats.json for the team */
    const volatile sig_atomic_t *interrupted; /* or NULL */
    struct campaign_listener listener;
};

#define NO_RUN_LIMIT UINT64_MAX

/* Whether a file is one of the spare seeds. */
static inline bool options_spare(const struct campaign_options *options, const char *path)
{
    array_each(folder, &options->spare_seeds)
        if (path_below(path, *folder))
            return true;
    return false;
}

#endif
