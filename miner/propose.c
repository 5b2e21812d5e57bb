#include "miner/propose.h"

#include <string.h>

#include "common/formats/formula_text.h"

enum {
    AT_LEAST = SIGN_EQUAL | SIGN_GREATER,
    AT_MOST = SIGN_LESS | SIGN_EQUAL,
    UNEQUAL = SIGN_LESS | SIGN_GREATER,
    /* A few values easily miss zero or each other, or are all even, so that needs more support. */
    INPUTS_FOR_COINCIDENCE = 16,
    INPUTS_PER_MEMBER = 2,
};

struct proposer {
    const struct summary *summary;
    uint32_t inputs;
    formula_array *formulas;
};

static struct formula formula_on(const struct proposer *proposer, enum formula_kind kind,
                                 uint8_t count, const uint32_t *operands)
{
    struct formula formula = {.kind = (uint8_t)kind, .operand_count = count};

    for (uint8_t i = 0; i < count; i++) {
        formula.operands[i] = (uint8_t)operands[i];
        formula.types[i] = proposer->summary->types[operands[i]];
    }
    return formula;
}

static void propose_bound(const struct proposer *proposer, uint32_t x, uint8_t signs, int128 limit)
{
    struct formula formula = formula_on(proposer, FORMULA_BOUND, 1, &x);

    formula.signs = signs;
    formula.constants[0] = (uint64_t)limit;
    if (value_has_text(formula.types[0], formula.constants[0]))
        array_push(proposer->formulas, formula);
}

static void propose_set(const struct proposer *proposer, uint32_t x)
{
    const struct value_summary *value = &proposer->summary->values[x];
    struct formula formula = formula_on(proposer, FORMULA_ONE_OF, 1, &x);

    formula.constants[0] = value->least;
    formula.constants[1] = formula.constants[2] = value->most;
    for (uint32_t i = 0; i < value->distinct; i++)
        if (value->members[i] != value->least && value->members[i] != value->most)
            formula.constants[1] = value->members[i];
    if (value_has_text(formula.types[0], value->least) &&
        value_has_text(formula.types[0], value->most))
        array_push(proposer->formulas, formula);
}

/*
 * The next limit, away from zero, that a program might have: for integers a power of two or, above
 * zero, one less; for floats 1. Returns the magnitude itself if there is none.
 */
static int128 round_outwards(uint8_t type, int128 magnitude, bool is_negative)
{
    const int128 one = type == VALUE_FLOAT ? 0x3f800000 : 0x3ff0000000000000; /* as ranks */
    int128 power = 1;

    if (!value_is_integer(type))
        return magnitude && magnitude < one ? one : magnitude;
    while (power < magnitude)
        power *= 2;
    return !magnitude || power == magnitude ? magnitude : power - !is_negative;
}

static void propose_range(const struct proposer *proposer, uint32_t x)
{
    const struct value_summary *value = &proposer->summary->values[x];
    uint8_t type = proposer->summary->types[x];
    int128 least = value_number(type, value->least), most = value_number(type, value->most);
    int128 floor = least > 0 ? 0 : -round_outwards(type, -least, true);
    int128 ceiling = most < 0 ? 0 : round_outwards(type, most, false);
    bool spans_zero = least < 0 && most > 0;

    propose_bound(proposer, x, AT_LEAST, least);
    propose_bound(proposer, x, AT_MOST, most);
    if (floor != least)
        propose_bound(proposer, x, AT_LEAST, floor);
    if (ceiling != most)
        propose_bound(proposer, x, AT_MOST, ceiling);
    if (!value->was_zero && (!spans_zero || proposer->inputs >= INPUTS_FOR_COINCIDENCE))
        propose_bound(proposer, x, UNEQUAL, 0);
}

/* An integer with too many values for a set: what it keeps to in all of them is no accident. */
static bool is_varied(const struct proposer *proposer, uint32_t x)
{
    return value_is_integer(proposer->summary->types[x]) &&
           proposer->summary->values[x].distinct > SET_LIMIT;
}

static void propose_for_value(const struct proposer *proposer, uint32_t x)
{
    const struct value_summary *value = &proposer->summary->values[x];
    uint8_t type = proposer->summary->types[x];
    struct formula multiple = formula_on(proposer, FORMULA_MULTIPLE, 1, &x);

    if (type == VALUE_POINTER) {
        if (value->distinct == 1)
            propose_bound(proposer, x, value->was_zero ? SIGN_EQUAL : UNEQUAL, 0);
    } else if (value->distinct == 1) {
        propose_bound(proposer, x, SIGN_EQUAL, value->least);
    } else if (value->distinct <= SET_LIMIT &&
               proposer->inputs >= INPUTS_PER_MEMBER * (uint32_t)value->distinct) {
        propose_set(proposer, x);
    } else {
        propose_range(proposer, x);
    }
    multiple.constants[0] = value->factor;
    if (is_varied(proposer, x) && value->factor > 1 &&
        (value->factor > 2 || proposer->inputs >= INPUTS_FOR_COINCIDENCE))
        array_push(proposer->formulas, multiple);
}

