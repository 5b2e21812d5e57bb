/* Which functions a call through a pointer could reach, given what has run so far. */
#ifndef GIMLET_GRAPH_POINTERS_H
#define GIMLET_GRAPH_POINTERS_H

#include "graph/program.h"

enum exposure {
    EXPOSURE_NONE,       /* no pointer to it is known to exist */
    EXPOSURE_REGISTERED, /* code that has run took its address */
    EXPOSURE_TABLE,      /* a variable, such as a table of handlers, starts out with its address */
};

struct pointers {
    uint8_t *exposures; /* by function */
    bool *sets_called;  /* by callee set: a call to it has been reached */
    bool *sets_tabled;  /* by callee set: a member has run that only a table can have led to */
};

/* `reached` has a flag per block. */
void pointers_find(struct pointers *pointers, const struct program *program, const bool *reached);
void pointers_free(struct pointers *pointers);

#endif
