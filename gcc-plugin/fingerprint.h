/*
 * Fingerprints tell whether a block means the same in two versions of a program. They cover
 * operations, constants and the user's names, and not lines, types or the numbers of temporaries.
 */
#ifndef GIMLET_PLUGIN_FINGERPRINT_H
#define GIMLET_PLUGIN_FINGERPRINT_H

#include "gcc-plugin/gcc.h"

/* False for what only the compiler cares about: labels, hints, debug and lifetime markers. */
bool is_real_statement(const gimple *statement);
/* Whether it is a call that passes its own file and line, which change when code only moves. */
bool reports_own_place(const gimple *statement);
uint32_t fingerprint_block(basic_block block);

#endif
