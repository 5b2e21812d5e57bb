/* Harnesses that fail or misbehave, most of them on an input that starts with '!'. */
#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "choose.h"

#define APART __attribute__((noinline, noipa))
#define ON_BANG(name)                                                                              \
    static void name##_now(const uint8_t *data, size_t size);                                      \
    HARNESS(name)                                                                                  \
    {                                                                                              \
        if (size && data[0] == '!')                                                                \
            name##_now(data, size);                                                                \
        return 0;                                                                                  \
    }                                                                                              \
    APART static void name##_now(const uint8_t *data, size_t size)

static volatile int sink;
static void *volatile kept;

HARNESS(harmless)
{
    for (size_t i = 0; i < size; i++)
        sink += data[i] < 'a' ? data[i] == '0' ? 1 : data[i] == '(' ? sink : 2 : data[i] == 'x';
    return 0;
}

ON_BANG(null)
{
    *(volatile int *)kept = 1;
}

ON_BANG(overread)
{
    sink = data[size];
}

HARNESS(overread_empty)
{
    return size ? 0 : (sink = data[0]);
}

ON_BANG(leak)
{
    kept = malloc(77);
    kept = NULL;
}

ON_BANG(signed_overflow)
{
    sink = INT_MAX;
    sink += data[0];
}

ON_BANG(hang)
{
    while (!kept)
        harmless(data, size);
}

ON_BANG(deaf_hang)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (;;)
        pause();
}

ON_BANG(slow)
{
    usleep(260000);
}

ON_BANG(grow)
{
    for (;;)
        kept = memset(malloc(1 << 20), 1, 1 << 20);
}

APART static int ping(int depth, int pad);

APART static int pong(int depth, int pad)
{
    volatile char room[pad + 1];

    room[0] = (char)depth;
    return ping(depth + 1, pad) + room[0];
}

static int ping(int depth, int pad)
{
    return depth == sink - 1 ? 0 : pong(depth, pad) * 3 + 1;
}

ON_BANG(recurse)
{
    sink = ping(0, size > 1 ? data[1] : 0);
}

ON_BANG(leave)
{
    exit(0);
}

ON_BANG(terminate)
{
    raise(SIGTERM);
}

HARNESS(flood)
{
    static char noise[1 << 16];

    memset(noise, 033, sizeof noise);
    for (int i = size && data[0] == '!' ? 200 : 1; i; i--)
        sink = (int)(write(STDOUT_FILENO, noise, sizeof noise) +
                     write(STDERR_FILENO, noise, sizeof noise));
    return null(data, size);
}

HARNESS(close_all)
{
    for (int fd = 0; fd < 1024; fd++)
        close(fd);
    return null(data, size);
}

HARNESS(leave_children)
{
    if (fork() == 0) {
        if (size % 2)
            setsid();
        for (;;)
            pause();
    }
    return 0;
}

static void *crash_if_asked(void *asked)
{
    if (asked)
        null_now(NULL, 0);
    return NULL;
}

HARNESS(threads)
{
    pthread_t thread;

    pthread_create(&thread, NULL, crash_if_asked, size && data[0] == '!' ? &thread : NULL);
    return pthread_join(thread, NULL);
}

/* Fills the start of every shared mapping that it can write to. */
HARNESS(scribble)
{
    FILE *maps = size && data[0] == '?' ? fopen("/proc/self/maps", "r") : NULL;
    char line[512], access[8];
    size_t start, end;

    while (maps && fgets(line, sizeof line, maps))
        if (sscanf(line, "%zx-%zx %4s", &start, &end, access) == 3 && strcmp(access, "rw-s") == 0)
            memset((void *)start, data[size - 1], end - start < 1 << 22 ? end - start : 1 << 22);
    if (maps)
        fclose(maps);
    return null(data, size);
}

APART static void first_bug(const uint8_t *data)
{
    for (int i = 0; i < data[1] % 8; i++)
        sink += data[0] > i ? i : data[0] < 3 ? sink : sink > 9 ? 2 : 3;
    abort();
}

HARNESS(two_bugs)
{
    if (size >= 2 && data[0] < 128)
        first_bug(data);
    if (size >= 8 && memcmp(data, "\xf0second", 7) == 0)
        null_now(data, size);
    return 0;
}

HARNESS(needle)
{
    if (memmem(data, size, "needle", 6))
        abort();
    return 0;
}

/* Fails only after many other inputs, so never in a fresh process. */
HARNESS(worn_out)
{
    static int runs;

    if (++runs == 500)
        abort();
    return 0;
}

HARNESS(reject)
{
    harmless(data, size);
    return size && data[0] == 'k' ? 0 : -1;
}

CHOOSE_AMONG(CHOICE(harmless), CHOICE(null), CHOICE(overread), CHOICE(overread_empty), CHOICE(leak),
             CHOICE(signed_overflow), CHOICE(hang), CHOICE(deaf_hang), CHOICE(slow), CHOICE(grow),
             CHOICE(recurse), CHOICE(leave), CHOICE(terminate), CHOICE(flood), CHOICE(close_all),
             CHOICE(leave_children), CHOICE(threads), CHOICE(scribble), CHOICE(two_bugs),
             CHOICE(needle), CHOICE(worn_out), CHOICE(reject))
