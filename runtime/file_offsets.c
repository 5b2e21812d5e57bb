#include "runtime/file_offsets.h"

#include <unistd.h>

enum {
    DESCRIPTOR_LIMIT = 64
};

static struct saved_offset {
    int fd;
    off_t offset;
} saved[DESCRIPTOR_LIMIT];
static int count;

void file_offsets_save(void)
{
    count = 0;
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTOR_LIMIT; fd++) {
        off_t offset = lseek(fd, 0, SEEK_CUR);

        if (offset >= 0)
            saved[count++] = (struct saved_offset){fd, offset};
    }
}

void file_offsets_restore(void)
{
    for (int i = 0; i < count; i++)
        lseek(saved[i].fd, saved[i].offset, SEEK_SET);
}
