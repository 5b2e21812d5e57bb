#include "gcc-plugin/invariants/families.h"

#include "gcc-plugin/invariants/labels.h"

namespace
{

/* The variable or field that a reference ends in, apart from any indexes. */
tree storage_of(tree reference)
{
    while (TREE_CODE(reference) == ARRAY_REF)
        reference = TREE_OPERAND(reference, 0);
    return TREE_CODE(reference) == COMPONENT_REF ? TREE_OPERAND(reference, 1) : reference;
}

} // namespace

uint32_t families::find(uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

uint32_t families::member_for(tree node)
{
    uint32_t member = numbering.of(node);

    while (parents.size() <= member) {
        parents.push_back(static_cast<uint32_t>(parents.size()));
        sizes.push_back(0);
    }
    if (TREE_CODE(node) == SSA_NAME && parents[member] == member && !sizes[member])
        sizes[member] = 1;
    return member;
}

/* Constants join nothing: two values that are both compared with 0 have not met. */
void families::join(tree first, tree second)
{
    for (tree node : {first, second})
        if (TREE_CODE(origin_of(node)) != SSA_NAME && !DECL_P(node))
            return;

    uint32_t kept = find(member_for(first)), merged = find(member_for(second));

    if (kept == merged)
        return;
    parents[merged] = kept;
    sizes[kept] += sizes[merged];
}

void families::join_access(tree reference, tree value)
{
    if (TREE_CODE(reference) != ARRAY_REF)
        join(storage_of(reference), value);
    for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
        if (TREE_CODE(reference) == ARRAY_REF)
            join(storage_of(reference), TREE_OPERAND(reference, 1));
}

void families::join_assignment(gassign *assignment)
{
    tree result = gimple_assign_lhs(assignment), first = gimple_assign_rhs1(assignment);
    tree_code code = gimple_assign_rhs_code(assignment);

    if (gimple_store_p(assignment))
        join_access(result, first);
    else if (gimple_assign_load_p(assignment))
        join_access(first, result);
    else if (TREE_CODE_CLASS(code) == tcc_comparison)
        join(first, gimple_assign_rhs2(assignment));
    else if (code == LSHIFT_EXPR || code == RSHIFT_EXPR)
        join(result, first);
    else
        for (unsigned i = code == COND_EXPR ? 2 : 1; i < gimple_num_ops(assignment); i++)
            join(result, gimple_op(assignment, i));
}

void families::join_block(basic_block block)
{
    for (gphi_iterator at = gsi_start_nonvirtual_phis(block); !gsi_end_p(at);
         gsi_next_nonvirtual_phi(&at))
        for (unsigned i = 0; i < gimple_phi_num_args(at.phi()); i++)
            join(gimple_phi_result(at.phi()), gimple_phi_arg_def(at.phi(), i));
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        gimple *statement = gsi_stmt(at);
        tree result = gimple_get_lhs(statement);

        if (gassign *assignment = dyn_cast<gassign *>(statement))
            join_assignment(assignment);
        else if (gimple_code(statement) == GIMPLE_COND)
            join(gimple_cond_lhs(statement), gimple_cond_rhs(statement));
        if (result && TREE_CODE(result) == SSA_NAME && is_source_variable(result))
            join(result, SSA_NAME_VAR(result));
    }
}

families::families(function *fn, identities &function_numbering) : numbering(function_numbering)
{
    basic_block block;

    FOR_EACH_BB_FN(block, fn)
        join_block(block);
}

uint32_t families::of(tree value)
{
    uint32_t family = find(member_for(value));

    return sizes[family] > 1 ? family : NONE;
}
