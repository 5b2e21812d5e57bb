/* For an oracle whose checks are costly: which entry is next, and whether there is time for it. */
#ifndef GIMLET_FUZZER_ORACLES_AGENDA_H
#define GIMLET_FUZZER_ORACLES_AGENDA_H

#include "fuzzer/oracles/confirmer.h"

/* A zeroed one is ready. */
struct agenda {
    enum costly_check check;
    uint32_t module_count;
    index_array changed;     /* blocks */
    uint16_t *distances;     /* by block, to those; NULL if there are none */
    ARRAY(uint16_t) waiting; /* by entry: how near it comes to the change, or that it was taken */
    uint32_t bugs_at_start;
    bool has_explained;
};

void agenda_free(struct agenda *agenda);

/* Whether --check asks for it, and the program allows it. Says so once if only the former holds. */
bool agenda_is_on(struct agenda *agenda, const struct search *search, enum costly_check check);

/* Returns 1 if there is time for a step, which agenda_end_step() must follow, or -1 on an error. */
int agenda_begin_step(struct agenda *agenda, struct confirmer *confirmer, bool is_last,
                      struct error *error);
/* `runs` is the step's cost in runs of the search, or 0 if there was no work. A step that found a
   new bug is free. */
void agenda_end_step(const struct agenda *agenda, struct confirmer *confirmer, uint32_t runs);

/* Takes the entry that comes nearest to the change, of those not yet taken. NONE if there is none.
 */
uint32_t agenda_take(struct agenda *agenda, const struct search *search);

#endif
