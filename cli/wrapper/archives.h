/* The libraries that a link takes: for gimlet report, and for the runtimes that they need. */
#ifndef GIMLET_CLI_WRAPPER_ARCHIVES_H
#define GIMLET_CLI_WRAPPER_ARCHIVES_H

#include <stdbool.h>

#include "common/base/memory.h"

/* Writes assembly that lists in the manifest those named by path, or by -l in a folder of -L. */
void archives_write(int fd, const string_array *arguments);
/* Whether an object or a library that a link takes has a name that starts with `symbol`. */
bool inputs_mention(const string_array *arguments, const char *symbol);

#endif
