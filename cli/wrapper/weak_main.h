/*
 * Many harnesses have a weak main(), for builds without a fuzzer. Gimlet's lies in an archive, so
 * that a real main() wins, as in the tests of a configure script. But then a weak one wins too, and
 * no linker option tells the two apart. So the program is looked at, and linked again if need be.
 */
#ifndef GIMLET_CLI_WRAPPER_WEAK_MAIN_H
#define GIMLET_CLI_WRAPPER_WEAK_MAIN_H

#include "common/base/memory.h"

/* `line` is GCC's, and ends in NULL. Returns the wait status, or -1 with errno set. */
int link_past_weak_main(string_array *line, const char *output);

#endif
