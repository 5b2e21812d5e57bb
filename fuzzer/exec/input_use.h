/* Whether a program looks at its input at all. */
#ifndef GIMLET_FUZZER_EXEC_INPUT_USE_H
#define GIMLET_FUZZER_EXEC_INPUT_USE_H

#include "fuzzer/exec/executor.h"

/*
 * Runs a short input in a fresh process. Returns 0 if the program neither read nor opened it, and
 * else 1, or -1 on an error. A harness is always handed its input. Mapping standard input into
 * memory goes unseen.
 */
int executor_reads_input(struct executor *executor, const struct extras *extras, struct run *run,
                         struct error *error);

#endif
