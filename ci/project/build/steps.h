/* What a build compiled and linked, from the log that the wrappers kept. */
#ifndef GIMLET_CI_PROJECT_BUILD_STEPS_H
#define GIMLET_CI_PROJECT_BUILD_STEPS_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

/* Paths of files are from the root if they lie below it, and otherwise absolute. */

struct compilation {
    char *source;
    char *output; /* an object, or else what the same command linked */
    bool makes_object;
    /* Those that decide what the source means, each as one word and with absolute paths. */
    string_array flags;
};

struct linking {
    char *output;
    bool is_shared;
    string_array inputs;    /* sources, objects and libraries that it named by path */
    string_array libraries; /* as -lz */
};

/* Of several steps with one output, only the last is kept. A zeroed one is empty. */
struct steps {
    ARRAY(struct compilation) compilations;
    ARRAY(struct linking) linkings;
};

void steps_parse(struct steps *steps, struct bytes log, const char *root);
/* A missing log has no steps. */
void steps_read(struct steps *steps, const char *log, const char *root);
void steps_free(struct steps *steps);
/* Removes what a killed assembler or linker has left, which make would take for up to date. */
void steps_remove_unfinished(const struct steps *steps, const char *root);

/* NULL if the build left the source alone. */
const struct compilation *steps_find(const struct steps *steps, const char *source);
/* Whether a source, or an object of it, is among the inputs. */
bool linking_takes(const struct linking *linking, const struct steps *steps, const char *source);

/* Whether an object or a program, below `root` or absolute, has a global symbol of its own. */
bool binary_defines(const char *root, const char *path, const char *symbol);
/* Whether an object has a constructor, and no strong symbol by which a link would ask for it. */
bool object_only_registers(const char *root, const char *path);
/* Whether an object or a program was compiled from a source of that name, and without the plugin.
 */
bool binary_is_plain_build_of(const char *path, const char *source);

#endif
