/*
 * What a campaign does about runs that end in error handling.
 *
 * ERRORS_TRUNCATE arms the error sites in the executor that fuzzes, and the runtime does the rest.
 * ERRORS_AUTO leaves that executor alone. It runs each kept input once more, in another that is
 * armed, and calls the input *minor* if truncation would not have kept it.
 */
#ifndef GIMLET_FUZZER_ERROR_PATHS_H
#define GIMLET_FUZZER_ERROR_PATHS_H

#include "fuzzer/exec/executor.h"
#include "fuzzer/search/error_sites.h"

struct campaign;

struct error_paths {
    struct error_sites sites;
    struct executor *prober;              /* NULL unless it is ERRORS_AUTO and there are sites */
    uint32_t module_count, watched_count; /* when the sites were last looked at */
    uint8_t *seen;                        /* by slot: the buckets that runs had before any error */
    index_array ends;                     /* by entry that has been probed: its site, or NONE */
    index_array doubtful;                 /* entries to probe again */
    index_array features;
    bool has_warned; /* of a truncated seed */
};

/* For struct arming, with the campaign as context: what the aim and the truncation want. */
bool error_paths_arm(const void *campaign, const struct site *site, struct arm *arm);
/* Call before the seeds are run, and before each turn. Cheap when there is nothing new. */
int error_paths_update(struct campaign *campaign, struct error *error);
/* Takes the features of an input from the user. */
void error_paths_note_seed(struct campaign *campaign, const index_array *features);
void error_paths_free(struct error_paths *paths);

#endif
