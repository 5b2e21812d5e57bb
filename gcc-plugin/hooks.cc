#include "gcc-plugin/hooks.h"

#include "gcc-plugin/accesses.h"
#include "gcc-plugin/comparers.h"
#include "gcc-plugin/options.h"
#include "gcc-plugin/places.h"
#include "gcc-plugin/x86.h"

namespace
{

unsigned width_of(tree value)
{
    return static_cast<unsigned>(int_size_in_bytes(TREE_TYPE(value)));
}

bool is_number(tree value)
{
    tree type = TREE_TYPE(value);

    return INTEGRAL_TYPE_P(type) && TREE_CODE(type) != BOOLEAN_TYPE && TYPE_PRECISION(type) > 1 &&
           width_of(value) <= 16 && pow2p_hwi(width_of(value));
}

uint64_t bits_of(tree constant, unsigned width, bool upper_half = false)
{
    wide_int value = wide_int::from(wi::to_wide(constant), 128, TYPE_SIGN(TREE_TYPE(constant)));

    return wi::extract_uhwi(value, upper_half ? 64 : 0, MIN(width, 8U) * 8);
}

relation relation_of(tree_code code)
{
    switch (code) {
    case EQ_EXPR:
        return RELATION_EQ;
    case LT_EXPR:
        return RELATION_LT;
    case LE_EXPR:
        return RELATION_LE;
    case GT_EXPR:
        return RELATION_GT;
    case GE_EXPR:
        return RELATION_GE;
    default:
        return RELATION_NE;
    }
}

/* The front end turns a test for a range into one comparison of a shifted value. */
uint64_t bias_of(tree value)
{
    gimple *source = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;

    if (!source || !is_gimple_assign(source) || gimple_assign_rhs_code(source) != PLUS_EXPR ||
        TREE_CODE(gimple_assign_rhs2(source)) != INTEGER_CST)
        return 0;
    return bits_of(gimple_assign_rhs2(source), width_of(value));
}

void add_hook(subject &subject, map_hook hook, const planned_hook &plan)
{
    basic_block block = gimple_bb(plan.before);

    hook.block = subject.position(block);
    hook.line = place_of(subject.map, gimple_location(plan.before)).line;
    array_push(&subject.map.hooks, hook);
    subject.record(block).hooks.count++;
    subject.hooks.push_back(plan);
}

map_hook integer_hook(hook_kind kind, gimple *statement, tree value)
{
    map_hook hook = {};

    hook.kind = kind;
    hook.width = static_cast<uint8_t>(MIN(width_of(value), 8U));
    hook.flags = static_cast<uint8_t>((TYPE_UNSIGNED(TREE_TYPE(value)) ? 0 : HOOK_SIGNED) |
                                      (is_gimple_assign(statement) ? 0 : HOOK_DECIDES));
    return hook;
}

bool is_real(tree value)
{
    machine_mode mode = TYPE_MODE(TREE_TYPE(value));

    return SCALAR_FLOAT_TYPE_P(TREE_TYPE(value)) && (mode == SFmode || mode == DFmode);
}

tree bits_type(tree real)
{
    return width_of(real) == 4 ? uint32_type_node : uint64_type_node;
}

void plan_reals(subject &subject, gimple *statement, tree_code code, tree left, tree right)
{
    tree bits = TREE_CODE(right) == REAL_CST
                    ? fold_unary(VIEW_CONVERT_EXPR, bits_type(right), right)
                    : right;
    map_hook hook = {};

    hook.kind = HOOK_REALS;
    hook.width = static_cast<uint8_t>(width_of(left));
    hook.relation = relation_of(code);
    if (bits && TREE_CODE(bits) == INTEGER_CST) {
        hook.flags = HOOK_CONSTANT;
        hook.constant = bits_of(bits, hook.width);
        add_hook(subject, hook, {statement, {left}, false});
    } else if (TREE_CODE(right) == SSA_NAME) {
        add_hook(subject, hook, {statement, {left, right}, false});
    }
}

/* The statement that makes a real number, looking through conversions and absolute values. */
gassign *source_of_magnitude(tree real)
{
    gimple *source = TREE_CODE(real) == SSA_NAME ? SSA_NAME_DEF_STMT(real) : nullptr;
    gcall *call = safe_dyn_cast<gcall *>(source);

    if (call && gimple_call_fndecl(call) && gimple_call_num_args(call) == 1 &&
        (strcmp(library_name(call), "abs") == 0 || strncmp(library_name(call), "fabs", 4) == 0))
        return source_of_magnitude(gimple_call_arg(call, 0));

    gassign *assignment = safe_dyn_cast<gassign *>(source);
    tree_code code = assignment ? gimple_assign_rhs_code(assignment) : ERROR_MARK;

    if (code == ABS_EXPR || code == SSA_NAME || CONVERT_EXPR_CODE_P(code))
        return source_of_magnitude(gimple_assign_rhs1(assignment));
    return assignment;
}

/* GCC cannot split the life of a value that crosses a setjmp or a computed goto. */
bool may_live_on(tree value)
{
    return TREE_CODE(value) != SSA_NAME || !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value);
}

