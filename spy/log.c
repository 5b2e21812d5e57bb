#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "spy/spy.h"

enum {
    REMEMBERED = 1 << 14
};

static char folder[PATH_MAX];
static uint32_t process; /* a forked child goes on under its parent's name */
static uint64_t remembered[REMEMBERED];
static uint8_t scratch[SPY_WHOLE_LIMIT + 1];
static atomic_flag scratch_is_taken = ATOMIC_FLAG_INIT;

bool log_start(char **environment)
{
    const size_t name_size = sizeof SPY_VARIABLE;

    for (; *environment; environment++) {
        size_t size = strlen(*environment);

        if (size > name_size && size < sizeof folder &&
            memcmp(*environment, SPY_VARIABLE "=", name_size) == 0)
            memcpy(folder, *environment + name_size, size - name_size + 1);
    }
    process = (uint32_t)getpid();
    return *folder;
}

int log_open(const char *name, int flags)
{
    long parent = syscall(SYS_openat, AT_FDCWD, folder, O_PATH | O_CLOEXEC);
    long fd = syscall(SYS_openat, parent, name, flags | O_CLOEXEC, 0666);

    syscall(SYS_close, parent);
    return (int)fd;
}

/* No descriptor stays open, since tests count theirs and close those that they do not know. */
void log_record(enum spy_record_kind kind, uint32_t watch, const char *text, const void *data,
                size_t size)
{
    size_t text_size = text ? strlen(text) + 1 : 0;
    struct spy_record record = {kind, process, watch, (uint32_t)(text_size + size)};
    const struct iovec parts[] = {
        {&record, sizeof record}, {(void *)text, text_size}, {(void *)data, size}};
    int fd = log_open(SPY_LOG, O_WRONLY | O_APPEND | O_CREAT);

    if (syscall(SYS_lseek, fd, 0L, SEEK_END) < SPY_LOG_LIMIT)
        syscall(SYS_writev, fd, parts, sizeof parts / sizeof *parts);
    syscall(SYS_close, fd);
}

bool log_is_new(uint32_t watch, const void *data, size_t size)
{
    const uint64_t fnv_basis = 0xcbf29ce484222325, fnv_prime = 0x100000001b3;
    uint64_t hash = (fnv_basis ^ watch) * fnv_prime;

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * fnv_prime;

    uint64_t *cell = &remembered[(hash ^ hash >> 32) % REMEMBERED];
    bool is_new = *cell != hash;

    *cell = hash;
    return is_new;
}

uint8_t *scratch_take(void)
{
    return atomic_flag_test_and_set(&scratch_is_taken) ? NULL : scratch;
}

void scratch_return(void)
{
    atomic_flag_clear(&scratch_is_taken);
}
