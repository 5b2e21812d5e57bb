#include "common/formats/formula_text.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const value_type_names[VALUE_TYPES] = {"signed", "unsigned", "pointer", "float",
                                                   "double"};

/* By set of signs. */
static const char *const orderings[SIGN_ANY] = {"", "<", "==", "<=", ">", "!=", ">="};

/* The bits of a float that is not negative are its rank. */
static double real_of(uint8_t type, uint64_t rank)
{
    uint64_t bits = value_magnitude(type, rank);
    uint32_t narrow_bits = (uint32_t)bits;
    double real;
    float narrow;

    memcpy(&real, &bits, sizeof real);
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    real = type == VALUE_FLOAT ? narrow : real;
    return bits == rank ? real : -real;
}

static uint64_t parse_rank(uint8_t type, const char *text, char **end)
{
    double real = type == VALUE_FLOAT ? strtof(text, end) : strtod(text, end);
    double magnitude = signbit(real) ? -real : real;
    float narrow = type == VALUE_FLOAT ? (float)magnitude : 0;
    uint64_t bits;
    uint32_t narrow_bits;

    memcpy(&bits, &magnitude, sizeof bits);
    memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
    bits = type == VALUE_FLOAT ? narrow_bits : bits;
    return signbit(real) ? -bits : bits;
}

bool value_has_text(uint8_t type, uint64_t word)
{
    return (type != VALUE_FLOAT && type != VALUE_DOUBLE) || !isnan(real_of(type, word));
}

/* With the fewest digits that read back as the same value. */
static void write_real(uint8_t type, uint64_t rank, struct buffer *out)
{
    char text[32], *end;

    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real_of(type, rank));
        if (parse_rank(type, text, &end) == rank)
            break;
    }
    buffer_append_text(out, text);
}

static void write_constant(uint8_t type, uint64_t word, struct buffer *out)
{
    if (type == VALUE_POINTER)
        buffer_append_text(out, "NULL");
    else if (type == VALUE_UNSIGNED)
        buffer_printf(out, "%" PRIu64, word);
    else if (type == VALUE_SIGNED)
        buffer_printf(out, "%" PRId64, (int64_t)word);
    else
        write_real(type, word, out);
}

static void write_product(uint64_t factor, const char *name, struct buffer *out)
{
    if (factor != 1)
        buffer_printf(out, "%" PRId64 " * ", (int64_t)factor);
    buffer_append_text(out, name);
}

/* `name` is NULL for the constant term. */
static void write_further_term(uint64_t factor, const char *name, struct buffer *out)
{
    uint64_t magnitude = value_magnitude(VALUE_SIGNED, factor);

    if (!factor)
        return;
    buffer_append_text(out, magnitude == factor ? " + " : " - ");
    if (name)
        write_product(magnitude, name, out);
    else
        write_constant(VALUE_SIGNED, magnitude, out);
}

static void write_linear(const struct formula *formula, const struct scope *scope,
                         struct buffer *out)
{
    write_product(formula->constants[0], scope->names[formula->operands[0]], out);
    buffer_append_text(out, " == ");
    write_product(formula->constants[1], scope->names[formula->operands[1]], out);
    write_further_term(formula->constants[2], scope->names[formula->operands[2]], out);
    write_further_term(formula->constants[3], NULL, out);
}

static void write_members(const struct formula *formula, struct buffer *out)
{
    for (int i = 0; i < 2 + (formula->constants[2] != formula->constants[1]); i++) {
        buffer_append_text(out, i ? " or " : "");
        write_constant(formula->types[0], formula->constants[i], out);
    }
}

void formula_write(const struct formula *formula, const struct scope *scope, struct buffer *out)
{
    const char *x = scope->names[formula->operands[0]], *y = scope->names[formula->operands[1]];

    switch (formula->kind) {
    case FORMULA_BOUND:
        buffer_printf(out, "%s %s ", x, orderings[formula->signs]);
        write_constant(formula->types[0], formula->constants[0], out);
        break;
    case FORMULA_ONE_OF:
        buffer_printf(out, "%s is ", x);
        write_members(formula, out);
        break;
    case FORMULA_ORDER:
        buffer_printf(out, "%s %s %s", x, orderings[formula->signs], y);
        break;
    case FORMULA_LINEAR:
        write_linear(formula, scope, out);
        break;
    case FORMULA_MULTIPLE:
        buffer_printf(out, "%s %% %" PRIu64 " == 0", x, formula->constants[0]);
        break;
    case FORMULA_DIVISIBLE:
        buffer_printf(out, "%s %% %s == 0", x, y);
        break;
    default:
        buffer_printf(out, "%s == %s * %s", x, y, y);
    }
}

/* Each take_...() moves past what it reads, and returns false if something else comes next. */
struct parser {
    char *const *words;
    const struct scope *scope;
    struct formula *formula;
};

static bool take(struct parser *parser, const char *word)
{
    bool found = *parser->words && strcmp(*parser->words, word) == 0;

    parser->words += found;
    return found;
}

