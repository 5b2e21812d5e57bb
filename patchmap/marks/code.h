/* The blocks that stand for a token, or for a place between two. */
#ifndef GIMLET_PATCHMAP_MARKS_CODE_H
#define GIMLET_PATCHMAP_MARKS_CODE_H

#include "patchmap/marks/sources.h"

/* Indexes into `source->blocks`, for all the lines that some tokens span. */
struct range code_of_tokens(struct source *source, struct range tokens);
/* Whether a token is in an arm of an #if that has code, none of which was compiled. */
bool code_is_inactive(struct source *source, uint32_t token);

/*
 * Indexes into `source->blocks`: those of the token's line, or if the compiler gave that none,
 * those of the nearest line of its statement. There are none in an inactive arm of an #if.
 */
struct range code_at(struct source *source, uint32_t token);

/* As code_at(), for an arm of an #if and those that follow it. */
struct range code_of_arms(struct source *source, uint32_t arm);

/*
 * Appends indexes into `source->blocks` for the code that would run just before and just after a
 * statement put in front of `token`. There is none outside a function.
 */
void code_around(const struct sources *sources, struct source *source, uint32_t token,
                 index_array *found);
/* As code_around(), but only the code or the label that leads straight to the token. */
void code_before(const struct sources *sources, struct source *source, uint32_t token,
                 index_array *found);

#endif
