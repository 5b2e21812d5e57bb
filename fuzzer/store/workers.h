/*
 * A team: workers that fuzz one campaign at the same time, on one machine or many.
 *
 * Its folder, teams/NAME in the campaign, holds their journals and the campaign's figures from
 * before it began. Inputs and findings go straight to the campaign, so a worker that is killed
 * loses nothing, and the folder can be removed once the team has ended.
 */
#ifndef GIMLET_FUZZER_STORE_WORKERS_H
#define GIMLET_FUZZER_STORE_WORKERS_H

#include "fuzzer/store/finding.h"
#include "fuzzer/store/journal.h"

/* What a worker or an onlooker knows of its team. */
struct workers {
    char *folder;
    struct stats before, totals;
    struct journal_reader reader;
    struct table findings, notices;
    struct record_listener listener;
};

/* Makes a team's folder, and returns its name for the caller to free. */
char *workers_create(const struct store *store, struct error *error);
int workers_open(struct workers *team, const struct store *store, const char *name,
                 struct error *error);
/* Updates the totals. The listener hears of each finding and notice once, whoever repeats it. */
int workers_sync(struct workers *team, struct record_listener listener, struct error *error);
/* Writes the totals to stats.json, unless that has later ones. */
int workers_save_totals(const struct workers *team, const struct store *store, struct error *error);
void workers_close(struct workers *team);

/* What a record says of a finding: enough to name it, but not its stack. */
struct finding_note {
    struct fault fault;
    char id[128], culprit[256];
    bool is_new, reproduced;
};

/* The caller frees the text. */
char *workers_describe_finding(const struct finding *finding, bool is_new);
bool workers_read_finding(const char *text, struct finding_note *note);

#endif
