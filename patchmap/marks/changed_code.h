/* Each line that a change adds, and each place where it only deletes, with its code in a program.
 */
#ifndef GIMLET_PATCHMAP_MARKS_CHANGED_CODE_H
#define GIMLET_PATCHMAP_MARKS_CHANGED_CODE_H

#include "patchmap/marks/sources.h"

struct changed_line {
    const struct source *source;
    uint32_t line;     /* of a deletion, the line after it */
    struct bytes text; /* without its indentation */
    bool is_deletion;
    bool has_code;      /* whether or not the program has it */
    struct range parts; /* of a deletion, its neighbours; of a declaration, what it alters */
};

/* A zeroed one is empty. The sources must outlive it. */
struct changed_code {
    ARRAY(struct changed_line) lines; /* by file, then by line */
    line_block_array parts;
};

void changed_code_find(struct changed_code *code, struct sources *sources);
void changed_code_free(struct changed_code *code);

#endif
