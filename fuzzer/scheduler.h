/* Which entry gets the next turn. Each feedback has a share of the turns, and can starve no other.
 */
#ifndef GIMLET_FUZZER_SCHEDULER_H
#define GIMLET_FUZZER_SCHEDULER_H

#include "fuzzer/feedback/feedback.h"

/* Set the first two fields, and zero the rest. */
struct scheduler {
    struct search *search;
    feedback_set *feedbacks;
    uint32_t turns_until_weighing;
};

/* The corpus must not be empty. */
uint32_t scheduler_next(struct scheduler *scheduler);

#endif