static const struct pair_summary *pair_of(const struct proposer *proposer, uint32_t x, uint32_t y)
{
    return &proposer->summary->pairs[x * proposer->summary->count + y];
}

/* Values that range widely can miss each other for ever, with no reason. */
static bool had_chances_to_meet(const struct proposer *proposer, uint32_t x, uint32_t y)
{
    const struct value_summary *values = proposer->summary->values;
    uint64_t wider = MAX(values[x].most - values[x].least, values[y].most - values[y].least);

    return proposer->inputs >= MAX(wider, (uint64_t)INPUTS_FOR_COINCIDENCE);
}

static void propose_order(const struct proposer *proposer, uint32_t x, uint32_t y)
{
    const struct value_summary *values = proposer->summary->values;
    /* Lesser values go on the left. */
    bool swaps = !(pair_of(proposer, x, y)->signs & SIGN_LESS) &&
                 pair_of(proposer, x, y)->signs & SIGN_GREATER;
    const uint32_t operands[] = {swaps ? y : x, swaps ? x : y};
    struct formula formula = formula_on(proposer, FORMULA_ORDER, 2, operands);
    int constants = (values[x].distinct == 1) + (values[y].distinct == 1);
    bool comparable = value_is_integer(formula.types[0]) ? value_is_integer(formula.types[1])
                                                         : formula.types[0] == formula.types[1];

    formula.signs = pair_of(proposer, operands[0], operands[1])->signs;
    if (!comparable || !formula.signs || formula.signs == SIGN_ANY || constants == 2)
        return;
    /* Against 0 or 1, it would say no more than a bound of the other value. */
    for (uint32_t i = 0; i < 2; i++)
        if (values[operands[i]].distinct == 1 && values[operands[i]].least <= 1)
            return;
    if (formula.signs != UNEQUAL || (!constants && had_chances_to_meet(proposer, x, y)))
        array_push(proposer->formulas, formula);
}

static void propose_products(const struct proposer *proposer, uint32_t x, uint32_t y)
{
    const struct pair_summary *pair = pair_of(proposer, x, y);
    const uint32_t operands[] = {x, y};

    if (!pair->not_square || !pair->not_divisible)
        array_push(proposer->formulas,
                   formula_on(proposer, pair->not_square ? FORMULA_DIVISIBLE : FORMULA_SQUARE, 2,
                              operands));
}

static bool propose_linear(const struct proposer *proposer, uint8_t count, const uint32_t *operands)
{
    struct formula formula = formula_on(proposer, FORMULA_LINEAR, count, operands);
    static const uint64_t same_bits[] = {1, 1, 0, 0};

    if (!hull_find_relation(&proposer->summary->hull, &formula))
        return false;
    /* That is an equality, or one value read with the other signedness. */
    if (memcmp(formula.constants, same_bits, sizeof same_bits) != 0)
        array_push(proposer->formulas, formula);
    return true;
}

static void propose_for_pair(const struct proposer *proposer, uint32_t x, uint32_t y)
{
    propose_order(proposer, x, y);
    if (!is_varied(proposer, x) || !is_varied(proposer, y) ||
        propose_linear(proposer, 2, (const uint32_t[]){x, y}))
        return;
    propose_products(proposer, x, y);
    propose_products(proposer, y, x);
}

void propose_formulas(const struct summary *summary, uint32_t inputs, formula_array *formulas)
{
    const struct proposer proposer = {summary, inputs, formulas};

    if (!summary->hull.point_count)
        return;
    for (uint32_t x = 0; x < summary->count; x++)
        propose_for_value(&proposer, x);
    for (uint32_t y = 0; y < summary->count; y++)
        for (uint32_t x = 0; x < y; x++)
            propose_for_pair(&proposer, x, y);
    for (uint32_t z = 0; z < summary->count; z++)
        for (uint32_t y = 0; y < z && is_varied(&proposer, z); y++)
            for (uint32_t x = 0; x < y && is_varied(&proposer, y); x++)
                if (is_varied(&proposer, x))
                    propose_linear(&proposer, 3, (const uint32_t[]){x, y, z});
}
