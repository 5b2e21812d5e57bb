/* The comparison behind a blocker, and how close the inputs have come to turning it. */
#ifndef GIMLET_REPORT_OBSERVED_COMPARISON_H
#define GIMLET_REPORT_OBSERVED_COMPARISON_H

#include "graph/blockers.h"
#include "report/coverage.h"

struct observed_comparison {
    uint32_t hook;  /* NONE if the condition has none */
    uint32_t input; /* that came closest, or NONE if nothing was seen */
    uint64_t distance;
    uint64_t numbers[2];       /* its operands, if they are integers */
    struct logged_bytes bytes; /* or else */
    bool outcomes[2];          /* whether the comparison was ever false, and ever true */
    uint32_t runs;             /* that got there, variations included */
    bool varies;               /* its operands differed between runs */
    bool was_varied;           /* changed copies of the closest input were run */
};

/* Chooses the hook, and has seen nothing. */
struct observed_comparison observed_of(const struct program *program,
                                       const struct blocker *blocker);

/* Both take note of one comparison that an input made. */
void observed_add_numbers(struct observed_comparison *observed, const struct map *map,
                          const struct blocker *blocker, const uint64_t numbers[2], uint32_t input);
void observed_add_bytes(struct observed_comparison *observed, const struct logged_bytes *bytes,
                        uint32_t input);

/* Whether it is the form that GCC gives to `low <= x && x <= high`, or to its opposite. */
bool hook_tests_range(const struct map_hook *hook);

/* Steps back over a call that ends a block only because it may throw. NONE if there is no such. */
uint32_t block_before_call(const struct program *program, uint32_t block);

#endif
