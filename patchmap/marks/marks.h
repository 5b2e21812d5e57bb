/* From a change to the blocks of a program. docs/patches.md says what marks which. */
#ifndef GIMLET_PATCHMAP_MARKS_MARKS_H
#define GIMLET_PATCHMAP_MARKS_MARKS_H

#include "graph/program.h"
#include "patchmap/marks/sources.h"

struct mark {
    uint32_t block;
    const char *file; /* relative to the change's root if it lies there */
    uint32_t line;    /* the one that it is marked for, as the build numbers it */
};

struct marks {
    ARRAY(struct mark) list; /* in the order of blocks */
    struct sources sources;  /* empty unless the change has files */
};

/*
 * A `change` of NULL stands for the marks that the plugin made. Fails if changed code is linked in
 * without instrumentation. The change and the program must outlive the marks, which need closing
 * either way.
 */
int marks_open(struct marks *marks, const struct change *change, const struct program *program,
               struct error *error);
void marks_close(struct marks *marks);

/* Appends just the blocks. */
int marks_find(const struct change *change, const struct program *program, index_array *blocks,
               struct error *error);

/* As the `file` of a mark. */
const char *marks_file_of(const struct marks *marks, const struct map *map,
                          const struct map_function *function);
void marks_save(const struct marks *marks, const struct program *program,
                struct saved_patch *saved);

#endif
