#include "cli/gimlet/invariants.h"

#include <stdio.h>
#include <string.h>

#include "cli/gimlet/commands.h"
#include "cli/say.h"

static const struct subcommand {
    const char *name;
    int (*run)(char **argv);
    const char *summary;
} subcommands[] = {
    {"fuzz", command_invariants_fuzz, "do it all: fuzz, mine, rebuild, and again"},
    {"mine", command_invariants_mine, "learn invariants from a corpus, with a learning build"},
    {"show", command_invariants_show, "list the invariants in a file"},
    {"check", command_invariants_check, "list those that inputs violate, with a checking build"},
};

static void show_usage(FILE *out)
{
    fputs("Usage: gimlet invariants COMMAND [OPTION]...\n\n", out);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        fprintf(out, "  %-8s%s\n", subcommands[i].name, subcommands[i].summary);
    fputs(
        "\nA learning build is compiled with -fplugin-arg-gimlet-learn, and a checking build with\n"
        "-fplugin-arg-gimlet-invariants=FILE. See gimlet invariants COMMAND --help.\n",
        out);
}

int command_invariants(char **argv)
{
    if (!*argv) {
        show_usage(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0) {
        show_usage(stdout);
        return EXIT_CLEAN;
    }
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (strcmp(*argv, subcommands[i].name) == 0)
            return subcommands[i].run(argv + 1);
    say("unknown command 'invariants %s'\nSee gimlet invariants --help.", *argv);
    return EXIT_TROUBLE;
}
