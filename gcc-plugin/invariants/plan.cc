#include "gcc-plugin/invariants/plan.h"

#include "gcc-plugin/invariants/catalogue.h"
#include "gcc-plugin/invariants/probes.h"
#include "gcc-plugin/options.h"
#include "gcc-plugin/patch.h"

namespace
{

/* With a patch map: the changed functions, and their callers and callees in this unit. */
bool is_in_scope(tree function)
{
    cgraph_node *node = cgraph_node::get(function);

    if (!patch_is_given() || patch_touches(function))
        return true;
    for (cgraph_edge *call = node ? node->callers : nullptr; call; call = call->next_caller)
        if (patch_touches(call->caller->decl))
            return true;
    for (cgraph_edge *call = node ? node->callees : nullptr; call; call = call->next_callee)
        if (patch_touches(call->callee->decl))
            return true;
    return false;
}

/* The library's templates are much of a C++ program, and say little about its input. */
bool is_learnt(const subject &subject)
{
    return options.learn && !(subject.record().flags & (FUNCTION_SYSTEM | FUNCTION_ARTIFICIAL));
}

} // namespace

void start_invariants(void *, void *)
{
    if (options.learn && options.invariants)
        error_at(UNKNOWN_LOCATION, "gimlet: a build either learns or checks; drop "
                                   "%<-fplugin-arg-gimlet-learn%> or "
                                   "%<-fplugin-arg-gimlet-invariants%>");
    else if (options.invariants && !in_lto_p)
        catalogue_load(options.invariants);
}

invariant_plan plan_invariants(const subject &subject)
{
    invariant_plan plan;

    if ((!is_learnt(subject) && !catalogue_names(subject)) || !is_in_scope(subject.fn->decl))
        return plan;
    calculate_dominance_info(CDI_DOMINATORS);
    watch_list_function(subject, plan.watched);
    if (options.learn)
        plan.facts = gather_facts(subject.fn, plan.watched);
    else
        plan.checks = catalogue_find(subject, plan.watched);
    free_dominance_info(CDI_DOMINATORS);
    return plan;
}

void insert_invariants(const subject &subject, const invariant_plan &plan)
{
    /* Even a unit with no checks has a record, so that the fuzzer can tell if nothing has any. */
    static bool has_record;

    if (!plan.facts.empty())
        insert_probes(subject, plan.watched, plan.facts);
    if (options.invariants && (!plan.checks.empty() || !has_record))
        insert_checks(subject, plan.watched, plan.checks);
    has_record = true;
}
