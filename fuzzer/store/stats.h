/* How a campaign is going, and the files that record it: stats.json and timeline.tsv. */
#ifndef GIMLET_FUZZER_STORE_STATS_H
#define GIMLET_FUZZER_STORE_STATS_H

#include "fuzzer/store/store.h"

enum {
    STALL_BLOCKERS = 3
};

/* What holds up a campaign that has stopped finding edges. A zeroed one has not stalled. */
struct stall {
    uint32_t edges; /* how many were covered when the blockers were found */
    uint32_t count;
    char blockers[STALL_BLOCKERS][200]; /* printable, each on one line */
};

struct aim_progress {
    uint32_t blocks, reached;
    uint32_t distance; /* from a guard to the nearest unreached target, or NONE */
};

struct state_figures {
    uint32_t invariants, violated, retired;
    uint32_t states;
    uint32_t inputs; /* kept for a state alone */
};

struct stats {
    /* These add up over resumes. */
    uint64_t execs, patch_hits;
    double seconds;
    double first_finding_seconds; /* negative if there has been none */
    /* What the earlier runs added. */
    uint64_t earlier_execs;
    double earlier_seconds;

    uint32_t edges_covered, edges_total, edges_unstable;
    uint32_t corpus_size, findings;
    uint64_t failures;        /* runs that crashed or broke a limit */
    uint64_t incomplete_runs; /* whose Intel PT trace was cut, overflowed or corrupt */
    double last_edge_seconds;
    struct stall stall;
    bool has_patch;
    struct aim_progress patch;
    struct error_figures {
        uint32_t sites, spared, minor_inputs;
    } errors;
    struct state_figures invariants;
    uint64_t seed;
};

json_t *stats_to_json(const struct stats *stats);
/* `value` may be NULL, or lack any key. */
void stats_from_json(struct stats *stats, const json_t *value);

/* Takes up the totals of the folder's earlier runs, if any. */
int stats_load(struct stats *stats, const struct store *store, struct error *error);
int stats_save(const struct stats *stats, const struct store *store, struct error *error);

/* When each file is next due. Zero all but the path, which may be NULL. */
struct stats_agenda {
    const char *patch_log_path;
    uint64_t save, timeline, patch_log;
};

/* Writes each of the files if it is due, or if `now`. */
int stats_record(const struct stats *stats, const struct store *store, struct stats_agenda *agenda,
                 bool now, struct error *error);

#endif
