#include <stdio.h>
#include <stdlib.h>

#include "ci/project/seeds/recording.h"
#include "cli/gimlet/commands.h"
#include "cli/gimlet/drive.h"
#include "cli/gimlet/flags.h"
#include "cli/home.h"
#include "cli/say.h"
#include "common/base/clock.h"
#include "common/base/file.h"

static int refuse_none(const char *log, const char *program)
{
    struct buffer end = {0};

    log_quote(log, &end);
    say("the tests were not seen to use any input that %s could take%s\n"
        "They must call the functions that the harness feeds, or open files, in programs that are\n"
        "linked dynamically and not stripped.",
        program, buffer_text(&end));
    buffer_free(&end);
    return EXIT_TROUBLE;
}

static int record(struct job job, char *const *argv, const char *folder)
{
    struct seed_writer writer = {folder, .most = MOST_SEEDS};
    struct error error;
    int status = seeds_record(job, argv, &writer, &error);

    if (status > 0)
        say("the tests' command %s, which stops nothing", error.message);
    if (status >= 0 && writer.count)
        printf("%u seed%s in %s\n", writer.count, writer.count == 1 ? "" : "s", folder);
    status = status < 0     ? say_error(&error)
             : writer.count ? EXIT_CLEAN
                            : refuse_none(job.log, argv[0]);
    seed_writer_free(&writer);
    return status;
}

/* The log lies among the seeds, under a name that walks leave out, until the tests are over. */
static int run(struct job job, char **argv, const char *folder)
{
    char *found = path_find_program(argv[0]);
    struct error error;

    if (!found) {
        say("there is no program %s\nBuild it with gimlet-cc, and give its path.", argv[0]);
        return EXIT_TROUBLE;
    }
    if (folder_create(folder, &error) < 0) {
        free(found);
        return say_error(&error);
    }

    char *here = path_absolute("."), *absolute = path_absolute(folder);
    char *log = path_join(absolute, ".gimlet-tests");

    argv[0] = found;
    job.directory = here;
    job.log = log;

    int status = record(job, argv, folder);

    folder_remove(log);
    free(log);
    free(absolute);
    free(here);
    free(found);
    return status;
}

int command_seeds(char **argv)
{
    struct job job = {.variables = &(string_array){0},
                      .activity = "running the tests",
                      .time_limit = DEFAULT_TEST_TIME};
    const char *folder = NULL;
    const struct flag table[] = {
        {"--test", "COMMAND", "runs the tests, from this folder", .text = &job.command},
        {"-o", "SEED_DIR", "where to add the seeds", .text = &folder},
        {"--test-time", "SECONDS", "how long the tests may run (default 20)",
         .duration = &job.time_limit},
        {0},
    };
    const struct syntax syntax = {
        "seeds",
        "--test COMMAND -o SEED_DIR -- PROGRAM [ARG]...",
        "Runs a project's tests, and records the buffers and files that they hand to the code "
        "that\n"
        "PROGRAM feeds. Each becomes a seed, wrapped as PROGRAM's harness expects.",
        {table},
        .takes_program = true,
    };
    char **program = flags_parse(&syntax, argv).program;

    if (!job.command)
        flags_refuse(&syntax, "--test is missing: give the command that runs the tests");
    if (!folder || !*folder)
        flags_refuse(&syntax, "-o is missing: name a folder for the seeds");

    char *tools = home_path("bin");
    const struct workshop workshop = {tools, catch_interruptions(), say_notices};

    job.workshop = &workshop;

    int status = run(job, program, folder);

    free(tools);
    return status;
}
