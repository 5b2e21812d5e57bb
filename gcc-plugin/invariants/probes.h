/* The learning build: hooks at the end of each block that hold its values. */
#ifndef GIMLET_PLUGIN_INVARIANTS_PROBES_H
#define GIMLET_PLUGIN_INVARIANTS_PROBES_H

#include "gcc-plugin/invariants/facts.h"

void insert_probes(const subject &subject, const watch_list &watch_list,
                   const std::vector<value_facts> &facts);

#endif
