/* libFuzzer's -flag=value command line, as the options of a campaign. */
#ifndef GIMLET_CLI_GIMLET_LIBFUZZER_FLAGS_H
#define GIMLET_CLI_GIMLET_LIBFUZZER_FLAGS_H

#include "fuzzer/campaign.h"

/* The strings are argv's. */
struct libfuzzer_flags {
    struct campaign_options options;
    string_array files;   /* to replay, instead of fuzzing */
    string_array program; /* the harness, and its own arguments */
    const char *artifact_prefix, *exact_artifact_path;
    int64_t merge, jobs, workers, print_final_stats, error_exitcode, timeout_exitcode;
    int64_t minimize_crash, malloc_limit_mb;
    int64_t fork, ignore_crashes, ignore_timeouts, ignore_ooms;
};

/* `argv` starts at the harness. Returns 1 if it only printed the help. */
int libfuzzer_flags_parse(struct libfuzzer_flags *flags, char **argv, struct error *error);
void libfuzzer_flags_free(struct libfuzzer_flags *flags);

#endif
