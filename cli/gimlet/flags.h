/* Command lines. One table gives a command's flags, their parser and their help. */
#ifndef GIMLET_CLI_GIMLET_FLAGS_H
#define GIMLET_CLI_GIMLET_FLAGS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/memory.h"

/* Exactly one of the pointers to a variable is set, and says what the flag takes. */
struct flag {
    const char *name;  /* with its dashes; NULL ends a table */
    const char *value; /* its name in the help. For a choice or a set, the words, between '|' */
    const char *help;
    bool *is_set;
    const char **text;
    string_array *texts; /* may be repeated; the strings are argv's */
    uint64_t *number;
    uint64_t *duration;   /* in nanoseconds, from seconds or a number with s, m or h */
    unsigned *choice;     /* the word's position */
    unsigned *set;        /* a bit for each of a list of words, between commas */
    uint64_t least, most; /* of a number; a `most` of 0 is no limit */
};

struct syntax {
    const char *name;  /* such as "fuzz" */
    const char *usage; /* what follows the name */
    const char *summary;
    const struct flag *tables[4];
    uint32_t least_operands, most_operands;
    bool takes_program; /* after "--" */
    bool program_is_optional;
    const char *const *usual;  /* the flags that the help shows first; NULL, or ending in NULL */
    const char *const *hidden; /* likewise, those of shared tables that have no use here */
    const char *origin;        /* the file that mistakes are in, or NULL for the command line */
};

struct parsed {
    string_array operands; /* the strings are argv's; free only the array */
    char **program;        /* the rest of argv, or NULL */
};

/* `argv` starts after the command's name. Prints the help or the mistake and exits, if need be. */
struct parsed flags_parse(const struct syntax *syntax, char **argv);
/* Appends a command line that has been parsed and has no operands, less the flags of one table. */
void flags_copy_without(const struct syntax *syntax, const struct flag *table, char **argv,
                        string_array *copy);
/* NULL if there is none of that name, which has its dashes. */
const struct flag *flags_find(const struct syntax *syntax, const char *name);
/* Whether a command line that has been parsed has that flag, or for "--", a program. */
bool flags_include(const struct syntax *syntax, char **argv, const char *name);
/* Gives a value to a flag that takes one. Says what is wrong and exits, if need be. */
void flags_assign(const struct syntax *syntax, const struct flag *flag, char *value);
/* Says what is wrong with a command line, and exits. */
_Noreturn void flags_refuse(const struct syntax *syntax, const char *format, ...) PRINTF_LIKE(2);

#endif
