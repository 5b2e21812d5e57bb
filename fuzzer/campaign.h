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
/*
 * campaign_run() in parts, for a campaign that takes turns with others. Each stretch has its own
 * limits, as the options give them, and the campaign's clock stands still between two.
 */
int campaign_advance(struct campaign *campaign, uint64_t time_limit, uint64_t run_limit,
                     struct error *error);
/* Gives the oracles their overtime for what is still waiting. */
int campaign_finish(struct campaign *campaign, struct error *error);
/* False if the first stretch was cut short before the last seed. */
bool campaign_has_run_seeds(const struct campaign *campaign);
const struct stats *campaign_stats(const struct campaign *campaign);
void campaign_close(struct campaign *campaign);

#endif
