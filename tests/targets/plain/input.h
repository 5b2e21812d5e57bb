/* Reads the file that the first argument names, or else standard input. */
#include <stdio.h>

static char input[256];

static size_t read_input(int argc, char **argv)
{
    FILE *file = argc > 1 ? fopen(argv[1], "rb") : stdin;

    return file ? fread(input, 1, sizeof input - 1, file) : 0;
}
