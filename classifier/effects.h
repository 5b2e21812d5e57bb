/* What a stretch of statements does, leaving aside those that are nested in them. */
#ifndef GIMLET_CLASSIFIER_EFFECTS_H
#define GIMLET_CLASSIFIER_EFFECTS_H

#include "classifier/phrase.h"

enum way_out {
    WAY_NONE,
    WAY_RETURN,
    WAY_GOTO,
    WAY_BREAK,
    WAY_CONTINUE,
    WAY_THROW,
    WAY_FATAL, /* a call that does not return */
    WAY_MACRO, /* one that returns or jumps */
    WAY_KINDS,
};

struct effects {
    uint8_t way;
    struct value value; /* what it returns, or its label */
    uint32_t calls;     /* the classes of what it calls */
    uint32_t strings;   /* the classes of the words in its strings */
    uint32_t constants; /* the classes of the constants that it passes */
    bool has_string;
    uint32_t stores;        /* a bit for the kind of each value that it assigns */
    uint32_t status_stores; /* likewise, to a variable named like a status */
    uint32_t error_stores;  /* or like an error */
    uint32_t work;          /* statements that neither report, clean up nor set a constant */
    uint32_t nested;        /* branches, loops and switches */
};

/* Stops at the first statement that leaves. */
struct effects effects_of(const struct reading *reading, struct span statements);

/* Whether it says that something went wrong, other than by what it returns. */
bool effects_reports(const struct effects *effects);

#endif
