/* Hooks for what passes from the library into the harness. See common/formats/crossing.h. */
#ifndef GIMLET_PLUGIN_CROSSINGS_H
#define GIMLET_PLUGIN_CROSSINGS_H

#include "gcc-plugin/subject.h"

/*
 * Does nothing outside the file that defines LLVMFuzzerTestOneInput(). It may split edges, and so
 * comes after every step that uses the subject's blocks.
 */
void insert_crossings(const subject &subject);

#endif
