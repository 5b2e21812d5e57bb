/* A fuzzing campaign, from its options to its folder of results. */
#ifndef GIMLET_FUZZER_CAMPAIGN_H
#define GIMLET_FUZZER_CAMPAIGN_H

#include "fuzzer/options.h"
#include "fuzzer/store/finding.h"
#include "fuzzer/store/stats.h"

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
