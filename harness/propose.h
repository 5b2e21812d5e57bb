/* Ways of adding a call to a scenario: what to pass, what to set up first and what to release. */
#ifndef GIMLET_HARNESS_PROPOSE_H
#define GIMLET_HARNESS_PROPOSE_H

#include "harness/scenario.h"

enum {
    DECISION_LIMIT = 24
};

enum part {
    AS_ENTRY,  /* takes the input, and starts a scenario */
    AS_DRIVER, /* makes the library work on the input that an entry has handed over */
    AS_STEP,   /* sets an option, or uses a result */
};

/* A recipe for adding a call. Each decision is the rank of an alternative, and 0 is the likeliest.
 */
struct proposal {
    const struct function *function;
    enum part part;
    uint8_t decisions[DECISION_LIMIT];
};

typedef ARRAY(struct proposal) proposal_array;

/* Appends up to `limit` proposals that apply, starting with the likeliest. */
void propose(const struct api *api, const struct scenario *scenario,
             const struct function *function, enum part part, uint32_t limit,
             proposal_array *proposals);
/* Returns false if it does not fit, which leaves the scenario as it was. */
bool proposal_apply(const struct api *api, const struct proposal *proposal,
                    struct scenario *scenario);

bool function_takes_input(const struct function *function);
bool function_sets_option(const struct function *function);

#endif
