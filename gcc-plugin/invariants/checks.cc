#include "gcc-plugin/invariants/checks.h"

#include "gcc-plugin/invariants/code.h"
#include "gcc-plugin/invariants/record.h"
#include "gcc-plugin/x86.h"

#include <cfgloop.h>
#include <gimple-predict.h>

namespace
{

/* Invariants that share a branch: the bounds of one value, or any other on its own. */
struct group {
    std::vector<unsigned> members;
    unsigned ready;
    const formula *lower, *upper; /* the tightest bounds */
};

/* A block that has its checks. */
struct checked_block {
    const planned_checks *plan;
    uint64_t own;    /* the invariants that it checks itself */
    tree violations; /* among those */
};

uint64_t bit(unsigned position)
{
    return UINT64_C(1) << position;
}

int128 limit_of(const formula &bound)
{
    return value_number(bound.types[0], bound.constants[0]);
}

/* The operand that is defined last. Values are in order of definition. */
const watched_value &last_operand(const watched_block &block, const formula &formula)
{
    return block
        .values[*std::max_element(formula.operands, formula.operands + formula.operand_count)];
}

/* Takes the bound in if a failure of it is certain to take the group's branch. */
bool join_bounds(group &bounds, const formula &formula)
{
    if (formula.signs == (SIGN_EQUAL | SIGN_GREATER)) {
        if (!bounds.lower || limit_of(formula) > limit_of(*bounds.lower))
            bounds.lower = &formula;
        return true;
    }
    if (formula.signs == (SIGN_LESS | SIGN_EQUAL)) {
        if (!bounds.upper || limit_of(formula) < limit_of(*bounds.upper))
            bounds.upper = &formula;
        return true;
    }
    return formula.signs == (SIGN_LESS | SIGN_GREATER) &&
           ((bounds.lower && limit_of(formula) < limit_of(*bounds.lower)) ||
            (bounds.upper && limit_of(formula) > limit_of(*bounds.upper)));
}

std::vector<group> group_checks(const watched_block &block, const planned_checks &plan,
                                uint64_t own)
{
    std::vector<group> groups(block.values.size());

    for (unsigned i = 0; i < plan.invariants.size(); i++) {
        const formula &formula = plan.invariants[i].formula;

        if (!(own & bit(i)))
            continue;

        bool joins =
            formula.kind == FORMULA_BOUND && join_bounds(groups[formula.operands[0]], formula);
        group &chosen = joins ? groups[formula.operands[0]] : groups.emplace_back();

        chosen.members.push_back(i);
        chosen.ready = last_operand(block, formula).ready;
    }
    groups.erase(std::remove_if(groups.begin(), groups.end(),
                                [](const group &unused) { return unused.members.empty(); }),
                 groups.end());
    std::stable_sort(groups.begin(), groups.end(),
                     [](const group &a, const group &b) { return a.ready < b.ready; });
    return groups;
}

/* A narrow unsigned value is a signed word too, which saves a 128-bit comparison. */
formula simplified(formula claim, const watched_block &block)
{
    for (unsigned i = 0; claim.kind == FORMULA_ORDER && i < 2; i++)
        if (claim.types[i] == VALUE_UNSIGNED && claim.types[1 - i] == VALUE_SIGNED &&
            TYPE_PRECISION(TREE_TYPE(block.values[claim.operands[i]].name)) < 64)
            claim.types[i] = VALUE_SIGNED;
    return claim;
}

tree leaves_bounds(code &test, const group &bounds, tree word)
{
    if (!bounds.lower || !bounds.upper)
        return test.violates(bounds.lower ? *bounds.lower : *bounds.upper, {word});
    if (limit_of(*bounds.lower) > limit_of(*bounds.upper))
        return boolean_true_node;

    uint64_t least = bounds.lower->constants[0], most = bounds.upper->constants[0];

    return test.compare(GT_EXPR, test.compute(MINUS_EXPR, word, word_constant(least)),
                        word_constant(most - least));
}

/* Which successor the block is about to choose. */
tree way_out(code &cold, gimple *last)
{
    const unsigned most_cases = 256;
    gswitch *choice = dyn_cast<gswitch *>(last);
    tree way = word_constant(0);

    if (gimple_code(last) == GIMPLE_COND && !VECTOR_TYPE_P(TREE_TYPE(gimple_cond_lhs(last))))
        return cold.to_word(cold.compare(gimple_cond_code(last),
                                         unshare_expr(gimple_cond_lhs(last)),
                                         unshare_expr(gimple_cond_rhs(last))));
    for (unsigned i = 1; choice && i < MIN(gimple_switch_num_labels(choice), most_cases); i++) {
        tree label = gimple_switch_label(choice, i);
        tree low = cold.to_word(CASE_LOW(label));
        tree high = CASE_HIGH(label) ? cold.to_word(CASE_HIGH(label)) : low;
        tree offset = cold.compute(MINUS_EXPR, cold.to_word(gimple_switch_index(choice)), low);
        tree taken = cold.compare(LE_EXPR, offset, cold.compute(MINUS_EXPR, high, low));
        auto target = static_cast<uint64_t>(label_to_block(cfun, CASE_LABEL(label))->index);

        way = cold.compute(BIT_IOR_EXPR, way,
                           cold.compute(MULT_EXPR, cold.to_word(taken), word_constant(target)));
    }
    return way;
}

/* Runs `test` before `place`, and `cold` too if `failed`. Returns the edge back from there. */
edge add_detour(gimple *place, code &test, tree failed, code &cold)
{
    gcond *branch = gimple_build_cond(NE_EXPR, failed, boolean_false_node, NULL_TREE, NULL_TREE);

    test.add(branch);
    test.insert_before(place);

    edge onward = split_block(gimple_bb(branch), branch);
    basic_block aside = create_empty_bb(onward->src);
    edge away = make_edge(onward->src, aside, EDGE_TRUE_VALUE);
    edge back = make_single_succ_edge(aside, onward->dest, EDGE_FALLTHRU);

    onward->flags = EDGE_FALSE_VALUE;
    away->probability = profile_probability::very_unlikely();
    onward->probability = away->probability.invert();
    if (current_loops)
        add_bb_to_loop(aside, onward->src->loop_father);
    /* GCC guesses the probabilities afresh later, and takes this hint then. */
    cold.add(gimple_build_predict(PRED_COLD_FUNCTION, NOT_TAKEN));
    cold.append_to(aside);
    return back;
}

tree merge(edge back, tree from_detour, tree otherwise)
{
    gphi *phi = create_phi_node(make_ssa_name(uint64_type_node), back->dest);
    edge way;
    edge_iterator at;

    FOR_EACH_EDGE(way, at, back->dest->preds)
        add_phi_arg(phi, way == back ? from_detour : otherwise, way, UNKNOWN_LOCATION);
    return gimple_phi_result(phi);
}

class checker
{
  public:
    checker(const watch_list &function_watch_list, std::string record_symbol)
        : blocks(function_watch_list.blocks), symbol(std::move(record_symbol))
    {
    }

