/* The lines of a change, and what the inputs made of each. */
#ifndef GIMLET_REPORT_PATCH_H
#define GIMLET_REPORT_PATCH_H

#include "report/line_status.h"
#include "report/summary.h"

struct patch_line {
    char *file, *code;
    uint32_t line;    /* in the source that was built, if the program has it */
    bool is_deletion; /* lines were removed just before it, and it is itself unchanged */
    struct line_status status;
};

/* A zeroed one is no patch. */
struct patch {
    char *name;
    ARRAY(struct patch_line) lines;
    uint32_t counts[LINE_STATES];
};

/* The frontier gains any blockers of changed lines that it lacks. */
int patch_assess(struct patch *patch, const struct change *change,
                 const struct coverage_summary *summary, struct frontier *frontier,
                 struct error *error);
void patch_free(struct patch *patch);

#endif
