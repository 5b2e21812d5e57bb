/* The flags that every command which runs or fuzzes a program shares. */
#ifndef GIMLET_CLI_GIMLET_FUZZ_FLAGS_H
#define GIMLET_CLI_GIMLET_FUZZ_FLAGS_H

#include "cli/gimlet/flags.h"
#include "fuzzer/campaign.h"

/* The tables point into the structures, which therefore must not move. */

struct target_flags {
    struct target_options options;
    unsigned trace;
    struct flag table[8];
};

void target_flags_init(struct target_flags *flags);
/* Call after parsing. */
struct target_options target_flags_finish(const struct target_flags *flags, char **program);

struct fuzz_flags {
    struct target_flags target;
    struct campaign_options options;
    const char *patch, *repository;
    unsigned errors, aim_method;
    unsigned checks; /* 0 if --check was not given, since "none" has a bit of its own */
    struct flag table[32];
};

void fuzz_flags_init(struct fuzz_flags *flags);
/* Call after parsing. Completes the options, but for the change and the listener. */
void fuzz_flags_finish(struct fuzz_flags *flags, char **program);
/* For a command that has no base: a check that cannot be made must not seem to have passed. */
void fuzz_flags_refuse_comparing(const struct fuzz_flags *flags, const struct syntax *syntax);
void fuzz_flags_free(struct fuzz_flags *flags);

#endif
