/* A program with all of its code known, for those who only want to look at it. */
#ifndef GIMLET_FUZZER_EXEC_SURVEY_H
#define GIMLET_FUZZER_EXEC_SURVEY_H

#include "fuzzer/exec/target.h"

/* As target_open(), but starts the program once, with no input, so that its libraries are read. */
struct target *survey_open(const struct target_options *options, struct error *error);

#endif
