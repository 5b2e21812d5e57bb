/* Preloaded: after WRITES_LEFT writes to files on disk, the next is cut short and the rest fail. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int fd, const void *data, size_t size)
{
    static int writes;
    struct stat file;

    if (fd > STDERR_FILENO && fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink) {
        int over = writes++ - atoi(getenv("WRITES_LEFT"));

        if (over > 0)
            return errno = ENOSPC, -1;
        size = over == 0 ? size / 2 : size;
    }
    return syscall(SYS_write, fd, data, size);
}
