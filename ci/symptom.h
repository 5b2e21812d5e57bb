/* One way in which a bug showed, in terms that mean the same in the builds of two revisions. */
#ifndef GIMLET_CI_SYMPTOM_H
#define GIMLET_CI_SYMPTOM_H

#include "fuzzer/triage/fault.h"
#include "patchmap/diff/change.h"

struct spot {
    char *function;
    char *file; /* relative to the root of its tree, if it lies there */
    uint32_t line;
};

/* It owns all that it points to. */
struct symptom {
    enum outcome outcome;
    char *kind, *culprit;
    uint64_t bug;
    ARRAY(struct spot) stack; /* the program's own frames, innermost first */
    uint32_t site;            /* in the stack, or NONE */
    uint64_t code;            /* a hash of the tokens on the site's line, or 0 */
    char *report;
    struct owned_case test;
    char *input_name; /* in the finding's folder */
    bool is_on_base;
};

typedef ARRAY(struct symptom) symptom_array;

/* `root` is that of the tree in which the program was built. */
struct symptom symptom_of(const struct fault *fault, const struct program *program,
                          const char *root, struct test_case test);
void symptom_free(struct symptom *symptom);
void symptoms_free(symptom_array *symptoms);

/* Whether a symptom after a change and one before it are of the same bug. */
bool symptom_persists(const struct symptom *after, const struct symptom *before,
                      const struct change *change);

/* NULL if the stack has none of the program's own code. */
static inline const struct spot *symptom_site(const struct symptom *symptom)
{
    return symptom->site == NONE ? NULL : &symptom->stack.items[symptom->site];
}

#endif
