/* The files that a run of an ordinary program has left in the scratch folder around its input. */
#ifndef GIMLET_FUZZER_COMPARE_WRITTEN_FILES_H
#define GIMLET_FUZZER_COMPARE_WRITTEN_FILES_H

#include <time.h>

#include "fuzzer/compare/transcript.h"

/* By the clock that stamps files. */
struct timespec written_files_now(void);
/* Adds those that have been written since `start`, in order of name. */
void written_files_add(struct transcript *transcript, const char *input_path,
                       struct timespec start);

#endif
