/*
 * A team: workers that fuzz one campaign at the same time, on one machine or many.
 *
 * Its folder, teams/NAME in the campaign, holds their journals and the campaign's figures from
 * before it began. Inputs and findings go straight to the campaign, so a worker that is killed
 * loses nothing, and the folder can be removed once the team has ended.
 */
#ifndef GIMLET_FUZZER_TEAM_TEAM_H
#define GIMLET_FUZZER_TEAM_TEAM_H

#include "fuzzer/findings/finding.h"
#include "fuzzer/team/journal.h"

/* What a worker or an onlooker knows of its team. */
struct team {
    char *folder;
    struct stats before, totals;
    struct journal_reader reader;
    struct table findings, notices;
    struct record_listener listener;
};

/* Makes a team's folder, and returns its name for the caller to free. */
char *team_create(const struct store *store, struct error *error);
int team_open(struct team *team, const struct store *store, const char *name, struct error *error);
/* Updates the totals. The listener hears of each finding and notice once, whoever repeats it. */
int team_sync(struct team *team, struct record_listener listener, struct error *error);
/* Writes the totals to stats.json, unless that has later ones. */
int team_save_totals(const struct team *team, const struct store *store, struct error *error);
void team_close(struct team *team);

/* What a record says of a finding: enough to name it, but not its stack. */
struct finding_note {
    struct fault fault;
    char id[128], culprit[256];
    bool is_new, reproduced;
};

/* The caller frees the text. */
char *team_describe_finding(const struct finding *finding, bool is_new);
bool team_read_finding(const char *text, struct finding_note *note);

#endif