    void add_block(const planned_checks &plan)
    {
        const watched_block &block = blocks[plan.ordinal];
        gimple *end = mark_end(block);
        checked_block current = {&plan, 0, word_constant(0)};
        std::vector<reuse> reuses;

        for (unsigned i = 0; i < plan.invariants.size(); i++)
            if (!plan.invariants[i].reused ||
                !find_reuse(block, plan.invariants[i].formula, i, reuses))
                current.own |= bit(i);
        for (const group &checks : group_checks(block, plan, current.own))
            add_group(current, checks,
                      checks.ready < block.statements.size() - block.is_closed
                          ? block.statements[checks.ready]
                          : end);
        add_exit(current, reuses, end);
        done[plan.ordinal] = current;
    }

  private:
    struct reuse {
        const checked_block *source;
        unsigned from, to;
    };

    static bool same_operands(const watched_block &block, const formula &own,
                              const watched_block &above, const formula &other)
    {
        for (unsigned i = 0; i < own.operand_count; i++)
            if (block.values[own.operands[i]].identity != above.values[other.operands[i]].identity)
                return false;
        return true;
    }

    bool find_reuse(const watched_block &block, const formula &wanted, unsigned position,
                    std::vector<reuse> &reuses) const
    {
        for (uint32_t above = block.dominator; above != NONE; above = blocks[above].dominator) {
            auto source = done.find(above);

            for (unsigned i = 0; source != done.end() && i < BLOCK_FORMULA_LIMIT; i++) {
                if (!(source->second.own & bit(i)))
                    continue;

                const formula &other = source->second.plan->invariants[i].formula;

                if (formula_same_claim(&wanted, &other) &&
                    same_operands(block, wanted, blocks[above], other)) {
                    reuses.push_back({&source->second, i, position});
                    return true;
                }
            }
        }
        return false;
    }

