/*
 * What gimlet ci asks of the wrappers during a build, and the log that they keep for it.
 *
 * A record of the log is one run of a wrapper: the number of words in decimal, and then the words,
 * each of them ending in a zero byte. The first word is the current folder, and the rest are the
 * compiler's arguments.
 */
#ifndef GIMLET_COMMON_FORMATS_BUILD_LOG_H
#define GIMLET_COMMON_FORMATS_BUILD_LOG_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

/* What the wrappers add to a command that names no sanitizer. */
#define SANITIZE_VARIABLE "GIMLET_SANITIZE"
/* The root of the tree. Sources below it are named to GCC by relative paths. */
#define BUILD_ROOT_VARIABLE "GIMLET_BUILD_ROOT"
/*
 * Set where Gimlet has a copy of the tree to itself: a folder on PATH in which gcc, cc and the like
 * are the wrappers. Warnings are then no errors.
 */
#define BUILD_ALIASES_VARIABLE "GIMLET_BUILD_ALIASES"
#define BUILD_LOG_VARIABLE "GIMLET_BUILD_LOG"

/* `arguments` ends in NULL. */
void build_log_write(const char *folder, char *const *arguments, struct buffer *record);
/* Takes a record off `rest`, and appends its words. Returns false if no whole one is left. */
bool build_log_next(struct bytes *rest, string_array *words);

#endif
