/* Tells gimlet report which static libraries a harness was linked with. */
#ifndef GIMLET_CLI_WRAPPER_ARCHIVES_H
#define GIMLET_CLI_WRAPPER_ARCHIVES_H

#include "common/base/memory.h"

/* Writes assembly that lists in the manifest those named by path, or by -l in a folder of -L. */
void archives_write(int fd, const string_array *arguments);

#endif
