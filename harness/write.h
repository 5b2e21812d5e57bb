/* Scenarios as C. */
#ifndef GIMLET_HARNESS_WRITE_H
#define GIMLET_HARNESS_WRITE_H

#include "harness/scenario.h"

/* A trial program says this, a call's id and the status that it returned, on standard error. */
#define STATUS_MARK "gimlet-status "
/* In a trial program, GCC's messages name this and a scenario's number as the file. */
#define TRIAL_FILE "gimlet-trial-"

enum {
    SELECTOR_SIZE = 2
};

/* What is shared by all scenarios of one file. A zeroed one needs nothing. */
struct needs {
    uint32_t origins; /* a bit for each that some argument has */
    struct interned callback_names;
    struct table callbacks; /* from a function type to its name */
    struct buffer definitions;
};

void write_includes(const struct workshop *workshop, bool for_files, struct buffer *out);
/* The harness that the user gets: it runs every scenario on each input. */
void write_draft(const struct workshop *workshop, const struct api *api,
                 const scenario_array *scenarios, struct buffer *out);
/* A harness in which an input's first bytes select one scenario. A NULL one does nothing. */
void write_trial(const struct workshop *workshop, const struct api *api,
                 const struct scenario *const *scenarios, uint32_t count, struct buffer *out);

/* The body of one scenario's function, with its braces. */
void write_body(const struct api *api, const struct scenario *scenario, bool reports_statuses,
                struct needs *needs, struct buffer *out);
/* Defines the stub or the reader for a parameter, if need be, and returns its name. */
const char *write_callback(const struct api *api, const struct function *function,
                           const struct parameter *parameter, struct needs *needs);
/* Appends a statement, broken into lines of a readable length. */
void write_line(struct buffer *out, unsigned depth, const char *format, ...) PRINTF_LIKE(3);

#endif
