/* From failed runs to findings: confirms what is new, and passes quickly over what is known. */
#ifndef GIMLET_FUZZER_FINDINGS_TRIAGE_H
#define GIMLET_FUZZER_FINDINGS_TRIAGE_H

#include "fuzzer/findings/finding.h"
#include "fuzzer/search/states.h"

struct triage_listener {
    /* Called once per bug, when its folder is there. `is_new` is false if it was there before. */
    int (*found)(void *context, const struct finding *finding, bool is_new, struct error *error);
    void *context;
    const struct states *states; /* for ranking violated invariants, or NULL */
};

/* Inputs are minimised with `executor`, for up to `minimize_time` each. */
struct triage *triage_create(struct target *target, struct executor *executor,
                             const struct store *store, struct triage_listener listener,
                             uint64_t minimize_time, struct error *error);
void triage_free(struct triage *triage);

/*
 * Takes the failed run that `executor` has just returned, and may go on to use that executor.
 * Returns 1 if the input does no harm in a fresh process and was only slow or unlucky.
 */
int triage_failure(struct triage *triage, const struct executor *executor, const struct run *run,
                   struct error *error);
/* Only looks at a failed run: whether it may be a new bug, and a hash of how and where it failed.
 */
bool triage_is_unknown(struct triage *triage, const struct executor *executor,
                       const struct run *run, uint64_t *variant);
/* Takes an input that may fail or leak. Returns 1 if it does. */
int triage_suspect(struct triage *triage, struct bytes input, struct error *error);

/* As triage_suspect(). If the input fails, later runs of that variant count as known. */
int triage_settle(struct triage *triage, struct bytes input, uint64_t variant, struct error *error);
/* Whether checking suspects has taken little enough time that there is room for another. */
bool triage_has_time(const struct triage *triage);
uint32_t triage_bug_count(const struct triage *triage);

#endif
