/* Where a process has code, according to /proc. */
#ifndef GIMLET_TRACER_PROCESS_MAPPINGS_H
#define GIMLET_TRACER_PROCESS_MAPPINGS_H

#include <sys/types.h>

#include "tracer/code/layout.h"

struct mapping {
    struct extent extent;
    uint64_t offset;
    char *path; /* starts with a slash if it is a file's */
};

typedef ARRAY(struct mapping) mapping_array;

/* Both append the executable mappings. */
void mappings_read(pid_t pid, mapping_array *mappings);
void mappings_parse(struct bytes text, mapping_array *mappings);
void mappings_free(mapping_array *mappings);

/* The last one that holds the address, or NULL. */
const struct mapping *mappings_find(const mapping_array *mappings, uint64_t address);
/* What the loader added to the addresses of the mapping's file. False if it is not of its code. */
bool mapping_base(const struct mapping *mapping, const struct layout *layout, uint64_t *base);

#endif
