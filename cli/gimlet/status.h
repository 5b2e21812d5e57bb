/* A campaign's progress on standard error: live on a terminal, otherwise a line now and then. */
#ifndef GIMLET_CLI_GIMLET_STATUS_H
#define GIMLET_CLI_GIMLET_STATUS_H

#include "fuzzer/campaign.h"

/* Whether there is a terminal, on which status_redraw() replaces the last panel of whole lines. */
bool status_is_live(void);
void status_redraw(const struct buffer *panel);

void status_show(const struct stats *stats);
/* One line, at once. */
void status_state(const struct stats *stats);
void status_announce(const struct finding *finding, bool is_new, const char *folder);
/* Takes the live display away. */
void status_end(void);
/* Takes the live display away, and says how the campaign ended. */
void status_summarize(const struct stats *stats, const char *folder);

#endif
