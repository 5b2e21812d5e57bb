#include <stdio.h>

#include "words.h"

int main(int argc, char **argv)
{
    FILE *file = fopen(argv[argc - 1], "r");
    char text[64];

    if (!file)
        return 1;
    printf("%d\n", words_parse(text, fread(text, 1, sizeof text, file)));
    return fclose(file);
}
