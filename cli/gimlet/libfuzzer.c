/* libFuzzer's command line, artifacts and exit codes, for a harness that hands itself over. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "cli/gimlet/commands.h"
#include "cli/gimlet/drive.h"
#include "cli/gimlet/fuzz_flags.h"
#include "cli/gimlet/inputs.h"
#include "cli/gimlet/libfuzzer_flags.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "common/base/hash.h"

struct session {
    struct libfuzzer_flags flags;
    enum outcome outcome; /* of the first finding */
};

static int exit_code(const struct session *session)
{
    const int out_of_memory = 71;

    switch (session->outcome) {
    case OUTCOME_DONE:
        return EXIT_CLEAN;
    case OUTCOME_TIMEOUT:
        return (int)session->flags.timeout_exitcode;
    case OUTCOME_MEMORY:
        return out_of_memory;
    default:
        return (int)session->flags.error_exitcode;
    }
}

/* Only with -fork does libFuzzer go on after a finding. */
static bool is_ignored(const struct libfuzzer_flags *flags, enum outcome outcome)
{
    return flags->fork > 0 && (outcome == OUTCOME_TIMEOUT  ? flags->ignore_timeouts
                               : outcome == OUTCOME_MEMORY ? flags->ignore_ooms
                                                           : flags->ignore_crashes);
}

static bool has_enough(void *context)
{
    const struct session *session = context;

    return session->outcome != OUTCOME_DONE;
}

static int write_artifact(void *context, const struct finding *finding, bool is_new,
                          struct error *error)
{
    static const char *const names[OUTCOME_KINDS] = {
        [OUTCOME_CRASH] = "crash",     [OUTCOME_EXIT] = "crash", [OUTCOME_LEAK] = "leak",
        [OUTCOME_TIMEOUT] = "timeout", [OUTCOME_MEMORY] = "oom",
    };
    struct session *session = context;
    const struct libfuzzer_flags *flags = &session->flags;
    enum outcome outcome = fault_outcome(finding->fault);
    struct buffer report = {0};
    char hash[HASH_NAME_SIZE];

    (void)is_new;
    hash_name(finding->test.input.data, finding->test.input.size, hash);
    if (session->outcome == OUTCOME_DONE && !is_ignored(flags, outcome))
        session->outcome = outcome;
    fault_report(finding->fault, NULL, &report);
    say("found a bug%s:", finding->reproduced ? "" : " that a fresh process does not show");
    fputs(buffer_text(&report), stderr);
    buffer_free(&report);

    char *path = flags->exact_artifact_path
                     ? string_copy(flags->exact_artifact_path)
                     : string_format("%s%s-%s", flags->artifact_prefix, names[outcome], hash);
    int status = file_replace(path, NULL, finding->test.input, error);

    if (status == 0)
        say("Test unit written to %s", path);
    free(path);
    return status;
}

static void print_final_stats(const struct stats *stats)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_CHILDREN, &usage);
    fprintf(stderr,
            "stat::number_of_executed_units: %" PRIu64 "\nstat::average_exec_per_sec:     %.0f\n"
            "stat::new_units_added:          %u\nstat::peak_rss_mb:              %ld\n",
            stats->execs, (double)stats->execs / MAX(stats->seconds, 1e-3), stats->corpus_size,
            usage.ru_maxrss >> 10);
}

/* The corpus is the user's first folder, so the rest of the campaign is scratch. */
static int fuzz(struct session *session, struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = path_join(temporary && *temporary ? temporary : "/tmp", "gimlet-XXXXXX");
    struct campaign_options options = session->flags.options;
    struct stats stats;
    int status = mkdtemp(folder) ? 0 : error_errno(error, "cannot create %s", folder);

    options.folder = folder;
    options.listener = (struct campaign_listener){
        .found = write_artifact, .context = session, .has_enough = has_enough};
    if (status == 0) {
        status = drive_campaign(options, &stats, error);
        folder_remove(folder);
    }
    free(folder);
    if (status < 0)
        return -1;
    say("Done %" PRIu64 " runs in %.0f second(s)", stats.execs, stats.seconds);
    if (session->flags.print_final_stats)
        print_final_stats(&stats);
    return 0;
}

static int minimize_crash(const struct libfuzzer_flags *flags, struct error *error)
{
    const char *from = flags->files.items[0];
    char *to = flags->exact_artifact_path
                   ? string_copy(flags->exact_artifact_path)
                   : string_format("%sminimized-from-%s", flags->artifact_prefix, path_base(from));
    uint64_t time = flags->options.time_limit ? flags->options.time_limit : 60 * SECOND;
    int status = minimize_path(&flags->options.target, from, to, time, error);

    free(to);
    return status;
}

/* As under libFuzzer, only a sanitizer's allocator can keep this limit. */
static void limit_allocations(int64_t megabytes)
{
    const char *others = getenv("ASAN_OPTIONS");
    char *options =
        string_format("%s:max_allocation_size_mb=%" PRId64 ":allocator_may_return_null=0",
                      others ? others : "", megabytes);

    setenv("ASAN_OPTIONS", options, true);
    free(options);
}

static int run_alone(struct session *session)
{
    struct libfuzzer_flags *flags = &session->flags;
    struct error error;
    uint32_t failed;
    int status;

    if (flags->malloc_limit_mb > 0)
        limit_allocations(flags->malloc_limit_mb);
    if (flags->minimize_crash)
        status = minimize_crash(flags, &error);
    else if (flags->files.count)
        status =
            replay_paths(&flags->options.target, &flags->files, stderr, &session->outcome, &error);
    else if (flags->merge)
        status = merge_folders(&flags->options.target, flags->options.corpus_folder,
                               &flags->options.seed_folders, &failed, &error);
    else
        status = fuzz(session, &error);
    return status < 0 ? say_error(&error) : exit_code(session);
}

static _Noreturn void become_job(struct session *session, int64_t number)
{
    char log[32];

    snprintf(log, sizeof log, "fuzz-%" PRId64 ".log", number);
    session->flags.options.seed += (uint64_t)number;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (!freopen(log, "w", stderr))
        _exit(EXIT_TROUBLE);
    exit(run_alone(session));
}

/* The jobs share what they find through the corpus folder. */
static int run_jobs(struct session *session)
{
    const struct libfuzzer_flags *flags = &session->flags;
    int64_t workers =
        flags->workers > 0 ? flags->workers : MAX(1, sysconf(_SC_NPROCESSORS_ONLN) / 2);
    int result = EXIT_CLEAN;

    for (int64_t started = 0, ended = 0; ended < flags->jobs;) {
        int status = 0;

        if (started < flags->jobs && started - ended < workers) {
            pid_t job = fork();

            if (job == 0)
                become_job(session, started);
            if (job < 0)
                return say_error(&(struct error){"cannot start a job: too many processes"});
            say("job %" PRId64 " writes to fuzz-%" PRId64 ".log", started, started);
            started++;
        } else if (wait(&status) > 0) {
            ended++;
            result = result ? result : WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_TROUBLE;
        }
    }
    return result;
}

int command_libfuzzer(char **argv)
{
    struct session session = {0};
    struct error error;
    int status = libfuzzer_flags_parse(&session.flags, argv, &error);

    if (status == 0)
        status = session.flags.jobs > 0 ? run_jobs(&session) : run_alone(&session);
    else
        status = status < 0 ? say_error(&error) : EXIT_CLEAN;
    libfuzzer_flags_free(&session.flags);
    return status;
}
