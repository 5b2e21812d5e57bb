/* Which invariants of a checking build an input violates. */
#ifndef GIMLET_FUZZER_FINDINGS_WITNESS_H
#define GIMLET_FUZZER_FINDINGS_WITNESS_H

#include "fuzzer/search/states.h"

/* An executor that records every violation. The caller frees it. */
struct executor *witness_create(struct target *target, struct error *error);
/*
 * Runs the input in a fresh process, and replaces `violated` with indexes into the program's
 * checks. Of a run that fails, blocks count that it did not finish.
 */
int witness_run(struct executor *witness, const struct target *target, struct bytes input,
                struct run *run, index_array *violated, struct error *error);

/* Appends printable text such as "parse.c:88: len <= cap (412 inputs)", with no line end. */
void invariant_append_line(const struct invariants *set, const struct invariant *invariant,
                           struct buffer *out);

/*
 * Appends the part of a finding's report that lists the violations, rarest first. It is empty for
 * an ordinary build. `states` may be NULL, and then only their support ranks them.
 */
int witness_append_hints(struct target *target, const struct states *states, struct bytes input,
                         struct buffer *report, struct error *error);

#endif
