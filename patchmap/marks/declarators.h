/* For the outline: the names that a statement defines. */
#ifndef GIMLET_PATCHMAP_MARKS_DECLARATORS_H
#define GIMLET_PATCHMAP_MARKS_DECLARATORS_H

#include "patchmap/marks/outline.h"

/* Whether a statement in a function declares variables. */
bool declarators_start(const struct outline *outline, struct range tokens);

/*
 * Appends the definitions in some tokens. `kind` is that of their scope: global, local or member.
 * Returns whether any of them is initialised at run time.
 */
bool declarators_read(struct outline *outline, struct range tokens, enum definition_kind kind,
                      uint32_t owner);

/* Appends a definition for the default arguments in a function's heading, if it has any. */
void declarators_read_function(struct outline *outline, struct statement *heading, uint32_t name);

/* Whether a word is an attribute or the like, whose parentheses hold no parameters. */
bool token_takes_operand(const struct c_token *token);

#endif
