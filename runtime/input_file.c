#include "runtime/input_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/stat.h>

#include "runtime/channel.h"

#define MODE (S_IRUSR | S_IWUSR)

void input_file_write(void)
{
    const struct setup *setup = &channel.requests->setup;
    size_t size = MIN(channel.results->size, INPUT_LIMIT);
    /* Opened each time, since a program such as gzip removes its input. Not O_TRUNC, which would
       free the pages that the write is about to need. */
    const int flags = O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC;
    int fd = open(setup->input_path, flags, MODE);

    if (fd < 0 && unlink(setup->input_path) == 0)
        fd = open(setup->input_path, flags, MODE);
    if (fd < 0 || write(fd, channel.results->input, size) != (ssize_t)size ||
        ftruncate(fd, (off_t)size) < 0)
        channel_give_up(
            "its input file cannot be written; the disk of temporary files may be full");
    fchmod(fd, MODE);
    close(fd);
    if (!setup->input_in_file)
        lseek(STDIN_FILENO, 0, SEEK_SET);
}

void input_file_reset_stream(void)
{
    __fpurge(stdin);
    clearerr(stdin);
}
