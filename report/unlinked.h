/* The instrumented code of static libraries that the linker left out of a program. */
#ifndef GIMLET_REPORT_UNLINKED_H
#define GIMLET_REPORT_UNLINKED_H

#include "report/summary.h"

struct unlinked {
    char *name; /* as in "libpng.a(pngwrite.o)" */
    uint32_t counts[MEASURES];
};

typedef ARRAY(struct unlinked) unlinked_array;

/*
 * Lists the archives' members that have functions which the map lacks, largest first. What cannot
 * be read is passed over: an archive that is gone, or an object that holds only LTO's bytecode.
 */
void unlinked_find(const struct map *linked, const struct interned *archives,
                   unlinked_array *members);
void unlinked_free(unlinked_array *members);

#endif
