#include "runtime/stand_ins.h"

#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/fill.h"
#include "runtime/injection.h"
#include "runtime/interpose.h"
#include "runtime/recording.h"
#include "runtime/reports.h"

void __asan_init(void) __attribute__((weak));

// clang-format off
#define EACH_FUNCTION(X)                                                                           \
    X(calloc) X(reallocarray) X(malloc) X(realloc) X(aligned_alloc) X(posix_memalign)              \
    X(memalign) X(_Znwm) X(_Znam) X(_ZnwmRKSt9nothrow_t) X(_ZnamRKSt9nothrow_t)                    \
    X(strdup) X(strndup) X(vasprintf) X(asprintf) X(mmap) X(mmap64)                                \
    X(fgets) X(getline) X(getdelim) X(fseeko) X(fseeko64) X(ftell) X(pwrite) X(pwrite64)           \
    X(__read_chk) X(__fread_chk) X(__vasprintf_chk) X(__asprintf_chk)                              \
    X(open) X(open64) X(read) X(pread) X(pread64) X(write) X(lseek) X(lseek64)                     \
    X(fopen) X(fopen64) X(fdopen) X(tmpfile) X(fread) X(fwrite) X(fseek) X(fflush) X(fclose)       \
    X(fputs) X(puts) X(fputc) X(putc) X(putchar) X(vfprintf) X(fprintf) X(printf)                  \
    X(__vfprintf_chk) X(__fprintf_chk) X(__printf_chk)                                             \
    X(time) X(getrandom) X(arc4random) X(arc4random_buf)
// clang-format on

#define AS_INDEX(name) INDEX_##name,
#define AS_ENTRY(name) {#name, (void *)on_##name, NULL},

enum {
    EACH_FUNCTION(AS_INDEX) FUNCTION_COUNT
};

enum {
    TEXT_TRACED = 4096, /* of one call of printf() */
    FIXED_TIME = 1000000000,
    FIXED_RANDOM_BYTE = 0x5a,
};

static struct stand_in table[FUNCTION_COUNT];

/* A call by name would lead back to the stand-in. */
#define REAL(name) ((__typeof__(on_##name) *)table[INDEX_##name].real)
#define FAILS(name, code) injection_strikes(#name, __builtin_return_address(0), code)

/* So that ferror() agrees. Returns how many items were moved. */
static size_t fail_stream(FILE *file)
{
    file->_flags |= _IO_ERR_SEEN;
    return 0;
}

/* A function that only fails, with this result and errno. */
#define FALLIBLE(type, name, parameters, arguments, failure, code)                                 \
    static type on_##name parameters                                                               \
    {                                                                                              \
        return FAILS(name, code) ? (failure) : REAL(name) arguments;                               \
    }

// clang-format off
FALLIBLE(char *, strdup, (const char *text), (text), NULL, ENOMEM)
FALLIBLE(char *, strndup, (const char *text, size_t size), (text, size), NULL, ENOMEM)
FALLIBLE(void *, mmap, (void *at, size_t size, int access, int flags, int fd, off_t offset),
         (at, size, access, flags, fd, offset), MAP_FAILED, ENOMEM)
FALLIBLE(void *, mmap64, (void *at, size_t size, int access, int flags, int fd, off_t offset),
         (at, size, access, flags, fd, offset), MAP_FAILED, ENOMEM)
FALLIBLE(ssize_t, read, (int fd, void *data, size_t size), (fd, data, size), -1, EIO)
FALLIBLE(ssize_t, pread, (int fd, void *data, size_t size, off_t at), (fd, data, size, at), -1, EIO)
FALLIBLE(ssize_t, pread64, (int fd, void *data, size_t size, off_t at), (fd, data, size, at), -1,
         EIO)
FALLIBLE(off_t, lseek, (int fd, off_t offset, int whence), (fd, offset, whence), -1, ESPIPE)
FALLIBLE(off_t, lseek64, (int fd, off_t offset, int whence), (fd, offset, whence), -1, ESPIPE)
FALLIBLE(FILE *, fdopen, (int fd, const char *mode), (fd, mode), NULL, ENOMEM)
FALLIBLE(FILE *, tmpfile, (void), (), NULL, EMFILE)
FALLIBLE(int, fseek, (FILE *file, long offset, int whence), (file, offset, whence), -1, ESPIPE)
FALLIBLE(int, fseeko, (FILE *file, off_t offset, int whence), (file, offset, whence), -1, ESPIPE)
FALLIBLE(int, fseeko64, (FILE *file, off_t offset, int whence), (file, offset, whence), -1, ESPIPE)
FALLIBLE(long, ftell, (FILE *file), (file), -1, ESPIPE)
FALLIBLE(char *, fgets, (char *text, int size, FILE *file), (text, size, file),
         (fail_stream(file), NULL), EIO)
FALLIBLE(ssize_t, getline, (char **line, size_t *size, FILE *file), (line, size, file),
         (fail_stream(file), -1), EIO)
