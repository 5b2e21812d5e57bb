/* A campaign's progress on standard error: live on a terminal, otherwise a line now and then. */
#ifndef GIMLET_CLI_GIMLET_STATUS_H
#define GIMLET_CLI_GIMLET_STATUS_H

#include "fuzzer/campaign.h"

void status_show(const struct stats *stats);
/* One line, at once. */
void status_state(const struct stats *stats);
void status_announce(const struct finding *finding, bool is_new, const char *folder);
/* Takes the live display away. */
void status_end(void);
/* Takes the live display away, and says how the campaign ended. */
void status_summarize(const struct stats *stats, const char *folder);

#endif
