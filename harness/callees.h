/*
 * Which functions each function may call. A pointer's type alone would say that whatever opens a
 * file to read it may also call the handler that opens one to write it. So a call through a field
 * leads only to functions that may have been stored in that field, where the map shows that. A
 * global variable counts as a field.
 */
#ifndef GIMLET_HARNESS_CALLEES_H
#define GIMLET_HARNESS_CALLEES_H

#include "graph/program.h"

struct callees {
    index_array by_name, by_pointer;
};

/* Returns one for each function of the map. */
struct callees *callees_find(const struct program *program);
void callees_free(struct callees *callees, const struct program *program);
/* For each function, whether calls by name lead to it from the harness or main(). The caller frees
 * it. */
bool *callees_from_entry(const struct program *program);

#endif
