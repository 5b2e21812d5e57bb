#include "runtime/open_files.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    DESCRIPTOR_LIMIT = 64
};

static struct open_file {
    int fd, flags;
    off_t offset; /* negative for a pipe, and for the standard streams, which the runtime moves */
} saved[DESCRIPTOR_LIMIT];
static int count;

void open_files_save(void)
{
    count = 0;
    for (int fd = 0; fd < DESCRIPTOR_LIMIT; fd++) {
        int flags = fcntl(fd, F_GETFL);

        if (flags >= 0)
            saved[count++] =
                (struct open_file){fd, flags, fd > STDERR_FILENO ? lseek(fd, 0, SEEK_CUR) : -1};
    }
}

void open_files_restore(void)
{
    for (int i = 0; i < count; i++) {
        fcntl(saved[i].fd, F_SETFL, saved[i].flags);
        if (saved[i].offset >= 0)
            lseek(saved[i].fd, saved[i].offset, SEEK_SET);
    }
}
