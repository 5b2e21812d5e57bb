/* From a run of the head to the changed line that is most likely behind what it did. */
#ifndef GIMLET_FUZZER_COMPARE_BLAME_H
#define GIMLET_FUZZER_COMPARE_BLAME_H

#include "fuzzer/exec/recording.h"
#include "graph/inferred_coverage.h"
#include "patchmap/marks/marks.h"

/* A zeroed one can be closed. Marks are named by their index in the list. */
struct blame {
    const struct program *program;
    struct change change; /* the campaign's, without its notices */
    struct marks marks;
    struct table by_block;
    index_array ran;    /* the marks of the run that was last followed */
    uint32_t *agreeing; /* by mark: runs through it on which both programs agreed */
    struct inferred_coverage inferred;
    index_array counted;
};

/* `change` may be NULL. */
int blame_open(struct blame *blame, const struct change *change, const struct program *program,
               struct error *error);
void blame_close(struct blame *blame);

/* Follows an executor's last COMMAND_RUN. Returns whether it ran the change, or nothing is marked.
 */
bool blame_follow(struct blame *blame, const struct executor *executor);
void blame_note_agreement(struct blame *blame);
bool blame_ran(const struct blame *blame, uint32_t mark);

/* These two return NONE if the run met no mark. */

/* Of those that it met, the one that the fewest agreeing runs met. */
uint32_t blame_rarest(const struct blame *blame);
/* The one that it met most often. */
uint32_t blame_busiest(const struct blame *blame, const uint32_t *tallies);

const struct map_function *blame_function(const struct blame *blame, uint32_t mark);
/* A hash of its file and function, which neither the build nor edits elsewhere change. */
uint64_t blame_function_key(const struct blame *blame, uint32_t mark);
/* The same, but it tells the hunks of a function apart. */
uint64_t blame_hunk_key(const struct blame *blame, uint32_t mark);

#endif
