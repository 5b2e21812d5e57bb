/* A harness whose start-up makes a folder, which it removes at exit, and with LOCKS takes a lock.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static char folder[] = "made/XXXXXX";

static void tidy(void)
{
    rmdir(folder);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    if (getenv("LOCKS") && flock(open("marker", O_RDONLY), LOCK_EX | LOCK_NB) < 0)
        exit(1);
    if (!mkdtemp(folder))
        abort();
    return atexit(tidy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return size && *data == 'x' ? -1 : 0;
}
