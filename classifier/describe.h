/*
 * A branch as a line of terms, which is all that the rules and the models see of it:
 *
 *     FACT=VALUE ... IF token ... THEN token ...
 *
 * A space stands before and after every term. docs/errors.md lists the facts.
 */
#ifndef GIMLET_CLASSIFIER_DESCRIBE_H
#define GIMLET_CLASSIFIER_DESCRIBE_H

#include "classifier/context.h"

/* Models hold this. Change it with anything that alters descriptions, and retrain. */
#define DESCRIPTION_SCHEMA "facts-1 condition-16 body-32"

enum {
    CONDITION_TOKENS = 16,
    BODY_TOKENS = 32,
};

/* Replaces the buffer's content. */
void describe_branch(const struct context *context, uint32_t branch, struct buffer *description);

/* Takes the next term off `rest`. Returns false at the end. */
bool description_next(struct bytes *rest, struct bytes *term);

#endif
