/* Which invariants of a checking build an input violates. */
#ifndef GIMLET_FUZZER_TRIAGE_VIOLATIONS_H
#define GIMLET_FUZZER_TRIAGE_VIOLATIONS_H

#include "fuzzer/exec/executor.h"

/* An executor that records every violation. The caller frees it. */
struct executor *violations_create(struct target *target, struct error *error);
/*
 * Runs the input in a fresh process, and replaces `violated` with indexes into the program's
 * checks. Of a run that fails, blocks count that it did not finish.
 */
int violations_run(struct executor *executor, const struct target *target, struct test_case test,
                   struct run *run, index_array *violated, struct error *error);

/* Appends printable text such as "parse.c:88: len <= cap (412 inputs)", with no line end. */
void invariant_append_line(const struct invariants *set, const struct invariant *invariant,
                           struct buffer *out);

/*
 * Appends the part of a finding's report that lists the violations, rarest first. It is empty for
 * an ordinary build. `violators` has, by invariant, how many kept inputs violate it, or NONE for
 * too many to count. It may be empty.
 */
int violations_append_hints(struct target *target, const index_array *violators,
                            struct test_case test, struct buffer *report, struct error *error);

#endif
