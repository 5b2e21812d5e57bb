/* What the compiler can prove about the watched values, for the miner to prune by. */
#ifndef GIMLET_PLUGIN_INVARIANTS_FACTS_H
#define GIMLET_PLUGIN_INVARIANTS_FACTS_H

#include "gcc-plugin/invariants/watch_list.h"

extern "C" {
#include "common/formats/probe_record.h"
}

/* One for each value of each block. Needs the untouched function, and its dominators. */
std::vector<value_facts> gather_facts(function *fn, watch_list &watch_list);

#endif
