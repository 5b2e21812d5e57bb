/* All that `gimlet report` knows about some campaigns, and the writers that show it. */
#ifndef GIMLET_REPORT_REPORT_H
#define GIMLET_REPORT_REPORT_H

#include "graph/join.h"
#include "graph/ranking.h"
#include "report/patch.h"
#include "report/unlinked.h"

struct report_options {
    string_array folders;
    struct target_options target; /* see part_load() */
    const char *repository;       /* or NULL, for the one around the first campaign */
    const char *patch;            /* a change, or NULL for the first that a campaign aimed at */
};

/* Where a function comes from. */
struct origin {
    uint32_t part, entry;
};

struct report {
    ARRAY(struct part) parts;
    char *root; /* of the repository, or NULL */
    struct join join;
    ARRAY(struct origin) origins; /* by function of the joined program */
    struct coverage coverage;     /* of all the parts, in the joined program */
    struct coverage_summary summary;
    struct frontier frontier;
    uint32_t ranked; /* of its blockers; any others are only in the way of the patch */
    uncalled_array uncalled;
    unlinked_array unlinked; /* which the summary's totals include */
    struct patch patch;
    string_array warnings;
};

/* Replays every folder. The options' strings must outlive the report. */
struct report *report_build(const struct report_options *options, struct error *error);
void report_free(struct report *report);

/* Each appends one format. The texts list at most `top` of anything. */
void report_write_text(const struct report *report, uint32_t top, struct buffer *out);
void report_write_comparison(const struct report *report, uint32_t top, struct buffer *out);
void report_write_lcov(const struct report *report, struct buffer *out);
void report_write_html(const struct report *report, struct buffer *out);
/* Returns a new reference. */
json_t *report_json(const struct report *report);

/* A function with code that only one part ran. */
struct difference {
    uint32_t function;
    uint32_t edges, blocks;
};

typedef ARRAY(struct difference) difference_array;

/* Appends the part's, largest first. */
void report_differences(const struct report *report, uint32_t part, difference_array *differences);

/* A place in the code, as a reader knows it. */
struct location {
    const struct listed_file *file; /* NULL if there is no line */
    uint32_t line;
    const char *function;
    const char *module; /* its file's name, if there is no line */
    uint64_t offset;    /* in the module */
};

/* `code`, which may be NULL, receives the source line, or without one the disassembly. */
struct location report_locate(const struct report *report, uint32_t block, struct place place,
                              struct buffer *code);
struct location report_locate_function(const struct report *report, uint32_t function);

#endif
