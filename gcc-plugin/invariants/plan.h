/* The steps that a learning or a checking build adds to the pass. Other builds skip them. */
#ifndef GIMLET_PLUGIN_INVARIANTS_PLAN_H
#define GIMLET_PLUGIN_INVARIANTS_PLAN_H

#include "gcc-plugin/invariants/checks.h"
#include "gcc-plugin/invariants/facts.h"

struct invariant_plan {
    watch_list watched;
    std::vector<value_facts> facts;     /* in a learning build */
    std::vector<planned_checks> checks; /* in a checking build */
};

/* For the start of a unit: reads the invariant file, if there is one. */
void start_invariants(void *, void *);
/* Needs the untouched function. */
invariant_plan plan_invariants(const subject &subject);
/* Splits blocks, so it comes after every step that uses the subject's. */
void insert_invariants(const subject &subject, const invariant_plan &plan);

#endif
