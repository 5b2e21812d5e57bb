/*
 * The files of a change and of a program, matched up, with the blocks on each line.
 *
 * A changed file's lines are those that the change left it with, even if the program was built
 * from a later version. Files are read only when they are asked for.
 */
#ifndef GIMLET_PATCHMAP_MARKS_SOURCES_H
#define GIMLET_PATCHMAP_MARKS_SOURCES_H

#include "graph/program.h"
#include "patchmap/diff/change.h"
#include "patchmap/marks/outline.h"

struct line_block {
    uint32_t line, block;
    uint32_t in_map; /* among the map's lines */
    bool in_macro;
};

typedef ARRAY(struct line_block) line_block_array;

struct source {
    uint32_t index;
    const char *path;                   /* absolute, unless the compiler was told to remap it */
    const char *name;                   /* relative to the root if it lies there */
    const struct changed_file *changed; /* or NULL */
    bool in_program, has_functions;
    bool is_stale;           /* the program was built from it as it was before the change */
    hunk_array drift;        /* from the change's text to the one that was built */
    line_block_array blocks; /* by line, then by block */
    /* For the functions below. */
    bool is_read, is_outlined;
    struct buffer text;
    struct outline outline;
};

struct sources {
    const struct change *change;
    const struct program *program;
    const struct map *map; /* the program's */
    bool *is_marked;       /* for each block, once the marks have been made */
    struct interned paths;
    ARRAY(struct source *) all; /* as `paths`; those of the change's files come first */
    struct table by_map_file;
    string_array copies; /* folders other than the root in which the program was built */
};

void sources_open(struct sources *sources, const struct change *change,
                  const struct program *program);
void sources_close(struct sources *sources);

/* Adds the file if it is new. A file in a copy of the tree counts as the original. */
struct source *sources_at(struct sources *sources, const char *path);
struct source *sources_of_function(const struct sources *sources,
                                   const struct map_function *function);

/* Empty if it cannot be read. */
struct bytes source_text(struct source *source);
const struct outline *source_outline(struct source *source);
/* Indexes into `source->blocks`. */
struct range source_blocks_on(const struct source *source, struct range lines);
/* A function's lines, in the numbering of its source. */
struct range source_function_lines(const struct source *source,
                                   const struct map_function *function);

#endif
