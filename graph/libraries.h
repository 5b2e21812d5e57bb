/* The files that a program is loaded from, instrumented or not. */
#ifndef GIMLET_GRAPH_LIBRARIES_H
#define GIMLET_GRAPH_LIBRARIES_H

#include "graph/program.h"

/*
 * Adds the absolute paths of the modules, and of the libraries that they need from an RPATH or from
 * LD_LIBRARY_PATH. The system's own folders are left out. `folder` is where the program runs.
 */
void libraries_find(const struct program *program, const char *folder, struct interned *paths);

#endif