/* In fabs(x - y) < 1e-6 neither operand stands in the input, so x == y is watched as well. */
void plan_tolerance(subject &subject, gimple *statement, tree compared)
{
    gassign *source = source_of_magnitude(compared);
    tree_code code = source ? gimple_assign_rhs_code(source) : ERROR_MARK;

    if (code != MINUS_EXPR && code != PLUS_EXPR)
        return;

    tree left = gimple_assign_rhs1(source), right = gimple_assign_rhs2(source);

    if (code == PLUS_EXPR && TREE_CODE(right) != REAL_CST)
        return;
    if (code == PLUS_EXPR)
        right = fold_build1(NEGATE_EXPR, TREE_TYPE(right), right);
    if (CONSTANT_CLASS_P(left))
        std::swap(left, right);
    if (TREE_CODE(left) == SSA_NAME && is_real(left) && may_live_on(left) && may_live_on(right))
        plan_reals(subject, statement, EQ_EXPR, left, right);
}

void plan_comparison(subject &subject, gimple *statement, tree_code code, tree left, tree right)
{
    if (CONSTANT_CLASS_P(left)) {
        std::swap(left, right);
        code = swap_tree_comparison(code);
    }
    if (TREE_CODE(left) == SSA_NAME && is_real(left)) {
        plan_reals(subject, statement, code, left, right);
        plan_tolerance(subject, statement, left);
    }
    if (TREE_CODE(left) != SSA_NAME || !is_number(left))
        return;

    map_hook hook = integer_hook(HOOK_COMPARE, statement, left);
    bool constant = TREE_CODE(right) == INTEGER_CST;

    hook.relation = relation_of(code);
    hook.flags |= constant ? HOOK_CONSTANT : 0;
    hook.bias = constant && width_of(left) <= 8 ? bias_of(left) : 0;
    for (unsigned half = 0; half * 8 < width_of(left); half++) {
        hook.constant = constant ? bits_of(right, hook.width, half) : 0;
        hook.flags |= half ? HOOK_UPPER_HALF : 0;
        add_hook(subject, hook,
                 {statement, constant ? std::vector<tree>{left} : std::vector<tree>{left, right},
                  half == 1});
    }
}

void plan_switch(subject &subject, gswitch *statement)
{
    struct map &map = subject.map;
    tree index = gimple_switch_index(statement);

    if (TREE_CODE(index) != SSA_NAME || !is_number(index))
        return;

    const map_block &block = subject.record(gimple_bb(statement));
    map_hook hook = integer_hook(HOOK_SWITCH, statement, index);
    std::map<uint32_t, uint32_t> successor_positions;

    for (uint32_t i = 0; i < block.successors.count; i++)
        successor_positions[map_successor(&map, &block, i)] = i;
    hook.cases = {map.cases.count, gimple_switch_num_labels(statement) - 1};
    for (unsigned i = 1; i <= hook.cases.count; i++) {
        tree label = gimple_switch_label(statement, i);
        tree high = CASE_HIGH(label) ? CASE_HIGH(label) : CASE_LOW(label);
        basic_block target = label_to_block(subject.fn, CASE_LABEL(label));

        array_push(&map.cases, {bits_of(CASE_LOW(label), hook.width), bits_of(high, hook.width),
                                successor_positions[subject.position(target)]});
    }
    add_hook(subject, hook, {statement, {index}, false});
}

