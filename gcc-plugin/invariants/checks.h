/*
 * The checking build. Each check is a branch, taken when it fails, to a cold block that adds a bit
 * to the block's set of violations. It stands right after the definitions that it needs, so a crash
 * later in the block does not hide it. At the end of the block, a set that is not empty goes to a
 * hook, together with the way out.
 */
#ifndef GIMLET_PLUGIN_INVARIANTS_CHECKS_H
#define GIMLET_PLUGIN_INVARIANTS_CHECKS_H

#include "gcc-plugin/invariants/watch_list.h"

/* The invariants of a watched block. Their operands are positions among that block's values. */
struct planned_checks {
    uint32_t ordinal, inputs;
    std::vector<invariant> invariants;
};

/* `plans` are in order of ordinal. */
void insert_checks(const subject &subject, const watch_list &watch_list,
                   const std::vector<planned_checks> &plans);

#endif
