#include "fuzzer/scheduler.h"

uint32_t scheduler_next(struct scheduler *scheduler)
{
    struct search *search = scheduler->search;
    const struct corpus *corpus = &search->corpus;

    if (scheduler->turns_until_weighing-- == 0) {
        techniques_tell(scheduler->feedbacks, weigh, search);
        scheduler->turns_until_weighing =
            2 + (corpus->rated[SEEN_ALL].count + corpus->entries.count) / ITEMS_PER_REDRAW;
    }
    techniques_each(feedback, scheduler->feedbacks, draw) {
        uint32_t entry = feedback->kind->draw(feedback->self, search);

        if (entry != NONE)
            return entry;
    }
    return rng_below(&search->rng, corpus->entries.count);
}
