/*
 * What the rest of a file says about a branch. "return 0" means nothing alone, and much beside
 * the function's type, its last return, and what other branches do before they return the same.
 */
#ifndef GIMLET_CLASSIFIER_CONTEXT_H
#define GIMLET_CLASSIFIER_CONTEXT_H

#include "classifier/effects.h"
#include "classifier/survey.h"

struct habits {
    const char *type;  /* a word for the kind of the return type */
    uint32_t returns;  /* a bit for the kind of each value that it returns */
    struct value last; /* that it returns */
    uint8_t initial;   /* the kind of the first value given to that, if it is a variable */
};

struct goto_label {
    uint32_t lexeme;
    bool is_fallen_into;
    struct effects effects;
};

/* Branches that leave in the same way. */
struct kin {
    uint32_t count, reporting;
};

struct context {
    const struct survey *survey;
    struct reading reading;
    struct habits *habits;       /* by routine */
    struct effects *all_effects; /* by branch */
    ARRAY(struct goto_label) labels;
    ARRAY(struct kin) kins;
    struct table label_indexes, kin_indexes;
};

/* The survey must outlive the context. */
void context_init(struct context *context, const struct survey *survey,
                  const struct lexicon *lexicon);
void context_free(struct context *context);

/* Where a branch jumps to, or NULL. */
const struct goto_label *context_target(const struct context *context, uint32_t branch);
/* The others that leave as a branch does: in its routine, or in all those of the same type. */
struct kin context_kin(const struct context *context, uint32_t branch, bool whole_file);
/* The value last assigned to a variable shortly before a branch; VALUE_NONE if there is none. */
struct value context_origin(const struct context *context, uint32_t branch, uint32_t name);
bool context_is_parameter(const struct context *context, uint32_t branch, uint32_t name);

#endif
