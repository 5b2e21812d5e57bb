#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/gimlet/commands.h"
#include "cli/say.h"
#include "common/base/memory.h"

static const struct command {
    const char *name;
    int (*run)(char **argv);
    const char *summary;
} commands[] = {
    {"ci", command_ci, "say whether a change brought a bug, and what of it did not run"},
    {"init", command_init, "write what ci guesses about a project to .gimlet.conf"},
    {"fuzz", command_fuzz, "fuzz a program, aimed at a change if you name one"},
    {"seeds", command_seeds, "record seeds from the tests of a project"},
    {"harness", command_harness, "draft a harness from a library's headers"},
    {"patch", command_patch, "list the functions and blocks that a change touches"},
    {"report", command_report, "show exact coverage, and what blocks the fuzzer"},
    {"cluster", command_cluster, "fuzz on a Slurm cluster"},
    {"replay", command_replay, "run inputs, and report how each fails"},
    {"minimize", command_minimize, "shrink a failing input"},
    {"merge", command_merge, "minimise or merge corpora"},
    {"errors", command_errors, "find error handling in source, and train its classifier"},
    {"invariants", command_invariants, "learn likely invariants, and fuzz for their violations"},
    {"libfuzzer", command_libfuzzer, "run a harness with libFuzzer's command line"},
    {"doctor", command_doctor, "check that this install works, and say what is available"},
};

static void show_usage(FILE *out)
{
    fputs("Usage: gimlet COMMAND [OPTION]...\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fputs("\nBuild the program with gimlet-cc or gimlet-c++. See gimlet COMMAND --help.\n", out);
}

static int dispatch(char **argv)
{
    if (!*argv) {
        show_usage(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0 || strcmp(*argv, "help") == 0) {
        show_usage(stdout);
        return EXIT_CLEAN;
    }
    if (strcmp(*argv, "--version") == 0) {
        puts("gimlet " GIMLET_VERSION);
        return EXIT_CLEAN;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(*argv, commands[i].name) == 0)
            return commands[i].run(argv + 1);
    say("unknown command '%s'\nSee gimlet --help.", *argv);
    return EXIT_TROUBLE;
}

/* Otherwise a file that Gimlet opens could take the place of a closed standard stream. */
static void fill_standard_streams(void)
{
    int fd;

    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    close(fd);
}

int main(int argc, char **argv)
{
    say_init();
    fill_standard_streams();
    /* A write past ulimit -f then fails, and is reported like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    int status = dispatch(argv + (argc > 0));

    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    say("cannot write to standard output");
    return EXIT_TROUBLE;
}
