/* Running one input in a fresh process, to see whether and how it fails. */
#ifndef GIMLET_FUZZER_FINDINGS_REPLAY_H
#define GIMLET_FUZZER_FINDINGS_REPLAY_H

#include "fuzzer/findings/fault.h"

/* A run is a hang only if it also outlasts this many times the timeout. */
enum {
    HANG_FACTOR = 2
};

struct replayer {
    struct target *target;
    struct executor *executor;
    struct examiner *examiner;
    struct run run;     /* the latest */
    struct fault fault; /* of the latest run that failed */
};

int replayer_open(struct replayer *replayer, struct target *target, struct error *error);
void replayer_close(struct replayer *replayer);

/* Returns 1 if the input fails or leaks, 0 if not, and -1 on an error. */
int replay(struct replayer *replayer, struct bytes input, struct error *error);

#endif
