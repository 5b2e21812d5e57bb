/* libFuzzer's entry point for a program that has a harness and a main() of its own. */
#ifndef GIMLET_RUNTIME_STYLES_HARNESS_DRIVER_H
#define GIMLET_RUNTIME_STYLES_HARNESS_DRIVER_H

#include "runtime/entry.h"

typedef int harness_function(const uint8_t *data, size_t size);

/* Returns the program's exit status. */
EXPORTED int LLVMFuzzerRunDriver(int *argc, char ***argv, harness_function *harness);

#endif
