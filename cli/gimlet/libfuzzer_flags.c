#include "cli/gimlet/libfuzzer_flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/gimlet/fuzz_flags.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "common/base/text.h"

enum {
    MOST_FORKS = 1024
};

struct row {
    const char *name;
    int64_t *number;
    const char **text;
};

/* Those that become options of the campaign, with libFuzzer's defaults. */
struct settings {
    int64_t max_total_time, runs, seed, max_len, timeout, rss_limit_mb, detect_leaks, help,
        rest_is_harness;
    const char *dict;
};

/* They tune libFuzzer's search or its output, and change nothing that a script relies on. */
static const char harmless[] =
    " close_fd_mask verbosity len_control use_value_profile use_cmp use_counters use_memmem "
    "entropic"
    " reduce_inputs shrink shuffle prefer_small reload mutate_depth cross_over report_slow_units"
    " print_pcs print_funcs print_corpus_stats print_coverage keep_seed handle_segv"
    " handle_bus handle_abrt handle_ill handle_fpe handle_int handle_term "
    "purge_allocator_interval ";

static int parse_flag(const struct row *rows, const char *argument, struct error *error)
{
    size_t length = strcspn(argument + 1, "=");
    const char *value = argument + 1 + length + (argument[1 + length] != '\0');
    char spaced[64], *end;

    for (; rows->name; rows++) {
        if (strlen(rows->name) != length || strncmp(rows->name, argument + 1, length) != 0)
            continue;
        if (rows->text) {
            *rows->text = value;
            return 0;
        }
        *rows->number = strtoll(value, &end, 10);
        return *value && !*end && *rows->number >= -1 && *rows->number <= UINT32_MAX
                   ? 0
                   : error_set(error, "-%s takes a number, as in -%s=1, not '%s'", rows->name,
                               rows->name, value);
    }
    snprintf(spaced, sizeof spaced, " %.*s ", (int)length, argument + 1);
    if (strstr(harmless, spaced))
        return 0;
    return error_set(
        error,
        "unknown or unsupported flag %s\nSee -help=1 for the flags of libFuzzer that Gimlet takes.",
        argument);
}

static int add_path(struct libfuzzer_flags *flags, char *path, struct error *error)
{
    if (!file_exists(path))
        return error_errno(error, "cannot read %s", path);
    if (!folder_exists(path))
        array_push(&flags->files, path);
    else if (!flags->options.corpus_folder)
        flags->options.corpus_folder = path;
    else
        array_push(&flags->options.seed_folders, path);
    return 0;
}

static int apply(struct libfuzzer_flags *flags, const struct settings *settings,
                 struct error *error)
{
    const int64_t day = 86400;
    struct campaign_options *options = &flags->options;

    array_push(&flags->program, NULL);
    options->target.argv = flags->program.items;
    options->target.timeout_ms =
        (uint64_t)(settings->timeout > 0 ? MIN(settings->timeout, day) : day) * 1000;
    options->target.memory_mb = (uint64_t)MAX(settings->rss_limit_mb, 0);
    options->target.ignore_leaks = !settings->detect_leaks;
    options->time_limit = (uint64_t)MAX(settings->max_total_time, 0) * SECOND;
    options->run_limit = settings->runs < 0 ? NO_RUN_LIMIT : (uint64_t)settings->runs;
    options->seed = settings->seed > 0 ? (uint64_t)settings->seed : options->seed;
    options->max_size = (uint64_t)MAX(settings->max_len, 0);
    options->stop_on_finding = flags->fork <= 0;
    options->jobs = (uint64_t)MAX(flags->fork, 1);
    options->skips_minimizing = true;
    if (settings->dict)
        array_push(&options->dictionaries, (char *)settings->dict);
    if (options->max_size > INPUT_LIMIT)
        return error_set(error, "-max_len is past the limit of %d bytes", INPUT_LIMIT);
    if (flags->files.count && options->corpus_folder)
        return error_set(error, "give files to replay or folders to fuzz, not both");
    if (flags->fork > MOST_FORKS)
        return error_set(error, "-fork is past the limit of %d", MOST_FORKS);
    if (flags->minimize_crash && flags->files.count != 1)
        return error_set(error, "-minimize_crash=1 takes one file");
    if (flags->merge && !options->seed_folders.count)
        return error_set(error,
                         "-merge=1 needs two folders or more: the corpus, then what to add to it");

