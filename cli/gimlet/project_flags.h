/* The flags that say what gimlet ci builds, and what it compares with. */
#ifndef GIMLET_CLI_GIMLET_PROJECT_FLAGS_H
#define GIMLET_CLI_GIMLET_PROJECT_FLAGS_H

#include "ci/project/project.h"
#include "cli/gimlet/fuzz_flags.h"

struct project_flags {
    struct project_options options;
    struct flag table[16];
    bool skips_config;
    string_array kept; /* texts that the options point to */
};

void project_flags_init(struct project_flags *flags);
/*
 * Parses the command line and .gimlet.conf into all the tables of `syntax`, and finishes both sets
 * of options.
 */
void project_flags_parse(struct project_flags *flags, struct fuzz_flags *fuzz,
                         const struct syntax *syntax, char **argv);
void project_flags_free(struct project_flags *flags);

#endif
