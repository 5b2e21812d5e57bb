/* One way in which a bug showed, in terms that mean the same in the builds of two revisions. */
#ifndef GIMLET_CI_SYMPTOM_H
#define GIMLET_CI_SYMPTOM_H

#include "fuzzer/triage/fault.h"

struct spot {
    char *function;
    char *file; /* relative to the root of its tree, if it lies there */
    uint32_t line;
};

/* It owns all that it points to. */
struct symptom {
    enum outcome outcome;
    char *kind, *culprit;
    uint64_t bug, former_bug;
    ARRAY(struct spot) stack; /* the program's own frames, innermost first */
    uint32_t site;            /* in the stack, or NONE */
    uint64_t code;            /* a hash of the text on the site's line, or 0 */
    uint64_t shape;           /* as sanitizer_text_shape() */
    char *cause; /* one line on the failed call or the unset memory behind it, or NULL */
    char *report;
    struct owned_case test;
    char *input_name; /* in the finding's folder */
    bool is_reproduced;
    bool is_recovered; /* the run went on after it */
    bool is_seed;      /* the user gave this input, and the base survives it */
    /* Of a symptom of the head. */
    bool was_tried;
    bool kills_base;   /* its test case crashes the base in another way */
    bool follows_mend; /* the change mends that crash, and has no part in the fault */
    bool was_hidden;   /* and the crash kept the base from it */
    bool was_sought;   /* by fuzzing the base */
    uint32_t proof;    /* the base's symptom that shows the bug to be old, or NONE */
    bool is_old;
};

typedef ARRAY(struct symptom) symptom_array;

/* `root` is that of the tree in which the program was built. */
struct symptom symptom_of(const struct fault *fault, const struct program *program,
                          const char *root, struct test_case test);
void symptom_free(struct symptom *symptom);
void symptoms_free(symptom_array *symptoms);

/* Whether it stops at any line of a loop or a recursion. */
bool symptom_wanders(const struct symptom *symptom);
/* A hash that is blind to spacing, and 0 for a blank line. */
uint64_t line_hash(struct bytes line);

/* NULL if the stack has none of the program's own code. */
static inline const struct spot *symptom_site(const struct symptom *symptom)
{
    return symptom->site == NONE ? NULL : &symptom->stack.items[symptom->site];
}

#endif