    gasm *hook(check_hook kind, const std::vector<tree> &operands) const
    {
        return x86_build_hook(symbol, static_cast<uint32_t>(CHECK_HOOKS * done.size() + kind),
                              operands);
    }

    void add_group(checked_block &current, const group &checks, gimple *place) const
    {
        const std::vector<invariant> &all = current.plan->invariants;
        const watched_block &block = blocks[current.plan->ordinal];
        const formula first = simplified(all[checks.members[0]].formula, block);
        std::vector<tree> words;
        code test, cold;
        tree found = word_constant(checks.members.size() == 1 ? bit(checks.members[0]) : 0);

        for (unsigned i = 0; i < first.operand_count; i++)
            words.push_back(test.disguise(test.word_of(block.values[first.operands[i]])));
        for (size_t i = 0; checks.members.size() > 1 && i < checks.members.size(); i++) {
            tree broken = cold.to_word(cold.violates(all[checks.members[i]].formula, words));

            found =
                cold.compute(BIT_IOR_EXPR, found,
                             cold.compute(LSHIFT_EXPR, broken, word_constant(checks.members[i])));
        }
        cold.add(hook(CHECK_HOOK_FAILED, {found}));
        found = cold.compute(BIT_IOR_EXPR, current.violations, found);

        tree failed = checks.members.size() == 1 ? test.violates(first, words)
                                                 : leaves_bounds(test, checks, words[0]);

        current.violations =
            merge(add_detour(place, test, failed, cold), found, current.violations);
    }

    void add_exit(const checked_block &current, const std::vector<reuse> &reuses, gimple *end) const
    {
        std::map<uint32_t, uint64_t> borrowed; /* by the source's ordinal */
        tree any = current.violations, set = current.violations;
        code test, cold;

        for (const reuse &outcome : reuses) {
            tree shifted =
                cold.compute(RSHIFT_EXPR, outcome.source->violations, word_constant(outcome.from));
            tree broken = cold.compute(BIT_AND_EXPR, shifted, word_constant(1));

            set = cold.compute(BIT_IOR_EXPR, set,
                               cold.compute(LSHIFT_EXPR, broken, word_constant(outcome.to)));
            borrowed[outcome.source->plan->ordinal] |= bit(outcome.from);
        }
        for (const auto &[ordinal, bits] : borrowed)
            any = test.compute(
                BIT_IOR_EXPR, any,
                test.compute(BIT_AND_EXPR, done.at(ordinal).violations, word_constant(bits)));
        cold.add(hook(CHECK_HOOK_EXIT,
                      {set, way_out(cold, blocks[current.plan->ordinal].statements.back())}));
        add_detour(end, test, test.compare(NE_EXPR, any, word_constant(0)), cold);
    }

    const std::vector<watched_block> &blocks;
    std::string symbol;
    std::map<uint32_t, checked_block> done; /* by ordinal */
};

} // namespace

void insert_checks(const subject &subject, const watch_list &watch_list,
                   const std::vector<planned_checks> &plans)
{
    probe_record record(subject, watch_list);

    for (const planned_checks &plan : plans) {
        const watched_block &block = watch_list.blocks[plan.ordinal];

        record.add_block(plan.ordinal, plan.inputs, block);
        /* The function may have moved since it was mined. */
        for (const invariant &mined : plan.invariants)
            record.add_invariant(last_operand(block, mined.formula).line, mined);
    }

    checker checks(watch_list, record.emit());

    for (const planned_checks &plan : plans)
        checks.add_block(plan);
}
