/* Rules as text, such as "len <= cap" and "size == 4 * count + 8". Words stand between spaces. */
#ifndef GIMLET_COMMON_RULE_TEXT_H
#define GIMLET_COMMON_RULE_TEXT_H

#include "common/buffer.h"
#include "common/rule.h"

/* The values of a block. */
struct scope {
    uint32_t count;
    const char *names[BLOCK_VALUE_LIMIT];
    uint8_t types[BLOCK_VALUE_LIMIT];
};

extern const char *const value_type_names[VALUE_TYPES];

void rule_write(const struct rule *rule, const struct scope *scope, struct buffer *out);
/* `words` ends in NULL. Returns false unless they are one whole rule. */
bool rule_parse(char *const *words, const struct scope *scope, struct rule *rule);

/* Whether a word can stand in a rule's text. Only a float's NaN cannot. */
bool value_has_text(uint8_t type, uint64_t word);

#endif
