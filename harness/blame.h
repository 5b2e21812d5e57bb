/* Whether a failure is likelier to be the library's bug, or the draft's misuse of the library. */
#ifndef GIMLET_HARNESS_BLAME_H
#define GIMLET_HARNESS_BLAME_H

#include "fuzzer/triage/fault.h"
#include "harness/scenario.h"

/* From best to worst for the scenario. */
enum blame {
    BLAME_NONE,
    BLAME_CHANGE,         /* it failed in changed code, which is what the draft is for */
    BLAME_PERHAPS_CHANGE, /* as that, but in a way that a wrong release would explain too */
    BLAME_LIBRARY,        /* the draft passed nothing that could explain it */
    BLAME_EITHER,
    BLAME_DRAFT,
    BLAME_FORBIDDEN, /* the guard ended the run */
};

/* `program` is the one that failed. */
enum blame blame_for(const struct api *api, const struct scenario *scenario,
                     const struct program *program, const struct fault *fault);

#endif
