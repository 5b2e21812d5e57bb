/* Takes the place of libc's ways of opening a file. Tests often delete a file right after use.
   A variable may say where to find one, so getenv() is watched too. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "spy/spy.h"

#define EXPORTED __attribute__((visibility("default")))

enum {
    PIPE_WAIT_MILLISECONDS = 200
};

static bool is_watching;

/* Reads what a pipe holds, and leaves it there. */
static long peek_pipe(int fd, uint8_t *out)
{
    struct pollfd readable = {fd, POLLIN, 0};
    int copy[2];

    if (syscall(SYS_poll, &readable, 1L, PIPE_WAIT_MILLISECONDS) <= 0 ||
        syscall(SYS_pipe2, copy, O_NONBLOCK) < 0)
        return -1;
    syscall(SYS_tee, fd, copy[1], (size_t)SPY_WHOLE_LIMIT, SPLICE_F_NONBLOCK);

    long size = syscall(SYS_read, copy[0], out, (size_t)SPY_WHOLE_LIMIT);

    syscall(SYS_close, copy[0]);
    syscall(SYS_close, copy[1]);
    return size;
}

/* Without a path, it is standard input. */
static void record_content(int fd, const char *path)
{
    uint8_t *bytes = scratch_take();
    struct stat status = {0};
    long size = -1;

    if (!bytes)
        return;
    syscall(SYS_fstat, fd, &status);
    if (S_ISREG(status.st_mode))
        size = syscall(SYS_pread64, fd, bytes, size_to_record((size_t)status.st_size), 0L);
    else if (S_ISFIFO(status.st_mode) && !path)
        size = peek_pipe(fd, bytes);
    if (size > 0 && log_is_new(UINT32_MAX, bytes, (size_t)size))
        log_record(path ? SPY_READ : SPY_INPUT, 0, path, bytes, (size_t)size);
    scratch_return();
}

void files_watch(void)
{
    is_watching = true;
    record_content(STDIN_FILENO, NULL);
}

static int note_open(int fd, const char *path)
{
    int saved_errno = errno;

    if (fd < 0 || !is_watching)
        return fd;

    long access = syscall(SYS_fcntl, fd, F_GETFL) & O_ACCMODE;

    if (access != O_RDONLY)
        log_record(SPY_WRITE, 0, path, NULL, 0);
    if (access != O_WRONLY)
        record_content(fd, path);
    errno = saved_errno;
    return fd;
}

static FILE *note_stream(FILE *stream, const char *path)
{
    if (stream && path)
        note_open(fileno(stream), path);
    return stream;
}

static int open_at(int folder, const char *path, int flags, va_list rest)
{
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;

    return note_open(
        (int)syscall(SYS_openat, folder, path, flags, has_mode ? va_arg(rest, int) : 0), path);
}

EXPORTED int open(const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);

    int fd = open_at(AT_FDCWD, path, flags, rest);

    va_end(rest);
    return fd;
}

EXPORTED int openat(int folder, const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);

    int fd = open_at(folder, path, flags, rest);

    va_end(rest);
    return fd;
}

/* What _FORTIFY_SOURCE makes of an open() without a mode. */
EXPORTED int __open_2(const char *path, int flags)
{
    return open(path, flags, 0);
}

EXPORTED FILE *fopen(const char *path, const char *mode)
{
    __typeof__(fopen) *next = dlsym(RTLD_NEXT, "fopen");

    return note_stream(next(path, mode), path);
}

EXPORTED FILE *freopen(const char *path, const char *mode, FILE *stream)
{
    __typeof__(freopen) *next = dlsym(RTLD_NEXT, "freopen");

    return note_stream(next(path, mode, stream), path);
}

/* A sanitizer that is starting may call this, so it uses none of the functions that those take
 * over. */
EXPORTED char *getenv(const char *name)
{
    for (char **setting = environ; setting && *setting; setting++) {
        size_t at = 0;

        while (name[at] && name[at] == (*setting)[at])
            at++;
        if (name[at] || (*setting)[at] != '=')
            continue;

        int saved_errno = errno;

        if (is_watching && log_is_new(UINT32_MAX - 1, name, at))
            log_record(SPY_SETTING, 0, *setting, NULL, 0);
        errno = saved_errno;
        return *setting + at + 1;
    }
    return NULL;
}

/* On x86-64 the variants for large files are the same functions. */
#define ALSO_NAMED(alias_name, name)                                                               \
    EXPORTED __typeof__(name) alias_name __attribute__((alias(#name)))

ALSO_NAMED(open64, open);
ALSO_NAMED(openat64, openat);
ALSO_NAMED(__open64_2, __open_2);
ALSO_NAMED(fopen64, fopen);
ALSO_NAMED(freopen64, freopen);
