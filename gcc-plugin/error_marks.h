/* Sets BLOCK_ERROR on the blocks of the branches that handle errors. */
#ifndef GIMLET_PLUGIN_ERROR_MARKS_H
#define GIMLET_PLUGIN_ERROR_MARKS_H

#include "gcc-plugin/subject.h"

void mark_error_blocks(subject &subject);

#endif
