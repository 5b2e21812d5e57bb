/* Each option guards a function of its own, and is kept in another kind of variable. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef STORAGE
#define STORAGE static const
#endif

static struct {
    int width, is_quiet;
} settings;
static int is_fancy, is_old;
static const char *title;

static void show(const char *text)
{
    for (; *text; text++)
        putchar(*text == ' ' ? '_' : *text);
}

static void read_old_options(char **argv)
{
    if (strcmp(argv[1], "-old") == 0 || !strcmp(argv[1], "--ancient"))
        is_old = 1;
}

int main(int argc, char **argv)
{
    STORAGE struct option table[] = {
        {"width", required_argument, NULL, 'w'},
        {"fancy", no_argument, &is_fancy, 1},
        {"title", required_argument, NULL, 300},
        {0},
    };
    int is_strict = 0, option;

    read_old_options(argv);
    while ((option = getopt_long(argc, argv, "+w:sq", table, NULL)) != -1) {
        switch (option) {
        case 'w':
            settings.width = atoi(optarg);
            break;
        case 's':
            is_strict = 1;
            break;
        case 'q':
            settings.is_quiet = 1;
            break;
        case 300:
            title = optarg;
            break;
        }
    }
    fgetc(fopen(argv[optind], "rb"));
    if (settings.width > 80)
        show("wide");
    if (is_strict)
        show("strict");
    if (is_fancy)
        show("fancy");
    if (title)
        show("titled");
    if (is_old)
        show("old");
    if (argc > 9)
        show("many");
    return 0;
}
