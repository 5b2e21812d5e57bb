/* Opens "table" before its input and changes it afterwards. Aborts if it finds it changed. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void update(const char *way, const char *input)
{
    int table = open("table", O_RDWR);
    struct stat status;

    fstat(table, &status);
    if (strcmp(way, "write") == 0 || strcmp(way, "keep-time") == 0)
        write(table, "X", 1);
    if (strcmp(way, "keep-time") == 0)
        futimens(table, (struct timespec[]){status.st_atim, status.st_mtim});
    if (strcmp(way, "map") == 0)
        ++*(volatile char *)mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, table, 0);
    if (strcmp(way, "rename") == 0)
        rename("table", input);
}

int main(int argc, char **argv)
{
    int early = open("table", O_RDONLY);
    char first = 0, again = 0;

    for (int i = 0; strcmp(argv[1], "many") == 0 && i < 80; i++)
        early = open("table", O_RDONLY);
    open(argv[2], O_RDONLY);
    read(early, &first, 1);
    read(open("table", O_RDONLY), &again, 1);
    if (first != 't' || again != 't') {
        fopen(getenv("TALLY"), "w");
        abort();
    }
    update(argv[1], argv[2]);
    return 0;
}
