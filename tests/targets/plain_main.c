/* Reads a file named as FILE or --in=FILE, or standard input, and aborts on a magic word. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *value = argc > 1 ? strchr(argv[1], '=') : NULL;
    FILE *file = argc > 1 ? fopen(value ? value + 1 : argv[1], "rb") : stdin;
    char text[64] = "";

    if (!file)
        return 2;

    size_t size = fread(text, 1, sizeof text - 1, file);

    if (strncmp(text, "magic", 5) == 0 && text[5] == '!')
        abort();
    printf("%zu bytes\n", size);
    return size % 2;
}
