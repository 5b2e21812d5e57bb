/*
 * Hooks: no-ops that hold the operands of a comparison or an indirect call in registers. The
 * runtime can turn any of them into a jump to code that looks at those operands.
 */
#ifndef GIMLET_PLUGIN_HOOKS_H
#define GIMLET_PLUGIN_HOOKS_H

#include "gcc-plugin/subject.h"

/* Adds the hooks to the subject's map. */
void plan_hooks(subject &subject);
void insert_hooks(subject &subject);

#endif
