/* Names for values, close to how the source spells them: len, input->cur[1], (i+1). */
#ifndef GIMLET_PLUGIN_INVARIANTS_LABELS_H
#define GIMLET_PLUGIN_INVARIANTS_LABELS_H

#include "gcc-plugin/gcc.h"

/* Whether an SSA name or a declaration is a variable that the user wrote. */
bool is_source_variable(tree node);
/* The index that pointer arithmetic scaled and converted to get this offset. */
tree index_behind(tree offset);
/* One word that does not start like a number. What has no name is "?". */
std::string label_of(tree node);

#endif
