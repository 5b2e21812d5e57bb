/* Every kind of branch, steered by the input. Unless HARMLESS, a '!' crashes it. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "input.h"

#define APART __attribute__((noinline))

static volatile unsigned total;
static jmp_buf escape;

APART static unsigned twice(unsigned n)
{
    return n & 1 ? 2 * n : total;
}

APART static unsigned collatz(unsigned n)
{
    unsigned steps = 0;

    for (; n > 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

APART static unsigned nested(unsigned n)
{
    for (unsigned i = 0; i < n; i++) {
        for (unsigned j = 0; j < i % 7; j++)
            if (total % 5 == j || i == 90)
                total += j;
        if (i > 100 && total % 3 == 0)
            total ^= i;
    }
    return total;
}

APART static unsigned fibonacci(unsigned n)
{
    n %= 8;
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static unsigned (*const operations[])(unsigned) = {twice, collatz, nested, fibonacci};

static void on_signal(int number)
{
    for (int i = 0; i < number; i++)
        total += total & 1 ? 3 : collatz(total % 16);
}

static int compare(const void *a, const void *b)
{
    return *(const char *)a < *(const char *)b ? -1 : *(const char *)a > *(const char *)b;
}

APART static void interpret(const char *at)
{
    static const void *const labels[] = {&&add, &&shift, &&stop, &&add};

    goto *labels[*at++ & 3];
add:
    if (total & 4)
        total += 5;
    goto *(*at ? labels[*at++ & 3] : &&stop);
shift:
    total <<= 1;
    goto *(*at ? labels[*at++ & 3] : &&stop);
stop:
    return;
}

APART static void step(char *at)
{
    struct timespec now;

    switch (*at) {
    case 'a':
        if (at[1] == 'a')
            break;
        /* fall through */
    case 'b':
        total += operations[at[1] & 3]((unsigned char)at[1]);
        break;
    case 'c':
        raise(SIGUSR1);
        break;
    case 'd':
        qsort(at, 4, 1, compare);
        break;
    case 'e':
        interpret(at + 1);
        break;
    case 'f':
        longjmp(escape, 1);
    case 'h':
        clock_gettime(CLOCK_MONOTONIC, &now);
        break;
    default:
#ifndef HARMLESS
        if (*at == '!')
            *(volatile unsigned *)(size_t)(total & 8) = total;
#endif
        total += *at > 'z' || *at < '0';
    }
}

int main(int argc, char **argv)
{
    size_t size = read_input(argc, argv);

    signal(SIGUSR1, on_signal);
    for (volatile size_t i = 0; i < size && i < 200; i++)
        if (!setjmp(escape))
            step(input + i);
    return 0;
}
