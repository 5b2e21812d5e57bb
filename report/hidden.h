/* Finds the edges that no map can show: where calls through pointers went. */
#ifndef GIMLET_REPORT_HIDDEN_H
#define GIMLET_REPORT_HIDDEN_H

#include "fuzzer/exec/observations.h"
#include "fuzzer/triage/symbolizer.h"
#include "report/coverage.h"

/* A zeroed one is ready. */
struct hidden_finder {
    struct symbolizer *symbolizer;
    struct table seen; /* hooks with the places that they called */
    frame_array frames;
    struct cmplog log;
};

/* Adds the new edges in the log of a run that had the hooks of indirect calls armed. */
void hidden_absorb(struct hidden_finder *finder, const struct executor *executor, uint32_t witness,
                   struct coverage *coverage);
void hidden_finder_free(struct hidden_finder *finder);

#endif
