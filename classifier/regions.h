/* The classifications on a file's branches, as something to look positions up in. For the compiler.
 */
#ifndef GIMLET_CLASSIFIER_REGIONS_H
#define GIMLET_CLASSIFIER_REGIONS_H

#include "common/base/memory.h"
#include "common/csource/lexer.h"

struct classifier;

/* Where several apply, as through macros, the greatest wins. */
enum handling {
    HANDLING_ORDINARY,
    HANDLING_BARE_GUARD, /* the condition of an error branch that is only a break or a continue */
    HANDLING_ERROR,
    HANDLING_VOUCHED, /* the user says that it is ordinary */
};

struct region {
    struct position from, to; /* `to` is outside */
    uint32_t outer;           /* or NONE */
    enum handling handling;
};

/* Zeroed regions are empty. What lies in an error branch is one too, unless the user differs. */
struct regions {
    ARRAY(struct region) by_start;
};

int regions_read(struct regions *regions, const struct classifier *classifier, const char *path,
                 struct error *error);
enum handling regions_handling(const struct regions *regions, struct position position);

#endif
