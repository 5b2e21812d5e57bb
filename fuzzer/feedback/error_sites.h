/*
 * The edges into error branches, and which of them deserve trust.
 *
 * The classifier judges by the text, so a site may be a mistake or a mere warning. It is distrusted
 * for good once the seeds commonly pass it, or once most runs that pass it go on as if nothing
 * had happened.
 */
#ifndef GIMLET_FUZZER_FEEDBACK_ERROR_SITES_H
#define GIMLET_FUZZER_FEEDBACK_ERROR_SITES_H

#include "graph/program.h"

struct site_votes {
    uint32_t slot;
    uint32_t seeds; /* that pass it */
    uint32_t runs, carried_on;
};

/* Set `program` and zero the rest. */
struct error_sites {
    const struct program *program;
    uint32_t seed_count;
    ARRAY(struct site_votes) votes;
    struct table by_slot;
};

/* A run whose first trusted site was `slot`. */
struct error_run {
    uint32_t slot;
    const uint8_t *before, *after; /* the counters there, and at the end */
    const index_array *features;   /* of the whole run */
};

/* Whether a slot counts a way from ordinary code into an error branch. */
bool is_error_site(const struct program *program, uint32_t slot);
/* Of the condition that leads to a site. */
struct place error_site_place(const struct program *program, uint32_t slot);

void error_sites_note_seed(struct error_sites *sites, const index_array *features);
void error_sites_note_run(struct error_sites *sites, const struct error_run *run);
bool error_sites_distrust(const struct error_sites *sites, const struct site_votes *votes);
void error_sites_free(struct error_sites *sites);

#endif
