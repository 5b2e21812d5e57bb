#include "gcc-plugin/invariants/code.h"

namespace
{

/* By the set of signs that a formula allows. */
const tree_code breaches[SIGN_ANY] = {ERROR_MARK, GE_EXPR, NE_EXPR, GT_EXPR,
                                      LE_EXPR,    EQ_EXPR, LT_EXPR};

vec<tree, va_gc> *one_operand(const char *constraint, tree value)
{
    tree text = build_string(static_cast<unsigned>(strlen(constraint)) + 1, constraint);
    vec<tree, va_gc> *operands = nullptr;

    vec_safe_push(operands, build_tree_list(build_tree_list(NULL_TREE, text), value));
    return operands;
}

} // namespace

tree code::to_word(tree value)
{
    return gimple_convert(&statements, uint64_type_node, value);
}

tree code::compute(tree_code operation, tree left, tree right)
{
    return gimple_build(&statements, operation, uint64_type_node, left, right);
}

tree code::compare(tree_code comparison, tree left, tree right)
{
    return gimple_build(&statements, comparison, boolean_type_node, left, right);
}

tree code::word_of(const watched_value &value)
{
    if (value_is_integer(value.type))
        return to_word(value.name);
    if (value.type == VALUE_POINTER)
        return to_word(compare(NE_EXPR, value.name, build_zero_cst(TREE_TYPE(value.name))));

    /* Even to compare a float could raise a flag, so only its bits are touched. */
    bool is_narrow = value.type == VALUE_FLOAT;
    unsigned top = is_narrow ? 31 : 63;
    tree bits = to_word(gimple_build(&statements, VIEW_CONVERT_EXPR,
                                     is_narrow ? uint32_type_node : uint64_type_node, value.name));
    tree sign = compute(RSHIFT_EXPR, bits, word_constant(top));
    tree size = compute(BIT_AND_EXPR, bits, word_constant((UINT64_C(1) << top) - 1));

    return compute(PLUS_EXPR,
                   compute(BIT_XOR_EXPR, size, compute(MINUS_EXPR, word_constant(0), sign)), sign);
}

tree code::disguise(tree word)
{
    tree result = make_ssa_name(uint64_type_node);
    gasm *copy = gimple_build_asm_vec("", one_operand("0", word), one_operand("=r", result),
                                      nullptr, nullptr);

    gimple_asm_set_inline(copy, true);
    SSA_NAME_DEF_STMT(result) = copy;
    add(copy);
    return result;
}

tree code::extend(tree word, uint8_t type, tree wanted)
{
    tree own = type == VALUE_UNSIGNED ? uint64_type_node : intDI_type_node;

    return gimple_convert(&statements, wanted, gimple_convert(&statements, own, word));
}

tree code::breaks_order(uint8_t signs, tree left, uint8_t left_type, tree right, uint8_t right_type)
{
    tree common = left_type != right_type       ? intTI_type_node
                  : left_type == VALUE_UNSIGNED ? uint64_type_node
                                                : intDI_type_node;

    left = extend(left, left_type, common);
    return compare(breaches[signs], left, extend(right, right_type, common));
}

tree code::breaks_linear(const formula &formula, const std::vector<tree> &words)
{
    tree sum = word_constant(formula.constants[3]);

    for (size_t i = 1; i < words.size(); i++)
        sum = compute(PLUS_EXPR, compute(MULT_EXPR, words[i], word_constant(formula.constants[i])),
                      sum);
    return compare(NE_EXPR, compute(MULT_EXPR, words[0], word_constant(formula.constants[0])), sum);
}

tree code::magnitude(tree word, uint8_t type)
{
    if (type == VALUE_UNSIGNED)
        return word;
    return gimple_build(&statements, ABSU_EXPR, uint64_type_node,
                        extend(word, type, intDI_type_node));
}

/* For a divisor of zero it divides by one, and then adds the dividend back. */
tree code::remainder(tree dividend, tree divisor)
{
    tree is_zero = to_word(compare(EQ_EXPR, divisor, word_constant(0)));
    tree rest = compute(TRUNC_MOD_EXPR, dividend, compute(BIT_IOR_EXPR, divisor, is_zero));

    return compute(BIT_IOR_EXPR, rest, compute(MULT_EXPR, dividend, is_zero));
}

tree code::violates(const formula &formula, const std::vector<tree> &words)
{
    tree x = words[0], first = word_constant(formula.constants[0]), result = boolean_true_node;

    switch (formula.kind) {
    case FORMULA_BOUND:
        return breaks_order(formula.signs, x, formula.types[0], first, formula.types[0]);
    case FORMULA_ONE_OF:
        for (size_t i = 0; i < 3; i++)
            result = gimple_build(&statements, BIT_AND_EXPR, boolean_type_node, result,
                                  compare(NE_EXPR, x, word_constant(formula.constants[i])));
        return result;
    case FORMULA_ORDER:
        return breaks_order(formula.signs, x, formula.types[0], words[1], formula.types[1]);
    case FORMULA_LINEAR:
        return breaks_linear(formula, words);
    case FORMULA_MULTIPLE:
    case FORMULA_DIVISIBLE:
        x = magnitude(x, formula.types[0]);
        result = remainder(x, words.size() > 1 ? magnitude(words[1], formula.types[1]) : first);
        return compare(NE_EXPR, result, word_constant(0));
    default:
        return compare(NE_EXPR, x, compute(MULT_EXPR, words[1], words[1]));
    }
}

void code::add(gimple *statement)
{
    gimple_seq_add_stmt_without_update(&statements, statement);
}

/* The user can do nothing about a warning on these, such as for testing a nonnull argument. */
gimple_seq code::finish()
{
    gimple_seq finished = statements;

    for (gimple_stmt_iterator at = gsi_start(statements); !gsi_end_p(at); gsi_next(&at))
        gimple_set_no_warning(gsi_stmt(at), true);
    statements = nullptr;
    return finished;
}

void code::insert_before(gimple *place)
{
    gimple_stmt_iterator at = gsi_for_stmt(place);

    gsi_insert_seq_before(&at, finish(), GSI_SAME_STMT);
}

void code::append_to(basic_block block)
{
    gimple_stmt_iterator at = gsi_last_bb(block);

    gsi_insert_seq_after(&at, finish(), GSI_NEW_STMT);
}
