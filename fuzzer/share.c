/* A worker's part in its team: it tells the others what it finds, and takes up what they find. */
#include "fuzzer/campaign_state.h"

#include <stdlib.h>
#include <string.h>

#include "common/hash.h"

#define SYNC_PERIOD (250 * MILLISECOND)

enum {
    /* However large the team, a worker spends one part in this many on syncs. */
    SYNC_SHARE = 200,
};

static void pass_on_notice(void *journal, const char *text)
{
    journal_add(journal, RECORD_NOTICE, text);
}

int share_open(struct campaign *campaign, struct error *error)
{
    struct campaign_options *options = &campaign->options;
    struct sharing *sharing = &campaign->sharing;

    if (team_open(&sharing->team, &campaign->store, options->team, error) < 0)
        return -1;
    journal_init(&sharing->journal, sharing->team.folder);
    /* Every worker would say the same, so an onlooker says it once. */
    options->target.notices = (struct notices){pass_on_notice, &sharing->journal};
    if (options->change) {
        sharing->change = *options->change;
        sharing->change.notices = options->target.notices;
        options->change = &sharing->change;
    }
    campaign->stats.first_finding_seconds = -1;
    return 0;
}

void share_close(struct sharing *sharing)
{
    team_close(&sharing->team);
    journal_free(&sharing->journal);
    string_array_free(&sharing->unread);
}

void share_record(struct campaign *campaign, enum record_kind kind, const char *text)
{
    if (campaign->options.team)
        journal_add(&campaign->sharing.journal, kind, text);
}

static int take_record(void *context, enum record_kind kind, const char *text, struct error *error)
{
    struct campaign *campaign = context;

    (void)error;
    if (kind == RECORD_INPUT && !strchr(text, '/') &&
        table_get(&campaign->admission.saved, hash_text(text)) == NONE)
        array_push(&campaign->sharing.unread, string_copy(text));
    return 0;
}

int share_sync(struct campaign *campaign, bool now, struct error *error)
{
    struct sharing *sharing = &campaign->sharing;
    uint64_t start = clock_now();

    if (start < sharing->due && !now)
        return 0;
    if (journal_flush(&sharing->journal, &campaign->stats, error) < 0 ||
        team_sync(&sharing->team, (struct record_listener){take_record, campaign}, error) < 0 ||
        (!campaign->options.has_onlooker &&
         team_save_totals(&sharing->team, &campaign->store, error) < 0))
        return -1;
    sharing->due = start + MAX(SYNC_PERIOD, SYNC_SHARE * (clock_now() - start));
    return 0;
}
