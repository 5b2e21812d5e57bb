/*
 * Whether the draft of an earlier run serves this one. A draft is aimed, so it does only for the
 * same public headers, and a change to no other files and functions than it was made for.
 */
#ifndef GIMLET_CI_KEPT_DRAFT_H
#define GIMLET_CI_KEPT_DRAFT_H

#include "ci/trial.h"

/* Opens the trial and returns true if so. Otherwise it leaves the trial zeroed. */
bool kept_draft_open(struct trial *trial, const struct ci_options *options, struct project *project,
                     const char *source);
/* Notes beside its source what the open trial's new draft was made for. */
int kept_draft_note(const struct trial *trial, struct error *error);

#endif
