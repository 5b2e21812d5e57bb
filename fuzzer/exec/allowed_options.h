/*
 * The options that the fuzzer may give a program, as --option names them, and a test case's choice
 * among them. Options can remove files and run commands, so no other word is ever made up.
 */
#ifndef GIMLET_FUZZER_EXEC_ALLOWED_OPTIONS_H
#define GIMLET_FUZZER_EXEC_ALLOWED_OPTIONS_H

#include "fuzzer/exec/test_case.h"

enum {
    OPTION_NUMBER_LIMIT = 8,
    CHOICE_LIMIT = 32,
};

struct allowed_option {
    struct buffer words; /* each ends in a zero; "%d" is a number, and "%%" a percent sign */
    uint32_t number_count;
};

typedef ARRAY(struct allowed_option) allowed_option_array;

struct choice {
    uint32_t count;
    struct chosen_option {
        uint32_t option;
        int64_t numbers[OPTION_NUMBER_LIMIT];
    } items[CHOICE_LIMIT];
};

/* Splits each text at spaces, with quotes and backslashes as in a shell. Free it either way. */
int allowed_options_parse(allowed_option_array *allowed, const string_array *texts,
                          struct error *error);
void allowed_options_free(allowed_option_array *allowed);

/* Finds the allowed options among the arguments of `extras`, which may be NULL. Returns whether
   there was nothing else. */
bool choice_read(struct choice *choice, const allowed_option_array *allowed,
                 const struct extras *extras);
/* Replaces the arguments. Options for which there is no room are left out. */
void choice_write(const struct choice *choice, const allowed_option_array *allowed,
                  struct extras *extras);

/* Drops the arguments that none of `texts` allows. Returns whether all have stayed. */
bool extras_keep_allowed(struct extras *extras, const string_array *texts);

#endif
