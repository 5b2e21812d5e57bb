/* Fills the subject's map with the function, its blocks, their lines, edges and references. */
#ifndef GIMLET_PLUGIN_DESCRIBE_H
#define GIMLET_PLUGIN_DESCRIBE_H

#include "gcc-plugin/subject.h"

void describe_function(subject &subject);

#endif
