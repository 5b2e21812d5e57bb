/*
 * A feedback: one reason to keep an input and to give it turns. It owns its slots, the sites that
 * it arms, its weights and its figures. Every function is optional.
 */
#ifndef GIMLET_FUZZER_FEEDBACK_FEEDBACK_H
#define GIMLET_FUZZER_FEEDBACK_FEEDBACK_H

#include "fuzzer/search.h"

struct feedback {
    const char *switches; /* its names in --without, with commas between */
    size_t size;          /* of `self`, which starts zeroed */
    /* Before the executor first starts. */
    void (*open)(void *self, struct search *search);
    void (*close)(void *self);
    /* As for struct arming. To change its choice, a feedback stops the executor. */
    bool (*arm)(const void *self, const struct site *site, struct arm *arm);
    /* Whether a comparison deserves more attempts at solving. */
    bool (*cares_for)(const void *self, uint32_t hook);
    /* Before the seeds run, before each turn, and at the end. */
    int (*update)(void *self, struct search *search, struct error *error);

    void (*note_request)(void *self, struct search *search, const struct run *run);
    /* What a run has reached. Runs that fail count too. */
    void (*note_coverage)(void *self, struct search *search, const index_array *features);
    /* A feature that a second run of its input did not repeat. */
    void (*note_unstable)(void *self, struct search *search, uint32_t feature);
    /* Each of these three is about the executor's last run. */
    void (*note_seed)(void *self, struct search *search, const struct trace *trace);
    /* Just before the input joins the corpus. */
    void (*note_kept)(void *self, struct search *search, const struct trace *trace,
                      bool has_new_edge);
    void (*note_turn)(void *self, struct search *search, uint32_t entry, const struct trace *trace);

    void (*weigh)(void *self, struct search *search);
    /* An entry by the latest weights, or NONE to leave the turn to the next feedback. */
    uint32_t (*draw)(void *self, struct search *search);

    /* Brings its figures in the search's stats up to date. */
    void (*report)(void *self, struct search *search);
    /* Appends to the report of a finding. */
    int (*explain)(void *self, struct search *search, struct test_case test, struct buffer *report,
                   struct error *error);
};

typedef TECHNIQUES(struct feedback) feedback_set;

/* Made from table.def, and ends in NULL. */
extern const struct feedback *const feedback_table[];

#endif
