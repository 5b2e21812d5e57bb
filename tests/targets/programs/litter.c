/* Reads and writes by relative paths, and aborts if its folder is not as the user left it. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static void create(const char *path)
{
    REQUIRE(open(path, O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0);
}

int main(int argc, char **argv)
{
    char first[3], temporary[4096];
    int log = open("log", O_WRONLY | O_APPEND);

    REQUIRE(argc == 3 && unlink(argv[1]) == 0);
    REQUIRE(read(open("marker", O_RDONLY), first, 1) == 1 && first[0] == 'm');
    REQUIRE(read(open("data/deep/file", O_RDONLY), first + 1, 1) == 1 && first[1] == 'd');
    REQUIRE(read(open("../above", O_RDONLY), first + 2, 1) == 1 && first[2] == 'u');
    REQUIRE(lseek(log, 0, SEEK_END) == 2 && write(log, "more", 4) == 4);
    REQUIRE(symlink(getenv("PRECIOUS"), argv[1]) == 0);
    snprintf(temporary, sizeof temporary, "%s/temporary", getenv("TMPDIR"));
    create(temporary);
    create("output");
    create("data/deep/output");
    create("../output");
    create(argv[2]);
    REQUIRE(mkdir("folder", 0700) == 0);
    create("folder/output");
    REQUIRE(chmod("folder", 0) == 0 && rename("marker", "renamed") == 0);
    REQUIRE(unlink("data/deep/file") == 0);
    REQUIRE(truncate("output", 256 << 20) == 0 && truncate("output", (256 << 20) + 1) < 0);
    return 0;
}
