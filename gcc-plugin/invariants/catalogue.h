/* The invariant file of a checking build, and finding a function's part of it. */
#ifndef GIMLET_PLUGIN_INVARIANTS_CATALOGUE_H
#define GIMLET_PLUGIN_INVARIANTS_CATALOGUE_H

#include "gcc-plugin/invariants/checks.h"

/* Reports a file that cannot be read as a compile error. */
void catalogue_load(const char *path);
/* Whether the file has invariants for some version of the function. */
bool catalogue_names(const subject &subject);
/* Empty, after a warning, if the function has changed. */
std::vector<planned_checks> catalogue_find(const subject &subject, const watch_list &watch_list);

#endif
