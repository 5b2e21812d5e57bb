/* Harnesses whose bugs hide: behind a handler, in a child, across runs, or behind an older bug. */
#include <assert.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "choose.h"

#define APART __attribute__((noinline, noipa))

static volatile int sink;
static void *volatile kept;
static int *volatile nothing;

static int starts_with(const uint8_t *data, size_t size, char letter)
{
    return size && data[0] == letter;
}

APART static void write_first(void)
{
    nothing[1] = 1;
}

APART static void write_second(void)
{
    nothing[2] = 2;
}

static int write_wildly(const uint8_t *data, size_t size)
{
    if (starts_with(data, size, 'A'))
        write_first();
    if (starts_with(data, size, 'B'))
        write_second();
    return 0;
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

HARNESS(raising_handler)
{
    signal(SIGSEGV, raise_again);
    return write_wildly(data, size);
}

HARNESS(exiting_handler)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = _exit}, NULL);
    return write_wildly(data, size);
}

static void open_page(int number)
{
    mprotect(kept, 1, PROT_READ | PROT_WRITE);
}

HARNESS(mending_handler)
{
    kept = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, open_page);
    *(volatile char *)kept = 1;
    assert(signal(SIGSEGV, SIG_DFL) == open_page);
    return munmap(kept, 1);
}

HARNESS(in_child)
{
    if (fork() == 0)
        _exit(write_wildly(data, size));
    wait(NULL);
    return 0;
}

HARNESS(leak_across_runs)
{
    kept = malloc(16);
    return 0;
}

APART static void leak_much(void)
{
    kept = malloc(1000);
    kept = NULL;
}

APART static void leak_little(void)
{
    kept = malloc(10);
    kept = NULL;
}

HARNESS(two_leaks)
{
    leak_much();
    if (starts_with(data, size, 'N'))
        leak_little();
    return 0;
}

APART static int add(int a, int b)
{
    return a + b;
}

APART static int shift(int by)
{
    return 1 << by;
}

HARNESS(behind_undefined)
{
    sink = add(INT_MAX, 1);
    if (size > 4 && memcmp(data, "wide", 4) == 0)
        sink = shift(data[4]);
    if (size > 4 && memcmp(data, "over", 4) == 0)
        sink = data[size];
    return 0;
}

/* Every input takes the second call, and only a few overflow in it. */
HARNESS(second_caller)
{
    if (starts_with(data, size, 'A'))
        sink = add(INT_MAX, 1);
    sink = add(INT_MAX - 250, size > 1 ? data[1] : 0);
    return 0;
}

HARNESS(two_conditions)
{
    assert(size < 2 || (data[0] != 'A' && data[1] != 'B'));
    return 0;
}

APART static void on_the_way(const uint8_t *data)
{
    if (data[0] == 'w' && (sink = 1) && data[1] == 'x' && (sink = 2) && data[2] == 'y' &&
        (sink = 3) && data[3] == 'z')
        abort();
}

HARNESS(before_crash)
{
    if (size < 8 || memcmp(data, "note", 4) != 0)
        return 0;
    on_the_way(data + 4);
    write_first();
    return 0;
}

HARNESS(slow_setup)
{
    static int is_ready;

    while (!is_ready && clock() < CLOCKS_PER_SEC * 3 / 10)
        continue;
    is_ready = 1;
    return write_wildly(data, size);
}

HARNESS(stateful)
{
    static int runs;

    if (++runs == 50)
        write_first();
    return 0;
}

CHOOSE_AMONG(CHOICE(raising_handler), CHOICE(exiting_handler), CHOICE(mending_handler),
             CHOICE(in_child), CHOICE(leak_across_runs), CHOICE(two_leaks),
             CHOICE(behind_undefined), CHOICE(second_caller), CHOICE(two_conditions),
             CHOICE(before_crash), CHOICE(slow_setup), CHOICE(stateful))