    /* Better now than when there is a finding to lose. */
    char *prefix = string_format("%sx", flags->exact_artifact_path ? flags->exact_artifact_path
                                                                   : flags->artifact_prefix);
    char *folder = path_parent(prefix);
    int status = flags->files.count || flags->merge || access(folder, W_OK) == 0
                     ? 0
                     : error_errno(error, "cannot write artifacts to %s", folder);

    free(prefix);
    free(folder);
    return status;
}

static int show_help(const struct row *rows)
{
    puts("Usage: HARNESS FILE...                  replay the files\n"
         "       HARNESS [DIR]... [-FLAG=VALUE]...  fuzz, and add to the first folder\n\n"
         "These flags mean what they do to libFuzzer:");
    for (; rows->name; rows++)
        printf("  -%s\n", rows->name);
    return 1;
}

int libfuzzer_flags_parse(struct libfuzzer_flags *flags, char **argv, struct error *error)
{
    struct settings settings = {
        .runs = -1, .timeout = 1200, .rss_limit_mb = 2048, .detect_leaks = 1};
    const struct row rows[] = {
        {"max_total_time", &settings.max_total_time, NULL},
        {"runs", &settings.runs, NULL},
        {"seed", &settings.seed, NULL},
        {"max_len", &settings.max_len, NULL},
        {"dict", NULL, &settings.dict},
        {"timeout", &settings.timeout, NULL},
        {"rss_limit_mb", &settings.rss_limit_mb, NULL},
        {"malloc_limit_mb", &flags->malloc_limit_mb, NULL},
        {"detect_leaks", &settings.detect_leaks, NULL},
        {"artifact_prefix", NULL, &flags->artifact_prefix},
        {"exact_artifact_path", NULL, &flags->exact_artifact_path},
        {"print_final_stats", &flags->print_final_stats, NULL},
        {"jobs", &flags->jobs, NULL},
        {"workers", &flags->workers, NULL},
        {"fork", &flags->fork, NULL},
        {"ignore_crashes", &flags->ignore_crashes, NULL},
        {"ignore_timeouts", &flags->ignore_timeouts, NULL},
        {"ignore_ooms", &flags->ignore_ooms, NULL},
        {"merge", &flags->merge, NULL},
        {"minimize_crash", &flags->minimize_crash, NULL},
        {"error_exitcode", &flags->error_exitcode, NULL},
        {"timeout_exitcode", &flags->timeout_exitcode, NULL},
        {"ignore_remaining_args", &settings.rest_is_harness, NULL},
        {"help", &settings.help, NULL},
        {0},
    };
    struct fuzz_flags defaults;

    fuzz_flags_init(&defaults);
    fuzz_flags_finish(&defaults, NULL);
    *flags = (struct libfuzzer_flags){defaults.options,     .artifact_prefix = "./",
                                      .error_exitcode = 77, .timeout_exitcode = 70,
                                      .ignore_timeouts = 1, .ignore_ooms = 1};
    if (!*argv || strcmp(*argv, "--help") == 0)
        return *argv ? show_help(rows)
                     : error_set(error, "name a harness program, then libFuzzer's arguments");
    /* LLVMFuzzerInitialize() sees the whole command line, as it does under libFuzzer. */
    array_push(&flags->program, *argv);
    while (*++argv) {
        array_push(&flags->program, *argv);
        if (settings.rest_is_harness || text_starts_with(*argv, "--"))
            continue;
        if ((**argv == '-' ? parse_flag(rows, *argv, error) : add_path(flags, *argv, error)) < 0)
            return -1;
    }
    return settings.help ? show_help(rows) : apply(flags, &settings, error);
}

void libfuzzer_flags_free(struct libfuzzer_flags *flags)
{
    array_free(&flags->options.seed_folders);
    array_free(&flags->options.dictionaries);
    array_free(&flags->files);
    array_free(&flags->program);
}
