/* The inside of a campaign, for the files that make up its loop. */
#ifndef GIMLET_FUZZER_CAMPAIGN_STATE_H
#define GIMLET_FUZZER_CAMPAIGN_STATE_H

#include "fuzzer/campaign.h"
#include "fuzzer/error_paths.h"
#include "fuzzer/exec/cpu.h"
#include "fuzzer/findings/triage.h"
#include "fuzzer/search/schedule.h"
#include "fuzzer/search/solver.h"
#include "fuzzer/seeds.h"
#include "fuzzer/team/team.h"

/* When each of the things that are done now and then is next due. */
struct agenda {
    uint64_t progress, inbox;
    struct stats_agenda files;
};

/* Scratch space for judging an input. */
struct admission {
    struct buffer input;
    struct trace first, again;
    uint8_t *edge_flags; /* by counter */
    struct table saved;  /* names of the corpus folder's files that have been run or written */
    struct table seeds_read;
};

struct sharing {
    struct team team;
    struct journal journal;
    struct change change; /* the campaign's, with its notices going to the journal */
    string_array unread;  /* names of inputs that others have added */
    uint64_t due;
};

struct suspect {
    struct buffer input;
    uint64_t place;
    uint32_t checks; /* of inputs that were stopped in the same place */
    bool waiting, swelled;
};

struct backlog {
    ARRAY(struct suspect) suspects;
    struct table by_place;
    uint64_t time_spent;
};

/* What a stage has found lately, and in how many runs. */
struct yield {
    double edges, runs;
};

struct steering {
    struct aim *aim; /* NULL while there is no target */
    uint32_t module_count;
    uint32_t seed_count; /* the corpus's first entries */
    uint64_t due;        /* in runs */
};

struct campaign {
    struct campaign_options options;
    struct store store;
    struct stats stats;
    struct agenda agenda;
    uint64_t started;
    uint64_t deadline; /* 0 while there is none */
    uint32_t max_size;
    uint64_t last_advance; /* when `advances` last grew */
    uint32_t advances;     /* edges and states */
    struct error deferred; /* from a save in the middle of a wait; empty if none */
    struct cpu_claim cpu;
    struct rng rng;
    struct seeds seeds;

    struct target *target;
    struct executor *fast;
    struct executor *logger; /* with every hook armed; NULL if comparisons are not solved */
    struct triage *triage;
    struct states *states;

    struct corpus corpus;
    struct schedule schedule;
    struct dictionary dictionary;
    struct solver solver;
    struct admission admission;
    struct backlog backlog;
    struct sharing sharing;
    struct steering steering;
    struct error_paths error_paths;
    struct trace parent; /* of the entry whose turn it is */
    struct yield edit_yield, mutant_yield;
    double run_time; /* a running mean, in nanoseconds */
};

static inline bool campaign_uses(const struct campaign *campaign, enum technique technique)
{
    return !(campaign->options.techniques_off & technique);
}

/* With a limit on runs, nothing may depend on the clock, so that a seed repeats the search. */
static inline bool campaign_counts_runs(const struct campaign *campaign)
{
    return campaign->options.run_limit != NO_RUN_LIMIT;
}

/* campaign.c */
/* By an interruption or a finding, and not by a limit. */
bool campaign_is_cut_short(const struct campaign *campaign);
bool campaign_is_over(const struct campaign *campaign);
/* Runs an order on the fast executor, and counts it. */
int campaign_execute(struct campaign *campaign, const struct order *order, struct run *run,
                     struct error *error);

/* admit.c */
enum origin {
    FROM_SEEDS,
    FROM_CORPUS_FOLDER,
    FROM_MUTATION,
};

/* Runs an input once, and fills `trace`. Returns 1 if it ended normally and may be kept. */
int admit_measure(struct campaign *campaign, struct bytes input, struct trace *trace,
                  struct error *error);
/* Runs an input, and keeps it if it shows something new. Returns 1 if it was kept. */
int admit_input(struct campaign *campaign, struct bytes input, enum origin origin,
                struct error *error);
/* Deals with however a batch ended. Returns 1 if its last input was kept. */
int admit_outcome(struct campaign *campaign, const struct run *run, struct error *error);
void admit_note_coverage(struct campaign *campaign, const index_array *features);
void admit_explain_stall(struct campaign *campaign);
void admission_free(struct admission *admission);

/* backlog.c */
void backlog_add(struct backlog *backlog, uint64_t place, const struct run *run);
int backlog_check_due(struct campaign *campaign, struct error *error);
/* At the end: checks the places that have had no check, for a little while. */
int backlog_check_rest(struct campaign *campaign, struct error *error);
void backlog_free(struct backlog *backlog);

/* intake.c */
int intake_earlier_findings(struct campaign *campaign, struct error *error);
int intake_seeds(struct campaign *campaign, struct error *error);
/* Runs the files that others have put in the corpus folder or among the seeds. */
int intake_new_files(struct campaign *campaign, struct error *error);

/* share.c */
int share_open(struct campaign *campaign, struct error *error);
/* Does nothing outside a team. */
void share_record(struct campaign *campaign, enum record_kind kind, const char *text);
int share_sync(struct campaign *campaign, bool now, struct error *error);
void share_close(struct sharing *sharing);

/* transplant.c */
int transplant(struct campaign *campaign, struct bytes parent, struct bytes child,
               struct error *error);

/* turn.c */
int turn_take(struct campaign *campaign, uint32_t entry, struct error *error);

/* steer.c */
/* Keeps the aim up to date with the program and the coverage. Cheap when nothing is due. */
int steer(struct campaign *campaign, struct error *error);
bool steer_arm(const void *campaign, const struct site *site, struct arm *arm);

/* record.c */
int record_program(const struct campaign *campaign, struct error *error);
/* Brings the figures up to date, and shows and saves them if that is due or if `now`. */
int record_progress(struct campaign *campaign, bool now, struct error *error);

#endif
