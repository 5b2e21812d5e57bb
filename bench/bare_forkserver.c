/*
 * The least that any forkserver does, for comparison. With this library preloaded, a program runs
 * BARE_RUNS times from one start, and its input file BARE_INPUT is written anew for each run.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static ssize_t transfer(const char *path, char *data, size_t size, int mode)
{
    int fd = open(path, mode);
    ssize_t done = mode == O_RDONLY ? read(fd, data, size) : write(fd, data, size);

    if (done < 0 || (mode != O_RDONLY && ftruncate(fd, done) < 0))
        _exit(2);
    close(fd);
    return done;
}

__attribute__((constructor)) static void serve(void)
{
    static char input[1 << 16];
    const char *path = getenv("BARE_INPUT"), *runs = getenv("BARE_RUNS");

    if (!path || !runs)
        _exit(2);

    size_t size = (size_t)transfer(path, input, sizeof input, O_RDONLY);

    for (long left = strtol(runs, NULL, 10); left > 0; left--) {
        transfer(path, input, size, O_WRONLY);
        if (_Fork() == 0)
            return;
        wait(NULL);
    }
    _exit(0);
}
