/* Keeps a campaign's folder up to date, and its worker in step with the others if there are any. */
#ifndef GIMLET_FUZZER_STORE_RECORDER_H
#define GIMLET_FUZZER_STORE_RECORDER_H

#include "fuzzer/options.h"
#include "fuzzer/store/workers.h"

struct recorder {
    struct store store;
    struct table known;  /* names of the corpus folder's files that have been run or written */
    string_array unread; /* names of those that other workers have added */
    struct workers team;
    /* The rest is its own. */
    const struct campaign_options *options;
    struct stats_agenda agenda;
    struct journal journal;
    struct change change; /* the campaign's, with its notices going to the journal */
    uint64_t sync_due;
};

/*
 * Takes up the figures of earlier runs, and makes no folder. For one of several workers, it turns
 * the notices of `options` to the journal. `history` gets a number that differs for each resumed
 * run and each worker. It needs closing either way.
 */
int recorder_open(struct recorder *recorder, struct campaign_options *options, struct stats *stats,
                  uint64_t *history, struct error *error);
void recorder_close(struct recorder *recorder);

/* Makes the folder, and writes campaign.json. */
int recorder_begin(struct recorder *recorder, const struct target *target, struct error *error);
int recorder_save_case(struct recorder *recorder, struct test_case test, struct error *error);
/* Tells the other workers, if there are any. */
void recorder_tell(struct recorder *recorder, enum record_kind kind, const char *text);
/* Writes whatever is due, or everything if `now`. */
int recorder_save_stats(struct recorder *recorder, const struct stats *stats, bool now,
                        struct error *error);
/* Tells the other workers why this one could not start. */
void recorder_give_up(struct recorder *recorder, const struct stats *stats, const char *why);

#endif
