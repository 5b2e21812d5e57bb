/* A tool with bugs behind its options and its input's name. --erase must never be tried. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct option long_options[] = {
    {"colors", required_argument, NULL, 'c'},
    {"dither", no_argument, NULL, 256},
    {"label", optional_argument, NULL, 257},
    {"erase", no_argument, NULL, 258},
    {0},
};

static int colors, dithers, verbosity;

static void erase(void)
{
    if (getenv("TALLY"))
        fopen(getenv("TALLY"), "w");
    puts("erased");
}

static int reduce(const char *data)
{
    if (data[0] == 'G' && colors == 31337)
        abort();
    return 0;
}

static int check_name(const char *path, const char *data)
{
    const char *dot = strrchr(path, '.');

    if (dot && strcmp(dot, ".png") == 0 && memcmp(data, "png!", 4) == 0)
        abort();
    return 0;
}

int main(int argc, char **argv)
{
    char data[8] = "";

    for (int option; (option = getopt_long(argc, argv, "+c:vq", long_options, NULL)) != -1;) {
        switch (option) {
        case 'c':
            colors = atoi(optarg);
            break;
        case 'v':
            verbosity++;
            break;
        case 256:
            dithers = 1;
            break;
        case 257:
            if (optarg && strcmp(optarg, "caf\xe9") == 0)
                abort();
            break;
        case 258:
            erase();
            break;
        case '?':
            return 2;
        }
    }

    FILE *input = fopen(argv[optind], "rb");

    if (!input || !fread(data, 1, sizeof data, input))
        return 1;
    if (dithers)
        return reduce(data);
    return check_name(argv[optind], data);
}
