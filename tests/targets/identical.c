/* usage: identical ROOT_A ROOT_B. Says what the library makes of the two ROOT/program. */
#include <stdio.h>

#include "common/base/file.h"
#include "graph/freshness.h"
#include "graph/identical.h"

int main(int argc, char **argv)
{
    struct program programs[2] = {0};
    struct error error;

    for (int i = 0; i < 2; i++)
        if (argc != 3 ||
            program_add_module(&programs[i], path_join(argv[i + 1], "program"), &error) < 0)
            return 2;

    const char *stale = program_stale_source(&programs[1], argv[2], NULL);

    if (stale)
        printf("stale %s\n", path_base(stale));
    else
        puts(programs_identical(&programs[0], &programs[1], argv[1], argv[2]) ? "same" : "differ");
    return 0;
}
