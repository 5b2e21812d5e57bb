/* Coverage by file, function and line. Code from system headers is left out. */
#ifndef GIMLET_REPORT_SUMMARY_H
#define GIMLET_REPORT_SUMMARY_H

#include "report/part.h"
#include "report/source_file.h"

enum {
    PART_LIMIT = 64
};

/* A bit for each part that ran something. */
typedef uint64_t part_set;

enum measure {
    MEASURE_EDGES,
    MEASURE_BLOCKS,
    MEASURE_LINES,
    MEASURE_FUNCTIONS,
    MEASURES,
};

extern const char *const measure_names[MEASURES];

struct tally {
    uint32_t covered, total;
};

struct listed_line {
    uint32_t number;
    uint32_t function;
    uint32_t witness; /* an input, as in struct covered_block */
    uint64_t hits;
    part_set parts;
    bool is_partial;    /* it ran, but some of its code did not */
    bool handles_error; /* some of its code does */
};

struct listed_file {
    char *name, *path; /* as shown, and absolute */
    struct source_file source;
    ARRAY(struct listed_line) lines; /* in order */
    index_array functions;
    struct tally tallies[MEASURES];
};

/* What one part covers. */
struct share {
    uint32_t covered[MEASURES];
    uint32_t added[MEASURES]; /* that no earlier part does */
    uint32_t alone[MEASURES]; /* that no other does */
};

struct coverage_summary {
    ARRAY(struct listed_file) files;
    struct table by_string; /* from the map's name for a file */
    part_set *block_parts;
    struct tally tallies[MEASURES];
    struct share shares[PART_LIMIT];
};

/*
 * `coverage` is that of the parts together. Files are named relative to `root`, which may be NULL,
 * or else to their own repository or the current folder.
 */
void coverage_summary_build(struct coverage_summary *summary, const struct coverage *coverage,
                            const struct part *parts, uint32_t part_count, const char *root);
void coverage_summary_free(struct coverage_summary *summary);

/* `string` is a file of the map. NULL if it is unknown or has none of the program's own code. */
struct listed_file *summary_file(const struct coverage_summary *summary, uint32_t string);

static inline bool is_listed(const struct map_function *function)
{
    return !(function->flags & FUNCTION_SYSTEM);
}

#endif
