#include "gcc-plugin/invariants/identities.h"

namespace
{

const unsigned depth_limit = 32;

bool keeps_value(tree to, tree from)
{
    if (POINTER_TYPE_P(to) || POINTER_TYPE_P(from))
        return POINTER_TYPE_P(to) && POINTER_TYPE_P(from);
    if (!INTEGRAL_TYPE_P(to) || !INTEGRAL_TYPE_P(from))
        return false;
    if (TYPE_SIGN(to) == TYPE_SIGN(from))
        return TYPE_PRECISION(to) >= TYPE_PRECISION(from);
    return TYPE_UNSIGNED(from) && TYPE_PRECISION(to) > TYPE_PRECISION(from);
}

bool is_copy(gassign *assignment)
{
    tree source = gimple_assign_rhs1(assignment);

    if (gimple_assign_single_p(assignment))
        return TREE_CODE(source) == SSA_NAME || is_gimple_min_invariant(source);
    return CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(assignment)) &&
           keeps_value(TREE_TYPE(gimple_assign_lhs(assignment)), TREE_TYPE(source));
}

uint64_t hash_node(tree node)
{
    return hash_combine(1, reinterpret_cast<uintptr_t>(node));
}

} // namespace

gassign *assignment_of(tree value)
{
    return TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
}

tree origin_of(tree value)
{
    for (gassign *source; (source = assignment_of(value)) && is_copy(source);)
        value = gimple_assign_rhs1(source);
    return value;
}

uint64_t identities::hash_definition(tree value, unsigned depth)
{
    gassign *source = assignment_of(value);

    if (!source || gimple_has_volatile_ops(source) || depth == depth_limit)
        return hash_node(value);

    /* Loads are alike only if memory is in the same state. */
    uint64_t result = hash_combine(hash_node(TYPE_MAIN_VARIANT(TREE_TYPE(value))),
                                   hash_node(gimple_vuse(source)));

    result = hash_combine(result, gimple_assign_rhs_code(source));
    for (unsigned i = 1; i < gimple_num_ops(source); i++)
        result = hash_combine(result, hash(gimple_op(source, i), depth + 1));
    return result;
}

uint64_t identities::hash(tree operand, unsigned depth)
{
    if (operand)
        operand = origin_of(operand);
    if (operand && EXPR_P(operand)) {
        uint64_t result =
            hash_combine(hash_node(TYPE_SIZE(TREE_TYPE(operand))), TREE_CODE(operand));

        for (int i = 0; i < TREE_OPERAND_LENGTH(operand); i++)
            result = hash_combine(result, hash(TREE_OPERAND(operand, i), depth));
        return result;
    }
    /* GCC shares declarations and integer constants. */
    if (!operand || TREE_CODE(operand) != SSA_NAME)
        return hash_node(operand);

    auto known = hashes.find(operand);

    return known != hashes.end() ? known->second
                                 : hashes[operand] = hash_definition(operand, depth);
}

uint32_t identities::of(tree value)
{
    uint64_t key = hash(value, 0);

    return numbers.emplace(key, static_cast<uint32_t>(numbers.size())).first->second;
}
