/*
 * Drafting a harness for changed code that the project's own programs do not call, or for a library
 * that has no program. A draft may misuse the library, so it never stands in for those programs:
 * they keep their statuses, and whatever goes wrong with it is only a notice.
 */
#ifndef GIMLET_CI_DRAFTING_H
#define GIMLET_CI_DRAFTING_H

#include "ci/trial.h"

/*
 * As rounds_run() with all of the limits, of which a draft may get a part. Its trial is appended.
 * `trials` is empty for a library without a program, which is an error if no draft works.
 */
int drafting_run_rounds(trial_array *trials, const struct ci_options *options,
                        struct project *project, struct error *error);

#endif