FALLIBLE(ssize_t, getdelim, (char **line, size_t *size, int end, FILE *file),
         (line, size, end, file), (fail_stream(file), -1), EIO)
FALLIBLE(ssize_t, pwrite, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at),
         -1, ENOSPC)
FALLIBLE(ssize_t, pwrite64, (int fd, const void *data, size_t size, off_t at),
         (fd, data, size, at), -1, ENOSPC)
FALLIBLE(int, vasprintf, (char **text, const char *format, va_list arguments),
         (text, format, arguments), -1, ENOMEM)
/* The names with "_chk" are those of _FORTIFY_SOURCE. */
FALLIBLE(int, __vasprintf_chk, (char **text, int level, const char *format, va_list arguments),
         (text, level, format, arguments), -1, ENOMEM)
FALLIBLE(ssize_t, __read_chk, (int fd, void *data, size_t size, size_t room),
         (fd, data, size, room), -1, EIO)
FALLIBLE(size_t, __fread_chk, (void *data, size_t room, size_t size, size_t count, FILE *file),
         (data, room, size, count, file), fail_stream(file), EIO)
FALLIBLE(int, fflush, (FILE *file), (file), EOF, ENOSPC)
// clang-format on

/* Allocation. Without a fill each ends in a tail call, which keeps it out of ASan's stacks. */

#define ALLOCATOR(name, shown, parameters, arguments)                                              \
    static void *on_##name parameters                                                              \
    {                                                                                              \
        if (fill_is_on())                                                                          \
            return fill_allocation(REAL(name) arguments, 0);                                       \
        return FAILS(shown, ENOMEM) ? NULL : REAL(name) arguments;                                 \
    }

