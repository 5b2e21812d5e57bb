/* How the tests run the project's programs: what of a command line is input, option and output. */
#ifndef GIMLET_CI_PROJECT_SEEDS_COMMAND_LINES_H
#define GIMLET_CI_PROJECT_SEEDS_COMMAND_LINES_H

#include "ci/project/seeds/recorded.h"

/* One run of a test's. Its input belongs to the observations. */
struct example {
    struct bytes input;
    string_array options; /* each with its value, quoted as for a shell */
};

/* All the runs of one program that have the same operands. */
struct command_line {
    char *program;          /* from the root */
    string_array arguments; /* "@@" is the input, which otherwise goes to standard input */
    char *suffix;           /* the commonest ending of the input's name, or NULL */
    ARRAY(struct example) examples;
    string_array input_names;
    string_array
        settings; /* NAME=PATH, from the root, for variables that lead it to its own data */
};

typedef ARRAY(struct command_line) command_line_array;

/*
 * Appends the commonest few for each program that was seen to read an input. It must lie below
 * `root`, or below `copy`, a copy of that tree.
 */
void command_lines_find(const struct observations *seen, const char *root, const char *copy,
                        command_line_array *lines);
void command_lines_free(command_line_array *lines);

/* Appends the options that its examples have, as --option takes them. */
void command_line_options(const struct command_line *line, string_array *options);
int command_line_write_seeds(const struct command_line *line, struct seed_writer *writer,
                             struct error *error);

#endif
