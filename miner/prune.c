#include "miner/prune.h"

#include <stdlib.h>

enum {
    /* The time that GCC takes over a function grows faster than the number of its branches. */
    FUNCTION_FORMULA_LIMIT = 1000
};

/* What a check costs, in statements of the program. */
enum {
    COST_OF_EXIT = 1,
    COST_PER_OPERAND = 2,
    COST_OF_DIVISION = 12,
};

/* Puts the formula at `from` after those that are kept so far. */
static void keep_if(bool wanted, formula_array *formulas, uint32_t from, uint32_t *kept)
{
    if (wanted)
        formulas->items[(*kept)++] = formulas->items[from];
}

static uint32_t cut(formula_array *formulas, uint32_t kept)
{
    uint32_t removed = formulas->count - kept;

    formulas->count = kept;
    return removed;
}

static bool is_related(const struct formula *formula, const struct value_facts *facts,
                       bool relate_classless)
{
    uint32_t shared = NONE;

    for (uint32_t i = 0; formula->operand_count > 1 && i < formula->operand_count; i++) {
        uint32_t family = facts[formula->operands[i]].family;

        if (family == NONE ? !relate_classless : shared != NONE && family != shared)
            return false;
        shared = family == NONE ? shared : family;
    }
    return true;
}

uint32_t prune_unrelated(formula_array *formulas, const struct value_facts *facts,
                         bool relate_classless)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < formulas->count; i++)
        keep_if(is_related(&formulas->items[i], facts, relate_classless), formulas, i, &kept);
    return cut(formulas, kept);
}

struct interval {
    int128 least, most;
};

static struct interval interval_of(const struct formula *formula, uint32_t operand,
                                   const struct value_facts *facts)
{
    const struct value_facts *value = &facts[formula->operands[operand]];

    return (struct interval){value_number(formula->types[operand], value->least),
                             value_number(formula->types[operand], value->most)};
}

static unsigned possible_signs(struct interval left, struct interval right)
{
    return (left.least < right.most ? SIGN_LESS : 0) |
           (left.most > right.least ? SIGN_GREATER : 0) |
           (left.least <= right.most && right.least <= left.most ? SIGN_EQUAL : 0);
}

static bool proves_bound(const struct formula *formula, const struct value_facts *facts)
{
    int128 limit = value_number(formula->types[0], formula->constants[0]);
    unsigned possible =
        possible_signs(interval_of(formula, 0, facts), (struct interval){limit, limit});

    if (!limit && facts[formula->operands[0]].is_nonzero)
        possible &= SIGN_LESS | SIGN_GREATER;
    return !(possible & ~(unsigned)formula->signs);
}

static bool proves_set(const struct formula *formula, const struct value_facts *facts)
{
    struct interval range = interval_of(formula, 0, facts);
    uint64_t words[BLOCK_VALUE_LIMIT] = {0};

    for (int128 value = range.least; value <= range.most; value++) {
        words[formula->operands[0]] = (uint64_t)value;
        if (!formula_holds(formula, words))
            return false;
    }
    return true;
}

/* Linear functions of fewer unknowns than there are functions always depend on each other. */
static bool follows_from_arithmetic(const struct formula *formula, const struct value_facts *facts)
{
    uint64_t roots = 0;

    for (uint32_t i = 0; i < formula->operand_count; i++)
        roots |= facts[formula->operands[i]].roots;
    return __builtin_popcountll(roots) < formula->operand_count;
}

static bool is_proved(const struct formula *formula, const struct value_facts *facts)
{
    const struct value_facts *first = &facts[formula->operands[0]];

    switch (formula->kind) {
    case FORMULA_BOUND:
        return proves_bound(formula, facts);
    case FORMULA_ONE_OF:
        return proves_set(formula, facts);
    case FORMULA_MULTIPLE:
        return is_multiple(first->factor, formula->constants[0]);
    case FORMULA_ORDER:
        return follows_from_arithmetic(formula, facts) ||
               !(possible_signs(interval_of(formula, 0, facts), interval_of(formula, 1, facts)) &
                 first->signs[formula->operands[1]] & ~(unsigned)formula->signs);
    default:
        return follows_from_arithmetic(formula, facts);
    }
}

uint32_t prune_proved(formula_array *formulas, const struct value_facts *facts)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < formulas->count; i++)
        keep_if(!is_proved(&formulas->items[i], facts), formulas, i, &kept);
    return cut(formulas, kept);
}

uint32_t prune_excess(formula_array *formulas)
{
    return cut(formulas, MIN(formulas->count, (uint32_t)BLOCK_FORMULA_LIMIT));
}

