/* Reads a campaign's timeline.tsv. */
#ifndef GIMLET_REPORT_TIMELINE_H
#define GIMLET_REPORT_TIMELINE_H

#include "common/base/buffer.h"
#include "common/base/memory.h"

enum {
    TIMELINE_LIMIT = 1 << 26, /* bytes */
};

enum series {
    SERIES_SECONDS,
    SERIES_EDGES,
    SERIES_PATCH_REACHED,
    SERIES_PATCH_HITS,
    SERIES_FINDINGS,
    SERIES_COUNT,
};

/* As in the file's header. */
extern const char *const series_names[SERIES_COUNT];

struct timeline_row {
    double values[SERIES_COUNT];
};

struct timeline {
    ARRAY(struct timeline_row) rows; /* in order of time */
};

/* Finds columns by their names. A missing one is 0, and a damaged row is left out. */
void timeline_parse(struct timeline *timeline, struct bytes text);

#endif
