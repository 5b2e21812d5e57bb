/* Following a symptom back through a change. `after` is always the head's, and `before` the base's.
 */
#ifndef GIMLET_CI_ROUTE_H
#define GIMLET_CI_ROUTE_H

#include "ci/symptom.h"
#include "patchmap/diff/change.h"

/* For two symptoms of one test case: whether it fails in the same way and in the same place. */
bool same_failure(const struct symptom *after, const struct symptom *before,
                  const struct change *change);
/*
 * For two symptoms of different test cases: whether they are of one kind, at the same code, and
 * called from the same lines as far as the change left those alone.
 */
bool same_route(const struct symptom *after, const struct symptom *before,
                const struct change *change);
/* For two stacks that may be cut off: whether their innermost lines are alike in that way. */
bool same_inner_callers(const struct symptom *after, const struct symptom *before,
                        const struct change *change);
/* Whether any line of the stack is one that the change added. */
bool route_has_new_line(const struct symptom *after, const struct change *change);
/* Whether any symptom of the base could have the same route. Not so if the site is new code. */
bool route_may_be_old(const struct symptom *after, const struct change *change);
/* Whether the change put more lines into a file of the stack than it took out. */
bool route_has_grown(const struct symptom *after, const struct change *change);

#endif
