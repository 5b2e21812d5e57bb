/*
 * Decides which faults are one bug: those of one kind in one function of the program's own.
 *
 * A small helper or a function that never returns says little, so its caller counts too. A caller
 * that is part of a recursion counts as the whole recursion, so depth makes no difference. Lines
 * count only for checks, such as an abort() or a UBSan report, since one overflow can fault on
 * many. A line counts by its text, so that a bug keeps its name when code above it changes, and all
 * instances of a template are one function.
 */
#ifndef GIMLET_FUZZER_TRIAGE_IDENTITY_H
#define GIMLET_FUZZER_TRIAGE_IDENTITY_H

#include "fuzzer/triage/fault.h"

struct identifier {
    const struct program *program;
    struct table leaders; /* a cache of recursion_leader() */
    struct table lines;   /* and one of what stands for each line */
};

/* Sets the fault's site, culprit, bugs and variant from its kind and stack. */
void identify(struct identifier *identifier, struct fault *fault);
void identifier_free(struct identifier *identifier);

/* As "list::add" for "list<int>::add". The caller frees it. */
char *name_without_templates(const char *name);

#endif
