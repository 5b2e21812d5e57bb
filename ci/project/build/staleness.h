/*
 * What of a kept build a change of its sources outdates. A Makefile that lacks a dependency would
 * leave the head like the base, and so let it pass: in doubt, everything is outdated.
 */
#ifndef GIMLET_CI_PROJECT_BUILD_STALENESS_H
#define GIMLET_CI_PROJECT_BUILD_STALENESS_H

#include "ci/project/build/build.h"
#include "ci/project/tree/mirror.h"

/* How much a change outdates. Each takes in those before it. */
enum staleness {
    STALE_NOTHING,
    STALE_UNITS,      /* the changed sources' own objects, and what is linked */
    STALE_DEPENDENTS, /* whatever the build system says */
    STALE_EVERYTHING,
};

enum staleness staleness_of(const struct build *build, const struct tree *tree,
                            const struct mirror_plan *plan);
/* Appends to `owed` what it removed, and the build system cannot be trusted to make again. */
void outdated_remove(const struct build *build, const struct mirror_plan *plan,
                     enum staleness staleness, string_array *owed);

#endif
