#include "gcc-plugin/invariants/facts.h"

#include "gcc-plugin/invariants/families.h"

#include <gimple-range.h>

namespace
{

const unsigned depth_limit = 6;

/* GCC's range analysis, whose global results do not exist yet. */
class ranges
{
  public:
    ranges(const ranges &) = delete;
    ranges &operator=(const ranges &) = delete;

#if BUILDING_GCC_MAJOR >= 12
    explicit ranges(function *subject) : fn(subject), ranger(enable_ranger(subject))
    {
    }

    ~ranges()
    {
        disable_ranger(fn);
    }
#else
    explicit ranges(function *subject) : fn(subject), ranger(new gimple_ranger)
    {
    }

    ~ranges()
    {
        delete ranger;
    }
#endif

    void fill(const watched_value &value, gimple *place, value_facts &facts)
    {
        facts.least = value.type == VALUE_POINTER ? 0 : UINT64_C(1) << 63;
        facts.most = value.type == VALUE_POINTER ? 1 : INT64_MAX;
        if (value.type == VALUE_POINTER)
            fill_pointer(value.name, place, facts);
        else if (value_is_integer(value.type))
            fill_integer(value.name, place, facts);
    }

  private:
    void fill_pointer(tree value, gimple *place, value_facts &facts)
    {
#if BUILDING_GCC_MAJOR >= 15
        prange range;
#else
        int_range_max range;
#endif

        if (!ranger->range_of_expr(range, value, place) || range.undefined_p())
            return;
        facts.least = facts.is_nonzero = range.lower_bound() != 0;
        facts.most = range.upper_bound() != 0;
    }

    void fill_integer(tree value, gimple *place, value_facts &facts)
    {
        signop sign = TYPE_SIGN(TREE_TYPE(value));
        int_range_max range;

        if (!ranger->range_of_expr(range, value, place) || range.undefined_p())
            range.set_varying(TREE_TYPE(value));
        facts.least = wide_int::from(range.lower_bound(), 64, sign).to_uhwi();
        facts.most = wide_int::from(range.upper_bound(), 64, sign).to_uhwi();
        facts.is_nonzero = true;
        for (unsigned i = 0; i < range.num_pairs(); i++)
            if (wi::le_p(range.lower_bound(i), 0, sign) && wi::ge_p(range.upper_bound(i), 0, sign))
                facts.is_nonzero = false;
    }

    function *fn;
    gimple_ranger *ranger;
};

bool has_constant_operand(gassign *assignment)
{
    return TREE_CODE(gimple_assign_rhs2(assignment)) == INTEGER_CST;
}

uint64_t known_factor(tree value)
{
    gassign *source = assignment_of(origin_of(value));

    if (!source || gimple_assign_rhs_class(source) != GIMPLE_BINARY_RHS ||
        !has_constant_operand(source))
        return 1;

    uint64_t constant = TREE_INT_CST_LOW(gimple_assign_rhs2(source));

    switch (gimple_assign_rhs_code(source)) {
    case MULT_EXPR:
        return value_magnitude(VALUE_SIGNED, constant);
    case LSHIFT_EXPR:
        return UINT64_C(1) << constant % 64;
    case BIT_AND_EXPR:
        return constant & -constant;
    default:
        return 1;
    }
}

bool is_linear(gassign *assignment)
{
    switch (gimple_assign_rhs_code(assignment)) {
    case PLUS_EXPR:
    case MINUS_EXPR:
    case NEGATE_EXPR:
        return true;
    case MULT_EXPR:
    case LSHIFT_EXPR:
        return has_constant_operand(assignment);
    /* A change of sign is the business of the bounds. */
    CASE_CONVERT:
        return int_size_in_bytes(TREE_TYPE(gimple_assign_lhs(assignment))) >=
               int_size_in_bytes(TREE_TYPE(gimple_assign_rhs1(assignment)));
    default:
        return false;
    }
}

/* `unknowns` gives each identity its bit. Past 64 of them, a value may depend on anything. */
uint64_t roots_of(tree value, identities &numbering, std::map<uint32_t, size_t> &unknowns,
                  unsigned depth)
{
    gassign *source = assignment_of(value = origin_of(value));
    uint64_t roots = 0;

    if (TREE_CODE(value) != SSA_NAME)
        return 0;
    if (!source || !is_linear(source) || depth == depth_limit) {
        size_t bit = unknowns.emplace(numbering.of(value), unknowns.size()).first->second;

        return bit < 64 ? UINT64_C(1) << bit : UINT64_MAX;
    }
    for (unsigned i = 1; i < gimple_num_ops(source); i++)
        roots |= roots_of(gimple_op(source, i), numbering, unknowns, depth + 1);
    return roots;
}

uint8_t signs_of(tree_code code)
{
    switch (code) {
    case LT_EXPR:
        return SIGN_LESS;
    case LE_EXPR:
        return SIGN_LESS | SIGN_EQUAL;
    case EQ_EXPR:
        return SIGN_EQUAL;
    case GE_EXPR:
        return SIGN_EQUAL | SIGN_GREATER;
    case GT_EXPR:
        return SIGN_GREATER;
    default:
        return SIGN_LESS | SIGN_GREATER;
    }
}

/* Narrows the orderings of the block's values by a branch that was taken on the way to it. */
void apply_branch(edge way, const watched_block &block, identities &numbering, value_facts *facts)
{
    gimple *test = final_statement(way->src);

    if (!(way->flags & (EDGE_TRUE_VALUE | EDGE_FALSE_VALUE)) ||
        !INTEGRAL_TYPE_P(TREE_TYPE(gimple_cond_lhs(test))))
        return;

    uint32_t left = numbering.of(gimple_cond_lhs(test)),
             right = numbering.of(gimple_cond_rhs(test));
    tree_code code = gimple_cond_code(test);

    if (way->flags & EDGE_FALSE_VALUE)
        code = invert_tree_comparison(code, false);
    for (size_t i = 0; i < block.values.size(); i++) {
        for (size_t j = 0; block.values[i].identity == left && j < block.values.size(); j++) {
            if (block.values[j].identity != right)
                continue;
            facts[i].signs[j] &= signs_of(code);
            facts[j].signs[i] &= signs_of(swap_tree_comparison(code));
        }
    }
}

void apply_branches(const watched_block &block, identities &numbering, value_facts *facts)
{
    const unsigned farthest = 32;
    basic_block above = block.block;

    for (unsigned i = 0; i < farthest && above->index != ENTRY_BLOCK; i++) {
        if (single_pred_p(above) && single_pred(above)->index != ENTRY_BLOCK)
            apply_branch(single_pred_edge(above), block, numbering, facts);
        above = get_immediate_dominator(CDI_DOMINATORS, above);
    }
}

} // namespace

std::vector<value_facts> gather_facts(function *fn, watch_list &watch_list)
{
    families classes(fn, watch_list.numbering);
    ranges analysis(fn);
    std::vector<value_facts> all;

    for (const watched_block &block : watch_list.blocks) {
        std::map<uint32_t, size_t> unknowns;

        for (const watched_value &value : block.values) {
            value_facts facts = {};

            analysis.fill(value, block.statements[0], facts);
            facts.factor = known_factor(value.name);
            facts.roots = roots_of(value.name, watch_list.numbering, unknowns, 0);
            facts.identity = value.identity;
            facts.family = classes.of(value.name);
            facts.line = value.line;
            memset(facts.signs, SIGN_ANY, sizeof facts.signs);
            all.push_back(facts);
        }
        apply_branches(block, watch_list.numbering, &all[all.size() - block.values.size()]);
    }
    return all;
}
