/* Formulas as words between spaces, such as "len <= cap" and "size == 4 * count + 8". */
#ifndef GIMLET_COMMON_FORMATS_FORMULA_TEXT_H
#define GIMLET_COMMON_FORMATS_FORMULA_TEXT_H

#include "common/base/buffer.h"
#include "common/formats/formula.h"

/* The values of a block. */
struct scope {
    uint32_t count;
    const char *names[BLOCK_VALUE_LIMIT];
    uint8_t types[BLOCK_VALUE_LIMIT];
};

extern const char *const value_type_names[VALUE_TYPES];

void formula_write(const struct formula *formula, const struct scope *scope, struct buffer *out);
/* `words` ends in NULL. Returns false unless they are one whole formula. */
bool formula_parse(char *const *words, const struct scope *scope, struct formula *formula);

/* Whether a word can stand in a formula's text. Only a float's NaN cannot. */
bool value_has_text(uint8_t type, uint64_t word);

#endif