static int compare_support(const void *left_block, const void *right_block)
{
    const struct studied_block *left = *(struct studied_block *const *)left_block;
    const struct studied_block *right = *(struct studied_block *const *)right_block;

    if (left->function != right->function)
        return ORDER(left->function, right->function);
    if (left->inputs != right->inputs)
        return ORDER(right->inputs, left->inputs);
    return ORDER(studied_description(left)->ordinal, studied_description(right)->ordinal);
}

uint32_t prune_crowded(struct study *study)
{
    ARRAY(struct studied_block *) blocks = {0};
    uint32_t removed = 0, in_function = 0;

    array_each(studied, &study->blocks)
        array_push(&blocks, *studied);
    array_sort(&blocks, compare_support);
    array_each(studied, &blocks) {
        if (studied != blocks.items && studied[-1]->function != studied[0]->function)
            in_function = 0;
        in_function += (*studied)->formulas.count;
        if (in_function > FUNCTION_FORMULA_LIMIT)
            removed += cut(&(*studied)->formulas, 0);
    }
    array_free(&blocks);
    return removed;
}

uint32_t prune_violated(struct studied_block *studied)
{
    uint32_t kept = 0;

    for (uint32_t i = 0; i < studied->formulas.count; i++)
        keep_if(!(studied->violated >> i & 1), &studied->formulas, i, &kept);
    studied->violated = 0;
    return cut(&studied->formulas, kept);
}

static bool has_formula(const struct studied_block *above, const struct formula *wanted,
                        const struct value_facts *facts)
{
    array_each(formula, &above->formulas) {
        bool same = formula_same_claim(formula, wanted);

        for (uint32_t i = 0; same && i < formula->operand_count; i++)
            same = studied_facts(above)[formula->operands[i]].identity ==
                   facts[wanted->operands[i]].identity;
        if (same)
            return true;
    }
    return false;
}

static void mark_duplicates(struct study *study, struct studied_block *studied)
{
    const struct probes *probes = studied->probes;
    uint32_t first = studied->block - studied_description(studied)->ordinal;

    studied->reused = 0;
    for (uint32_t ordinal = probes->block_facts.items[studied->block].dominator;
         ordinal != NONE && studied->formulas.count;
         ordinal = probes->block_facts.items[first + ordinal].dominator) {
        const struct studied_block *above = study_find(study, probes, first + ordinal);

        for (uint32_t i = 0; above && i < studied->formulas.count; i++)
            if (has_formula(above, &studied->formulas.items[i], studied_facts(studied)))
                studied->reused |= UINT64_C(1) << i;
    }
}

uint32_t prune_duplicates(struct study *study)
{
    uint32_t count = 0;

    array_each(studied, &study->blocks) {
        mark_duplicates(study, *studied);
        count += (uint32_t)__builtin_popcountll((*studied)->reused);
    }
    return count;
}

/* The bounds of one value share a check. */
static uint32_t cost_of_checks(const struct studied_block *studied)
{
    uint32_t cost = COST_OF_EXIT + (studied->reused != 0), bounded = 0;

    for (uint32_t i = 0; i < studied->formulas.count; i++) {
        const struct formula *formula = &studied->formulas.items[i];

        if (studied->reused >> i & 1)
            continue;
        if (formula->kind == FORMULA_BOUND)
            bounded |= 1U << formula->operands[0];
        else if (formula->kind == FORMULA_DIVISIBLE)
            cost += COST_OF_DIVISION;
        else
            cost += COST_PER_OPERAND * (formula->operand_count > 2 ? 3U : 2U);
    }
    return cost + COST_PER_OPERAND * (uint32_t)__builtin_popcount(bounded);
}

struct expense {
    struct studied_block *studied;
    double cost, cost_per_formula;
};

static int compare_expenses(const void *left, const void *right)
{
    return ORDER(((const struct expense *)left)->cost_per_formula,
                 ((const struct expense *)right)->cost_per_formula);
}

uint32_t prune_costly(struct study *study, double budget)
{
    ARRAY(struct expense) expenses = {0};
    double cutoff = -1; /* the price of the first block that does not fit */
    uint32_t removed = 0;

    array_each(studied, &study->blocks) {
        double cost = (double)(*studied)->hits * cost_of_checks(*studied);

        if ((*studied)->formulas.count)
            array_push(&expenses, {*studied, cost, cost / (*studied)->formulas.count});
    }
    array_sort(&expenses, compare_expenses);
    array_each(expense, &expenses)
        if ((budget -= expense->cost) < 0 && cutoff < 0)
            cutoff = expense->cost_per_formula;
    /* Blocks of one price stay or go together, so that their order cannot matter. */
    array_each(expense, &expenses)
        if (cutoff >= 0 && expense->cost_per_formula >= cutoff)
            removed += cut(&expense->studied->formulas, 0);
    array_free(&expenses);
    return removed;
}
