/*
 * A formula: the claim that a likely invariant makes about the values of one block.
 *
 * A value is a 64-bit word. Integers are extended by their own signedness, a pointer is 0 or 1, and
 * a float is its rank among floats, so that no formula needs a floating-point instruction. The
 * plugin's checks compute exactly what formula_holds() does. The runtime uses it too, so all of it
 * is inline.
 */
#ifndef GIMLET_COMMON_FORMATS_FORMULA_H
#define GIMLET_COMMON_FORMATS_FORMULA_H

#include <stdbool.h>
#include <stdint.h>

enum {
    BLOCK_VALUE_LIMIT = 16,
    /* The invariants of a block are the bits of one word. */
    BLOCK_FORMULA_LIMIT = 64,
    FORMULA_OPERANDS = 3,
};

enum value_type {
    VALUE_SIGNED,
    VALUE_UNSIGNED,
    VALUE_POINTER,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_TYPES,
};

/* How two numbers compare. A set of these is one of the six orderings. */
enum sign {
    SIGN_LESS = 1 << 0,
    SIGN_EQUAL = 1 << 1,
    SIGN_GREATER = 1 << 2,
    SIGN_ANY = 7,
};

/* x, y and z are the operands; a, b, c and d the constants. */
enum formula_kind {
    FORMULA_BOUND,     /* x compares with a as `signs` allows */
    FORMULA_ONE_OF,    /* x is a, b or c, which is b again in a set of two */
    FORMULA_ORDER,     /* x compares with y as `signs` allows */
    FORMULA_LINEAR,    /* a * x == b * y + c * z + d, modulo 2^64; c is 0 if there is no z */
    FORMULA_MULTIPLE,  /* x is a multiple of a, which is above 1 */
    FORMULA_DIVISIBLE, /* x is a multiple of y */
    FORMULA_SQUARE,    /* x == y * y, modulo 2^64 */
};

/* Unused fields are zero. */
struct formula {
    uint8_t kind, signs;
    uint8_t operand_count;
    uint8_t operands[FORMULA_OPERANDS]; /* positions among the block's values */
    uint8_t types[FORMULA_OPERANDS];
    uint64_t constants[4];
};

/* Holds every value, whatever its signedness. */
typedef __int128 int128;

static inline bool value_is_integer(uint8_t type)
{
    return type == VALUE_SIGNED || type == VALUE_UNSIGNED;
}

static inline int128 value_number(uint8_t type, uint64_t word)
{
    return type == VALUE_UNSIGNED ? (int128)word : (int128)(int64_t)word;
}

static inline uint64_t value_magnitude(uint8_t type, uint64_t word)
{
    return value_number(type, word) < 0 ? -word : word;
}

static inline uint8_t sign_between(int128 left, int128 right)
{
    return left < right ? SIGN_LESS : left == right ? SIGN_EQUAL : SIGN_GREATER;
}

/* Only zero is a multiple of zero. */
static inline bool is_multiple(uint64_t magnitude, uint64_t divisor)
{
    return (divisor ? magnitude % divisor : magnitude) == 0;
}

/* `words` are all the values of the block. */
static inline bool formula_holds(const struct formula *formula, const uint64_t *words)
{
    const uint64_t *constants = formula->constants;
    const uint8_t *types = formula->types;
    uint64_t x = words[formula->operands[0]], y = words[formula->operands[1]];

    switch (formula->kind) {
    case FORMULA_BOUND:
        return formula->signs &
               sign_between(value_number(types[0], x), value_number(types[0], constants[0]));
    case FORMULA_ONE_OF:
        return x == constants[0] || x == constants[1] || x == constants[2];
    case FORMULA_ORDER:
        return formula->signs & sign_between(value_number(types[0], x), value_number(types[1], y));
    case FORMULA_LINEAR:
        return constants[0] * x ==
               constants[1] * y + constants[2] * words[formula->operands[2]] + constants[3];
    case FORMULA_MULTIPLE:
        return is_multiple(value_magnitude(types[0], x), constants[0]);
    case FORMULA_DIVISIBLE:
        return is_multiple(value_magnitude(types[0], x), value_magnitude(types[1], y));
    default:
        return x == y * y;
    }
}

/* Whether two formulas say the same of their operands, whichever values those are. */
static inline bool formula_same_claim(const struct formula *left, const struct formula *right)
{
    return left->kind == right->kind && left->signs == right->signs &&
           left->operand_count == right->operand_count &&
           __builtin_memcmp(left->constants, right->constants, sizeof left->constants) == 0;
}

#endif
