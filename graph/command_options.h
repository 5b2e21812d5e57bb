/* The command-line options that a program reads, and the branches that hang on them. */
#ifndef GIMLET_GRAPH_COMMAND_OPTIONS_H
#define GIMLET_GRAPH_COMMAND_OPTIONS_H

#include "graph/blockers.h"

struct command_option {
    char *text;   /* as for --option, but with OPTION_VALUE for a value that is not a number */
    uint32_t arm; /* the block that runs when it is given, or NONE */
    ARRAY(uint64_t) variables; /* the hashes of the names of those that it sets */
};

typedef ARRAY(struct command_option) command_option_array;

/* Of several names for one option, only the first is listed. Long ones come first. */
void command_options_find(const struct program *program, command_option_array *options);
void command_options_free(command_option_array *options);

/* A guess: no run has had the option, and the blocker lies before its code or tests what it sets.
 */
bool command_option_may_open(const struct command_option *option, const struct terrain *terrain,
                             const struct blocker *blocker);

#endif
