#include "miner/affine_hull.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

/* A point could pass for dependent by chance. Validation then drops the false relation. */
#define PRIME ((UINT64_C(1) << 61) - 1)

enum {
    /* Any few points lie on some line or plane. Those that a program means are simple. */
    LARGEST_IN_PAIR = 1 << 16,
    LARGEST_IN_TRIPLE = 1 << 10,
};

void hull_init(struct affine_hull *hull, uint32_t width)
{
    *hull = (struct affine_hull){
        .width = width,
        .points = memory_zeroed((size_t)width * (width + 1), sizeof(uint64_t)),
        .rows = memory_zeroed((size_t)width * width, sizeof(uint64_t)),
    };
}

void hull_free(struct affine_hull *hull)
{
    free(hull->points);
    free(hull->rows);
}

/* For numbers below 2^124. */
static uint64_t reduce(unsigned __int128 wide)
{
    uint64_t folded = (uint64_t)(wide & PRIME) + (uint64_t)(wide >> 61);

    folded = (folded & PRIME) + (folded >> 61);
    return folded >= PRIME ? folded - PRIME : folded;
}

static uint64_t residue(int128 difference)
{
    return reduce((unsigned __int128)(difference + ((int128)PRIME << 8)));
}

static int128 step(const uint64_t *from, const uint64_t *to, uint32_t position, uint8_t type)
{
    return value_number(type, to[position]) - value_number(type, from[position]);
}

/* Returns the first column that the rows cannot cancel, or the width. */
static uint32_t eliminate(const struct affine_hull *hull, uint64_t *vector)
{
    for (uint32_t column = 0; column < hull->width; column++) {
        const uint64_t *row = hull->rows + column * hull->width;
        uint64_t opposite = PRIME - vector[column];

        if (!vector[column])
            continue;
        if (!row[column])
            return column;
        for (uint32_t i = column; i < hull->width; i++)
            vector[i] = reduce((unsigned __int128)vector[i] * row[column] +
                               (unsigned __int128)row[i] * opposite);
    }
    return hull->width;
}

void hull_add(struct affine_hull *hull, const uint8_t *types, const uint64_t *words)
{
    const size_t size = hull->width * sizeof *words;
    uint64_t vector[BLOCK_VALUE_LIMIT];

    if (hull->point_count > hull->width)
        return;
    if (hull->point_count) {
        for (uint32_t i = 0; i < hull->width; i++)
            vector[i] = residue(step(hull->points, words, i, types[i]));

        uint32_t column = eliminate(hull, vector);

        if (column == hull->width)
            return;
        memcpy(hull->rows + column * hull->width, vector, size);
    }
    memcpy(hull->points + hull->point_count++ * hull->width, words, size);
}

static int128 absolute(int128 value)
{
    return value < 0 ? -value : value;
}

static int128 common_divisor(int128 left, int128 right)
{
    while (right) {
        int128 rest = left % right;

        left = right;
        right = rest;
    }
    return absolute(left);
}

/* From the first point to another, in the formula's operands. Fails if products could overflow. */
static bool direction(const struct affine_hull *hull, const struct formula *formula, uint32_t point,
                      int128 vector[FORMULA_OPERANDS])
{
    bool fits = true;

    for (uint32_t i = 0; i < formula->operand_count; i++) {
        vector[i] = step(hull->points, hull->points + point * hull->width, formula->operands[i],
                         formula->types[i]);
        fits &= absolute(vector[i]) < (int128)1 << 62;
    }
    return fits;
}

/* A vector at right angles to the points. For a pair, the second direction is the unused axis. */
static bool find_normal(const struct affine_hull *hull, const struct formula *formula,
                        int128 normal[FORMULA_OPERANDS])
{
    for (uint32_t first = 1; first < hull->point_count; first++) {
        for (uint32_t second = 1; second <= first; second++) {
            int128 u[FORMULA_OPERANDS] = {0}, v[FORMULA_OPERANDS] = {0, 0, 1};

            if (!direction(hull, formula, first, u) ||
                (formula->operand_count == FORMULA_OPERANDS &&
                 !direction(hull, formula, second, v)))
                continue;
            for (int i = 0; i < FORMULA_OPERANDS; i++)
                normal[i] = u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3];
            if (normal[0] || normal[1] || normal[2])
                return true;
        }
    }
    return false;
}

static bool simplify(int128 normal[FORMULA_OPERANDS], uint32_t count)
{
    int128 divisor = common_divisor(common_divisor(normal[0], normal[1]), normal[2]);

    for (uint32_t i = 0; i < count; i++) {
        if (!normal[i])
            return false;
        normal[i] /= divisor;
        if (absolute(normal[i]) > (count == 2 ? LARGEST_IN_PAIR : LARGEST_IN_TRIPLE))
            return false;
    }
    return true;
}

/* The operand to put on the left, so that the rest reads as a plain sum if it can. */
static uint32_t choose_subject(const int128 normal[FORMULA_OPERANDS], uint32_t count)
{
    if (count == 2)
        return absolute(normal[1]) <= absolute(normal[0]);
    if ((normal[0] > 0) == (normal[1] > 0))
        return 2;
    return (normal[0] > 0) == (normal[2] > 0);
}

bool hull_find_relation(const struct affine_hull *hull, struct formula *formula)
{
    const struct formula given = *formula;
    int128 normal[FORMULA_OPERANDS] = {0};

    if (!find_normal(hull, formula, normal) || !simplify(normal, formula->operand_count))
        return false;

    uint32_t subject = choose_subject(normal, formula->operand_count);

    formula->kind = FORMULA_LINEAR;
    for (uint32_t i = 0; i < given.operand_count; i++) {
        uint32_t place = i == subject ? 0 : i + (i < subject);
        int128 term = normal[subject] > 0 ? normal[i] : -normal[i];

        formula->operands[place] = given.operands[i];
        formula->types[place] = given.types[i];
        formula->constants[place] = (uint64_t)(place ? -term : term);
        formula->constants[3] += (uint64_t)term * hull->points[given.operands[i]];
    }
    for (uint32_t point = 1; point < hull->point_count; point++)
        if (!formula_holds(formula, hull->points + point * hull->width))
            return false;
    return true;
}
