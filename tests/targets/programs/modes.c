/* Locks its folders, as an archive may ask for, and aborts if it finds one locked. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(void)
{
    const char *folders[] = {getenv("TMPDIR"), "data", ".", ".."};
    FILE *tally = fopen(getenv("TALLY"), "a");
    struct stat status;

    getchar();
    fprintf(tally, "%s\n", folders[0]);
    for (int i = 0; i < 4; i++)
        if (stat(folders[i], &status) < 0 || (status.st_mode & S_IRWXU) != S_IRWXU)
            abort();
    chmod("data", 0);
    chmod("..", 0500);
    chmod(".", 0400);
    chmod(folders[0], 0);
    return 0;
}
