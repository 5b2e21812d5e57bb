/* Running a campaign from the command line: signals, the status display and the summary. */
#ifndef GIMLET_CLI_GIMLET_DRIVE_H
#define GIMLET_CLI_GIMLET_DRIVE_H

#include "fuzzer/campaign.h"

/* Makes SIGINT, SIGTERM and SIGHUP set the flag that it returns. A second Ctrl-C ends the process.
 */
const volatile sig_atomic_t *catch_interruptions(void);

/* A listener function that the options leave NULL becomes the usual one. Fills `stats`. */
int drive_campaign(struct campaign_options options, struct stats *stats, struct error *error);

#endif