void plan_call(subject &subject, gcall *call)
{
    if (gimple_call_internal_p(call) || gimple_call_flags(call) & ECF_RETURNS_TWICE)
        return;

    tree callee = gimple_call_fn(call);
    map_hook hook = {};
    comparer comparer;

    hook.width = sizeof(void *);
    if (TREE_CODE(callee) == OBJ_TYPE_REF)
        callee = OBJ_TYPE_REF_EXPR(callee);
    if (TREE_CODE(callee) == SSA_NAME) {
        hook.kind = HOOK_INDIRECT_CALL;
        add_hook(subject, hook, {call, {callee}, false});
    } else if (recognise_comparer(call, comparer)) {
        hook.kind = comparer.kind;
        add_hook(subject, hook, {call, comparer.operands, false});
    }
}

void plan_accesses(subject &subject, gimple *statement)
{
    for (const memory_access &access : find_accesses(statement)) {
        map_hook hook = {};

        hook.kind = access.kind;
        hook.width = static_cast<uint8_t>(width_of(access.operands.back()));
        hook.flags = access.kind == HOOK_ACCESS && access.operands.size() == 1 ? HOOK_CONSTANT : 0;
        hook.constant = access.size;
        add_hook(subject, hook, {statement, access.operands, false});
    }
}

void plan_statement(subject &subject, gimple *statement)
{
    plan_accesses(subject, statement);
    if (gimple_code(statement) == GIMPLE_COND)
        plan_comparison(subject, statement, gimple_cond_code(statement), gimple_cond_lhs(statement),
                        gimple_cond_rhs(statement));
    else if (gswitch *choice = dyn_cast<gswitch *>(statement))
        plan_switch(subject, choice);
    else if (gcall *call = dyn_cast<gcall *>(statement))
        plan_call(subject, call);
    else if (is_gimple_assign(statement) &&
             TREE_CODE_CLASS(gimple_assign_rhs_code(statement)) == tcc_comparison)
        plan_comparison(subject, statement, gimple_assign_rhs_code(statement),
                        gimple_assign_rhs1(statement), gimple_assign_rhs2(statement));
}

tree emit(gimple_stmt_iterator &at, tree type, tree_code code, tree left, tree right = NULL_TREE)
{
    tree result = make_ssa_name(type);
    gassign *assignment = right ? gimple_build_assign(result, code, left, right)
                                : gimple_build_assign(result, code, left);

    gsi_insert_before(&at, assignment, GSI_SAME_STMT);
    return result;
}

/* An operand as something that fits one register. */
tree narrowed(gimple_stmt_iterator &at, tree value, bool upper_half)
{
    if (TREE_CODE(value) != SSA_NAME)
        return unshare_expr(value);
    if (is_real(value))
        return emit(at, bits_type(value), VIEW_CONVERT_EXPR,
                    build1(VIEW_CONVERT_EXPR, bits_type(value), value));
    if (width_of(value) <= 8)
        return value;
    if (upper_half)
        value =
            emit(at, TREE_TYPE(value), RSHIFT_EXPR, value, build_int_cst(integer_type_node, 64));
    return emit(at, uint64_type_node, NOP_EXPR, value);
}

} // namespace

void plan_hooks(subject &subject)
{
    for (basic_block block : subject.blocks) {
        subject.record(block).hooks.first = subject.map.hooks.count;
        for (gimple_stmt_iterator at = gsi_start_bb(block); options.hooks && !gsi_end_p(at);
             gsi_next(&at))
            plan_statement(subject, gsi_stmt(at));
    }
}

void insert_hooks(subject &subject)
{
    for (uint32_t i = 0; i < subject.hooks.size(); i++) {
        const planned_hook &plan = subject.hooks[i];
        gimple_stmt_iterator at = gsi_for_stmt(plan.before);
        std::vector<tree> operands;

        operands.reserve(plan.operands.size());
        for (tree operand : plan.operands)
            operands.push_back(narrowed(at, operand, plan.upper_half));

        /* It gets no location: GCC would copy the file's name into the assembly, unescaped. */
        gsi_insert_before(&at, x86_build_hook(subject.record_symbol, i, operands), GSI_SAME_STMT);
    }
}
