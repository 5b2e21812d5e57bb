/* A scratch folder in which C text is compiled against the library, and run. */
#ifndef GIMLET_HARNESS_WORKSHOP_H
#define GIMLET_HARNESS_WORKSHOP_H

#include "fuzzer/exec/target.h"
#include "harness/harness.h"

struct workshop {
    const struct harness_options *options;
    uint64_t start, time_limit;
    char *folder, *compiler;
    char *program[2];     /* the argv of what workshop_link() made last */
    string_array headers; /* absolute */
    string_array compile_flags, link_flags;
    struct interned defined, undefined; /* the libraries' global symbols */
    bool has_thread_sanitizer;
    struct buffer said; /* by the last command */
};

/* It needs closing even if this fails. */
int workshop_open(struct workshop *workshop, const struct harness_options *options,
                  struct error *error);
void workshop_close(struct workshop *workshop);

/* Appends an #include line for each header. */
void workshop_append_includes(const struct workshop *workshop, struct buffer *out);

/*
 * Runs gimlet-cc on `source`, in the folder, with further `flags` that end in NULL. If the text
 * does not compile, the error starts with `failure` and quotes the compiler.
 */
int workshop_compile(struct workshop *workshop, const char *source, const char *const *flags,
                     const char *failure, struct error *error);
/* Builds a harness under the guard, and with ASan whether or not the library has it. */
int workshop_link(struct workshop *workshop, const char *source, struct error *error);
struct target_options workshop_program(struct workshop *workshop);
/* Reads a file that the compiler left in the folder. */
int workshop_read(const struct workshop *workshop, const char *name, struct buffer *content,
                  struct error *error);

/* Whether it was interrupted, or has used that many hundredths of its time. */
bool workshop_is_past(const struct workshop *workshop, unsigned percent);

#endif
