#include "gcc-plugin/counters.h"

#include "gcc-plugin/names.h"
#include "gcc-plugin/x86.h"

namespace
{

bool is_branch_edge(edge way)
{
    gimple *last = way->src->index == ENTRY_BLOCK ? nullptr : final_statement(way->src);

    if (!last || way->flags & (EDGE_EH | EDGE_ABNORMAL))
        return false;
    if (const gasm *assembly = dyn_cast<gasm *>(last))
        return gimple_asm_nlabels(assembly) != 0;
    return gimple_code(last) == GIMPLE_COND || gimple_code(last) == GIMPLE_SWITCH;
}

/* GCC requires each of these to open its block. */
bool must_stay_first(basic_block block)
{
    gimple *first = gsi_stmt(gsi_start_nondebug_after_labels_bb(block));

    return first && is_gimple_call(first) &&
           (gimple_call_flags(first) & ECF_RETURNS_TWICE ||
            gimple_call_internal_p(first, IFN_ABNORMAL_DISPATCHER) ||
            gimple_call_builtin_p(first, BUILT_IN_SETJMP_RECEIVER));
}

gimple *catch_statement(basic_block block)
{
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (is_gimple_call(gsi_stmt(at)) &&
            strcmp(plain_name(gimple_call_fndecl(gsi_stmt(at))), "__cxa_begin_catch") == 0)
            return gsi_stmt(at);
    return nullptr;
}

/*
 * Small static and inline functions are where counters cost most, and their callers tell whether
 * they ran. That does not hold for one that is also called through a pointer.
 */
bool entry_needs_counter(const subject &subject)
{
    tree function = subject.fn->decl;
    uint32_t flags = subject.record().flags;

    if (flags & (FUNCTION_ADDRESS_TAKEN | FUNCTION_STARTUP) || DECL_PRESERVE_P(function))
        return true;
    if (TREE_PUBLIC(function))
        return !DECL_DECLARED_INLINE_P(function) ||
               !(DECL_COMDAT(function) || DECL_EXTERNAL(function));
    return false;
}

bool needs_counter(const subject &subject, basic_block block)
{
    if (must_stay_first(block))
        return false;
    if (block == subject.blocks[0])
        return entry_needs_counter(subject);
    if (single_pred_p(block) && is_branch_edge(single_pred_edge(block)))
        return true;
    /* A counter in any other landing pad would keep alive a cleanup that does nothing. */
    return catch_statement(block) || (bb_has_abnormal_pred(block) && !bb_has_eh_pred(block));
}

} // namespace

void give_branches_own_blocks(function *fn)
{
    edge start = single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(fn));
    std::vector<edge> shared;
    basic_block block;

    if (!single_pred_p(start->dest) || must_stay_first(start->dest))
        shared.push_back(start);
    FOR_EACH_BB_FN(block, fn) {
        edge way;
        edge_iterator at;

        FOR_EACH_EDGE(way, at, block->succs)
            if (is_branch_edge(way) && (!single_pred_p(way->dest) || must_stay_first(way->dest)))
                shared.push_back(way);
    }
    /* Without the recording, each split edge of a switch costs a search of all its cases. */
    start_recording_case_labels();
    for (edge way : shared)
        split_edge(way);
    end_recording_case_labels();
}

void plan_counters(subject &subject)
{
    for (basic_block block : subject.blocks)
        if (needs_counter(subject, block))
            subject.record(block).counter = subject.record().counters.count++;
}

void insert_counters(subject &subject)
{
    for (basic_block block : subject.blocks) {
        uint32_t counter = subject.record(block).counter;

        if (counter == NONE)
            continue;

        gimple *handler = catch_statement(block);
        gimple_stmt_iterator at = handler ? gsi_for_stmt(handler) : gsi_after_labels(block);

        gsi_insert_before(&at, x86_build_counter(subject, counter), GSI_SAME_STMT);
    }
}
