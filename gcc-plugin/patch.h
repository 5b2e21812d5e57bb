/* -fplugin-arg-gimlet-patch: marks the blocks that a saved patch map names. */
#ifndef GIMLET_PLUGIN_PATCH_H
#define GIMLET_PLUGIN_PATCH_H

#include "gcc-plugin/subject.h"

/* Reports a file that it cannot read as an error of the compilation. */
void patch_load(const char *path);
bool patch_is_given();
/* Whether the map names a block of a function, which need not have been through the pass. */
bool patch_touches(tree function);

void mark_patched_blocks(subject &subject);

#endif
