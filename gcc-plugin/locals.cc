#include "gcc-plugin/locals.h"

#include <tree-into-ssa.h>

#include "gcc-plugin/names.h"
#include "gcc-plugin/options.h"
#include "gcc-plugin/x86.h"

namespace
{

const pass_data pass_description = {
    GIMPLE_PASS, "gimlet_locals", OPTGROUP_NONE, TV_NONE, PROP_ssa | PROP_cfg, 0, 0, 0, 0,
};

/* After inlining, a variable may come from another function than the one that it is in. */
std::string describe(tree variable)
{
    tree written = DECL_ORIGIN(variable);

    /* A member that has become a variable of its own is named as in "header$size". */
    std::string name = plain_name(written);

    std::replace(name.begin(), name.end(), '$', '.');
    return "the local variable '" + name + "' of " + plain_name(DECL_CONTEXT(written));
}

/* A small structure whose address is never taken may be given registers, and should keep them. */
bool lives_on_stack(tree variable)
{
    return VAR_P(variable) && auto_var_in_fn_p(variable, current_function_decl) &&
           !DECL_ARTIFICIAL(variable) && !DECL_HARD_REGISTER(variable) &&
           !DECL_HAS_VALUE_EXPR_P(variable) && !is_gimple_reg(variable) &&
           tree_fits_uhwi_p(DECL_SIZE_UNIT(variable)) &&
           (TREE_ADDRESSABLE(variable) || TREE_THIS_VOLATILE(variable) || !optimize ||
            DECL_MODE(variable) == BLKmode);
}

struct mentions {
    hash_set<tree> seen;
    std::vector<tree> variables; /* in the order of the code, so that a build repeats */
};

bool note_mention(gimple *, tree base, tree, void *context)
{
    mentions &found = *static_cast<mentions *>(context);
    tree variable = get_base_address(base);

    if (variable && lives_on_stack(variable) && !found.seen.add(variable))
        found.variables.push_back(variable);
    return false;
}

void hook_stack_variables(function *fn)
{
    mentions found;
    basic_block block;

    FOR_EACH_BB_FN(block, fn)
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(block); !gsi_end_p(at);
             gsi_next_nondebug(&at))
            if (!gimple_clobber_p(gsi_stmt(at)))
                walk_stmt_load_store_addr_ops(gsi_stmt(at), &found, note_mention, note_mention,
                                              note_mention);
    for (tree variable : found.variables) {
        TREE_ADDRESSABLE(variable) = 1;
        gsi_insert_on_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(fn)),
                           x86_build_memory_hook(describe(variable), build_fold_addr_expr(variable),
                                                 DECL_SIZE_UNIT(variable)));
    }
}

bool is_unset(tree value)
{
    if (TREE_CODE(value) != SSA_NAME || !SSA_NAME_IS_DEFAULT_DEF(value) ||
        SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value) || !SSA_NAME_VAR(value) ||
        !VAR_P(SSA_NAME_VAR(value)) || !DECL_NAME(SSA_NAME_VAR(value)))
        return false;

    tree type = TREE_TYPE(value);

    return (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && int_size_in_bytes(type) <= 8;
}

/* Returns the hook, from which the use now takes its value. */
gasm *reroute(use_operand_p use)
{
    tree unset = USE_FROM_PTR(use), filled = make_ssa_name(TREE_TYPE(unset));

    SET_USE(use, filled);
    return x86_build_register_hook(describe(SSA_NAME_VAR(unset)), unset, filled);
}

void hook_unset_arguments(gphi *phi)
{
    for (unsigned i = 0; i < gimple_phi_num_args(phi); i++)
        if (is_unset(gimple_phi_arg_def(phi, i)) &&
            !(gimple_phi_arg_edge(phi, i)->flags & EDGE_COMPLEX))
            gsi_insert_on_edge(gimple_phi_arg_edge(phi, i),
                               reroute(gimple_phi_arg_imm_use_ptr(phi, i)));
}

/* Gimlet's other hooks only look, and a call that returns twice must open its block. */
void hook_unset_operands(gimple_stmt_iterator &at)
{
    gimple *statement = gsi_stmt(at);
    use_operand_p use;
    ssa_op_iter operands;

    if (gimple_code(statement) == GIMPLE_ASM ||
        (is_gimple_call(statement) && gimple_call_flags(statement) & ECF_RETURNS_TWICE))
        return;
    FOR_EACH_SSA_USE_OPERAND(use, statement, operands, SSA_OP_USE)
    {
        if (is_unset(USE_FROM_PTR(use)))
            gsi_insert_before(&at, reroute(use), GSI_SAME_STMT);
    }
}

void hook_alloca(gimple_stmt_iterator &at)
{
    gimple *call = gsi_stmt(at);

    if (gimple_alloca_call_p(call) && gimple_call_lhs(call) &&
        TREE_CODE(gimple_call_lhs(call)) == SSA_NAME && !stmt_ends_bb_p(call))
        gsi_insert_after(&at,
                         x86_build_memory_hook(std::string("an array on the stack of ") +
                                                   plain_name(current_function_decl),
                                               gimple_call_lhs(call), gimple_call_arg(call, 0)),
                         GSI_NEW_STMT);
}

void hook_block(basic_block block)
{
    for (gphi_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
        hook_unset_arguments(at.phi());
    for (gimple_stmt_iterator at = gsi_start_nondebug_bb(block); !gsi_end_p(at);
         gsi_next_nondebug(&at)) {
        hook_unset_operands(at);
        hook_alloca(at);
    }
}

class locals_pass : public gimple_opt_pass
{
  public:
    explicit locals_pass(gcc::context *context) : gimple_opt_pass(pass_description, context)
    {
    }

    bool gate(function *fn) override
    {
        return options.hooks && !seen_error() && !opted_out(fn->decl);
    }

    unsigned int execute(function *fn) override
    {
        basic_block block;

        hook_stack_variables(fn);
        FOR_EACH_BB_FN(block, fn)
            hook_block(block);
        gsi_commit_edge_inserts();
        mark_virtual_operands_for_renaming(fn);
        return TODO_update_ssa_only_virtuals;
    }
};

} // namespace

/* Last of all, so that the hooks keep no variable from a register, and hide no warning. */
void locals_register(const plugin_name_args &plugin)
{
    register_pass_info pass = {new locals_pass(g), "optimized", 1, PASS_POS_INSERT_BEFORE};

    register_callback(plugin.base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &pass);
}
