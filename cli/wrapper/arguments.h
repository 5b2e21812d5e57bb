/* What a compiler's command line asks for, and that line without the parts that GCC does not know.
 */
#ifndef GIMLET_CLI_WRAPPER_ARGUMENTS_H
#define GIMLET_CLI_WRAPPER_ARGUMENTS_H

#include <stdbool.h>

#include "common/base/memory.h"

struct request {
    string_array arguments;
    char *output; /* after -o, or NULL */
    bool has_input;
    bool stops_early;  /* it links nothing, or no program with a C library */
    bool sets_debug;   /* there is a -g of some kind */
    bool loads_plugin; /* Gimlet's, as through pkg-config */
    bool for_fuzzing;  /* -fsanitize=fuzzer or fuzzer-no-link */
    bool wants_main;   /* -fsanitize=fuzzer, or libFuzzer's library by name */
    bool sanitizes;    /* it names a sanitizer of GCC's */
    bool is_static;
};

/* Looks into @files too. */
void request_read(struct request *request, char **argv);
void request_free(struct request *request);

#endif
