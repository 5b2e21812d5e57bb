#include "runtime/open_files.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/file.h>
#include <unistd.h>

static struct open_file {
    int fd, flags;
    off_t offset; /* negative for a pipe, and for the standard streams, which the runtime moves */
} saved[DESCRIPTOR_LIMIT];
static int count;
/* A bit for each descriptor that was open at the last save, and for those that were new then. */
static uint64_t all, latest;

void open_files_save(void)
{
    uint64_t earlier = all;

    count = 0;
    all = 0;
    for (int fd = 0; fd < DESCRIPTOR_LIMIT; fd++) {
        int flags = fcntl(fd, F_GETFL);

        if (flags < 0)
            continue;
        saved[count++] =
            (struct open_file){fd, flags, fd > STDERR_FILENO ? lseek(fd, 0, SEEK_CUR) : -1};
        all |= UINT64_C(1) << fd;
    }
    latest = all & ~earlier;
}

void open_files_restore(void)
{
    for (int i = 0; i < count; i++) {
        fcntl(saved[i].fd, F_SETFL, saved[i].flags);
        if (saved[i].offset >= 0)
            lseek(saved[i].fd, saved[i].offset, SEEK_SET);
    }
}

void open_files_unlock_latest(void)
{
    for (int i = 0; i < count; i++) {
        if (!(latest >> saved[i].fd & 1))
            continue;
        flock(saved[i].fd, LOCK_UN);
        fcntl(saved[i].fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    }
}