static bool take_operand(struct parser *parser)
{
    struct formula *formula = parser->formula;

    for (uint8_t i = 0; i < parser->scope->count; i++) {
        if (!take(parser, parser->scope->names[i]))
            continue;
        formula->operands[formula->operand_count] = i;
        formula->types[formula->operand_count++] = parser->scope->types[i];
        return true;
    }
    return false;
}

static bool take_constant(struct parser *parser, uint8_t type, uint64_t *word)
{
    const char *text = *parser->words;
    char *end;

    if (!text || type == VALUE_POINTER)
        return take(parser, "NULL");
    errno = 0;

    uint64_t value = type == VALUE_UNSIGNED ? strtoull(text, &end, 10)
                     : type == VALUE_SIGNED ? (uint64_t)strtoll(text, &end, 10)
                                            : parse_rank(type, text, &end);

    if (*end || (value_is_integer(type) && errno) || !value_has_text(type, value) ||
        (type == VALUE_UNSIGNED && !isdigit((uint8_t)*text)))
        return false;
    *word = value;
    parser->words++;
    return true;
}

static bool take_product(struct parser *parser, uint64_t *factor)
{
    *factor = 1;
    return take_operand(parser) || (take_constant(parser, VALUE_SIGNED, factor) && *factor &&
                                    take(parser, "*") && take_operand(parser));
}

/* What may follow "a * x == b * y". */
static bool take_further_terms(struct parser *parser)
{
    uint64_t *constants = parser->formula->constants;

    for (bool negative; (negative = take(parser, "-")) || take(parser, "+");) {
        bool is_last = *parser->words && !parser->words[1];
        uint64_t *term = &constants[3];

        if (!is_last || !take_constant(parser, VALUE_SIGNED, term)) {
            term = &constants[2];
            if (parser->formula->operand_count == FORMULA_OPERANDS || !take_product(parser, term))
                return false;
        }
        *term = negative ? -*term : *term;
    }
    return true;
}

static bool take_members(struct parser *parser)
{
    struct formula *formula = parser->formula;

    formula->kind = FORMULA_ONE_OF;
    if (!take_constant(parser, formula->types[0], &formula->constants[0]) || !take(parser, "or") ||
        !take_constant(parser, formula->types[0], &formula->constants[1]))
        return false;
    formula->constants[2] = formula->constants[1];
    return !take(parser, "or") || take_constant(parser, formula->types[0], &formula->constants[2]);
}

static bool take_divisor(struct parser *parser)
{
    struct formula *formula = parser->formula;

    formula->kind = take_operand(parser) ? FORMULA_DIVISIBLE : FORMULA_MULTIPLE;
    return (formula->kind == FORMULA_DIVISIBLE ||
            (take_constant(parser, VALUE_UNSIGNED, &formula->constants[0]) &&
             formula->constants[0] > 1)) &&
           take(parser, "==") && take(parser, "0");
}

static bool take_comparison(struct parser *parser)
{
    struct formula *formula = parser->formula;

    for (formula->signs = 1; !take(parser, orderings[formula->signs]);)
        if (++formula->signs == SIGN_ANY)
            return false;
    if (!take_operand(parser))
        return take_constant(parser, formula->types[0], &formula->constants[0]);
    formula->kind = FORMULA_ORDER;
    if (formula->signs != SIGN_EQUAL || !take(parser, "*"))
        return true;
    formula->kind = FORMULA_SQUARE;
    formula->signs = 0;
    return take(parser, parser->scope->names[formula->operands[1]]);
}

static bool take_simple_formula(struct parser *parser)
{
    if (!take_operand(parser))
        return false;
    if (take(parser, "is"))
        return take_members(parser);
    return take(parser, "%") ? take_divisor(parser) : take_comparison(parser);
}

static bool take_linear_formula(struct parser *parser)
{
    uint64_t *constants = parser->formula->constants;

    parser->formula->kind = FORMULA_LINEAR;
    return take_product(parser, &constants[0]) && take(parser, "==") &&
           take_product(parser, &constants[1]) && take_further_terms(parser);
}

static bool types_fit(const struct formula *formula)
{
    bool integers = true;

    for (uint8_t i = 0; i < formula->operand_count; i++)
        integers &= value_is_integer(formula->types[i]);
    if (integers || formula->kind == FORMULA_BOUND)
        return true;
    return formula->types[0] != VALUE_POINTER &&
           (formula->kind == FORMULA_ONE_OF ||
            (formula->kind == FORMULA_ORDER && formula->types[0] == formula->types[1]));
}

bool formula_parse(char *const *words, const struct scope *scope, struct formula *formula)
{
    struct parser simple = {words, scope, formula}, linear = simple;

    *formula = (struct formula){0};
    if (take_simple_formula(&simple) && !*simple.words)
        return types_fit(formula);
    *formula = (struct formula){0};
    return take_linear_formula(&linear) && !*linear.words && types_fit(formula);
}