// clang-format off
ALLOCATOR(malloc, malloc, (size_t size), (size))
ALLOCATOR(aligned_alloc, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
ALLOCATOR(memalign, memalign, (size_t alignment, size_t size), (alignment, size))
ALLOCATOR(_ZnwmRKSt9nothrow_t, operator new, (size_t size, const void *nothrow), (size, nothrow))
ALLOCATOR(_ZnamRKSt9nothrow_t, operator new[], (size_t size, const void *nothrow), (size, nothrow))
// clang-format on

/* ASan prints nothing for these where it may return NULL, as it does for other huge sizes. */
static void check_product(size_t count, size_t size)
{
    if (__asan_init && __builtin_mul_overflow(count, size, &size))
        reports_add(HUGE_ALLOCATION);
}

static void *on_calloc(size_t count, size_t size)
{
    check_product(count, size);
    return FAILS(calloc, ENOMEM) ? NULL : REAL(calloc)(count, size);
}

/* With a size of 0 it frees, and cannot fail. */
static void *on_realloc(void *old, size_t size)
{
    if (!fill_is_on())
        return size && FAILS(realloc, ENOMEM) ? NULL : REAL(realloc)(old, size);

    size_t kept = old ? malloc_usable_size(old) : 0;

    return fill_allocation(REAL(realloc)(old, size), kept);
}

static void *on_reallocarray(void *old, size_t count, size_t size)
{
    check_product(count, size);
    if (!fill_is_on())
        return count && size && FAILS(reallocarray, ENOMEM) ? NULL
                                                            : REAL(reallocarray)(old, count, size);

    size_t kept = old ? malloc_usable_size(old) : 0;

    return fill_allocation(REAL(reallocarray)(old, count, size), kept);
}

static int on_posix_memalign(void **memory, size_t alignment, size_t size)
{
    if (!fill_is_on())
        return FAILS(posix_memalign, errno) ? ENOMEM
                                            : REAL(posix_memalign)(memory, alignment, size);

    int code = REAL(posix_memalign)(memory, alignment, size);

    fill_allocation(code ? NULL : *memory, 0);
    return code;
}

/* C++'s plain new and new[]. They fail by throwing, for which no branch tests. */

static void *on__Znwm(size_t size)
{
    return fill_is_on() ? fill_allocation(REAL(_Znwm)(size), 0) : REAL(_Znwm)(size);
}

static void *on__Znam(size_t size)
{
    return fill_is_on() ? fill_allocation(REAL(_Znam)(size), 0) : REAL(_Znam)(size);
}

/* Streams and output. */

#define OPENERS(open, fopen)                                                                       \
    static int on_##open(const char *path, int flags, mode_t mode)                                 \
    {                                                                                              \
        int file = FAILS(open, EMFILE) ? -1 : REAL(open)(path, flags, mode);                       \
                                                                                                   \
        return file < 0 ? file : recording_capture_discarded(file);                                \
    }                                                                                              \
                                                                                                   \
    static FILE *on_##fopen(const char *path, const char *mode)                                    \
    {                                                                                              \
        FILE *file = FAILS(fopen, EMFILE) ? NULL : REAL(fopen)(path, mode);                        \
                                                                                                   \
        if (file)                                                                                  \
            recording_capture_discarded(fileno(file));                                             \
        return file;                                                                               \
    }

OPENERS(open, fopen)
OPENERS(open64, fopen64)

static size_t on_fread(void *data, size_t size, size_t count, FILE *file)
{
    return size && count && FAILS(fread, EIO) ? fail_stream(file)
                                              : REAL(fread)(data, size, count, file);
}

static size_t on_fwrite(const void *data, size_t size, size_t count, FILE *file)
{
    fill_trace_output(data, size * count);
    return size && count && FAILS(fwrite, ENOSPC) ? fail_stream(file)
                                                  : REAL(fwrite)(data, size, count, file);
}

static ssize_t on_write(int fd, const void *data, size_t size)
{
    fill_trace_output(data, size);
    return FAILS(write, ENOSPC) ? -1 : REAL(write)(fd, data, size);
}

/* The stream is gone even if it fails. */
static int on_fclose(FILE *file)
{
    int result = REAL(fclose)(file);

    return FAILS(fclose, EIO) ? EOF : result;
}

static int on_fputs(const char *text, FILE *file)
{
    fill_trace_output(text, strlen(text));
    return REAL(fputs)(text, file);
}

static int on_puts(const char *text)
{
    fill_trace_output(text, strlen(text));
    return REAL(puts)(text);
}

static int on_fputc(int character, FILE *file)
{
    fill_trace_output(&(char){(char)character}, 1);
    return REAL(fputc)(character, file);
}

static int on_putc(int character, FILE *file)
{
    return on_fputc(character, file);
}

static int on_putchar(int character)
{
    return on_fputc(character, stdout);
}

static void trace_formatted(const char *format, va_list arguments)
{
    char text[TEXT_TRACED];
    va_list copy;

    va_copy(copy, arguments);

    int length = vsnprintf(text, sizeof text, format, copy);

    va_end(copy);
    fill_trace_output(text, MIN((size_t)MAX(length, 0), sizeof text - 1));
}

static int on_vfprintf(FILE *file, const char *format, va_list arguments)
{
    if (fill_is_on())
        trace_formatted(format, arguments);
    return REAL(vfprintf)(file, format, arguments);
}

static int on___vfprintf_chk(FILE *file, int level, const char *format, va_list arguments)
{
    if (fill_is_on())
        trace_formatted(format, arguments);
    return REAL(__vfprintf_chk)(file, level, format, arguments);
}

/* A function with a `format`, which hands its `arguments` on. */
#define VARIADIC(name, parameters, call)                                                           \
    static int on_##name parameters                                                                \
    {                                                                                              \
        va_list arguments;                                                                         \
                                                                                                   \
        va_start(arguments, format);                                                               \
        int result = call;                                                                         \
        va_end(arguments);                                                                         \
        return result;                                                                             \
    }

// clang-format off
VARIADIC(asprintf, (char **text, const char *format, ...),
         FAILS(asprintf, ENOMEM) ? -1 : REAL(vasprintf)(text, format, arguments))
VARIADIC(__asprintf_chk, (char **text, int level, const char *format, ...),
         FAILS(asprintf, ENOMEM) ? -1 : REAL(__vasprintf_chk)(text, level, format, arguments))
VARIADIC(printf, (const char *format, ...), on_vfprintf(stdout, format, arguments))
VARIADIC(fprintf, (FILE *file, const char *format, ...), on_vfprintf(file, format, arguments))
VARIADIC(__printf_chk, (int level, const char *format, ...),
         on___vfprintf_chk(stdout, level, format, arguments))
VARIADIC(__fprintf_chk, (FILE *file, int level, const char *format, ...),
         on___vfprintf_chk(file, level, format, arguments))
// clang-format on

/* The usual seeds of hash tables. Two runs can only be compared if they get the same ones. */

static time_t on_time(time_t *result)
{
    if (!fill_is_on())
        return REAL(time)(result);
    if (result)
        *result = FIXED_TIME;
    return FIXED_TIME;
}

static ssize_t on_getrandom(void *data, size_t size, unsigned flags)
{
    if (!fill_is_on())
        return REAL(getrandom)(data, size, flags);
    memset(data, FIXED_RANDOM_BYTE, size);
    return (ssize_t)size;
}

static void on_arc4random_buf(void *data, size_t size)
{
    if (fill_is_on())
        memset(data, FIXED_RANDOM_BYTE, size);
    else
        REAL(arc4random_buf)(data, size);
}

static uint32_t on_arc4random(void)
{
    uint32_t number;

    on_arc4random_buf(&number, sizeof number);
    return number;
}

static struct stand_in table[FUNCTION_COUNT] = {EACH_FUNCTION(AS_ENTRY)};

void stand_ins_start(void)
{
    if (__asan_init)
        interpose(table, INDEX_reallocarray + 1);
}

void stand_ins_begin_request(void)
{
    static bool are_in_place;
    const struct check_requests *checks = &channel.requests->checks;

    injection_begin_request();
    if (are_in_place || (!checks->lists_calls && !checks->injection.call && !fill_is_on() &&
                         !channel.requests->recording.logs_values))
        return;
    are_in_place = true;
    interpose(table, FUNCTION_COUNT);
}
