/*
 * Marks the blocks that use a macro, a constant, a variable or a type. The compiler has folded most
 * of these away before the plugin runs, so they are found by name, in the text.
 */
#ifndef GIMLET_PATCHMAP_MARKS_USES_H
#define GIMLET_PATCHMAP_MARKS_USES_H

#include "patchmap/marks/marking.h"

struct uses *uses_create(struct marking *marking);
void uses_free(struct uses *uses);
/* Each name is followed only once, until this is called. */
void uses_forget(struct uses *uses);

/* Each also follows whatever is defined in terms of the thing. */

/* `outline` is that of any version of the source. */
void uses_of_definition(struct uses *uses, struct source *source, const struct outline *outline,
                        const struct definition *definition);
/* For a function that may run in the compiler. `name` is a token of the source. */
void uses_of_constexpr(struct uses *uses, struct source *source, uint32_t name);
/* For a file that is included in the middle of a function or an initialiser. */
void uses_of_file(struct uses *uses, const struct source *source);
/* For a macro of the compiler's own. */
void uses_of_builtin(struct uses *uses, const char *name);

#endif
