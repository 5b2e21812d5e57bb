/*
 * What to fill fresh memory with, so that a run which depends on it goes another way. A fill is a
 * word that is repeated at every aligned address.
 */
#ifndef GIMLET_FUZZER_TRIAGE_FILLS_H
#define GIMLET_FUZZER_TRIAGE_FILLS_H

#include "fuzzer/triage/replay.h"

#define FILL_OF(byte) (UINT64_C(0x0101010101010101) * (byte))
/* Each is compared with zeros: a negative number, and a positive one that is also a letter. */
#define USUAL_FILLS FILL_OF(0xff), FILL_OF(0x41)

static inline struct fill fill_all(uint64_t word)
{
    return (struct fill){.is_on = true, .word = word, .last = UINT32_MAX};
}

typedef ARRAY(uint64_t) fill_array;

/* The replayer's executor in which each branch is an event. NULL on an error. */
struct executor *fills_tracer(struct replayer *replayer, struct error *error);

/*
 * A test such as `mode == 7` goes the same way with each of the usual fills. This runs the test
 * case with a rare byte, and replaces `fills` with what the comparisons that met that byte were
 * after.
 */
int fills_suggest(struct replayer *replayer, struct test_case test, fill_array *fills,
                  struct error *error);

#endif
