/* A library whose answer to a failed call is chosen with -DANSWER=NAME. */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noipa))

static void *volatile kept;
static void *(*allocate)(size_t) = malloc;

APART static void *wrapper(size_t size)
{
    void *memory = allocate(size);

    kept = NULL;
    return memory;
}

APART int loses_buffer(void)
{
    char *volatile buffer = NULL;

    for (volatile size_t size = 4; size < 64; size *= 2) {
        buffer = realloc(buffer, size);
        if (buffer == NULL) {
            fputs("out of memory\n", stderr);
            return -1;
        }
    }
    free(buffer);
    return 0;
}

APART int clean(void)
{
    char *first = wrapper(8);

    if (first == NULL) {
        fprintf(stderr, "error: out of memory\n"); /* handler */
        return -1;
    }
    free(first);
    return 0;
}

APART int frees_twice(void)
{
    char *first = wrapper(8);

    if (first == NULL)
        return -1;

    char *second = wrapper(16); /* failed call */
    int status = 0;

    if (second == NULL) {
        fprintf(stderr, "error: out of memory\n");
        free(kept = first);
        status = -1;
    }
    free(second);
    free(first);
    return status;
}

APART int leaks(void)
{
    char *first = wrapper(8);

    if (first == NULL)
        return -1;

    FILE *file = fopen("/dev/null", "r");

    if (file == NULL) {
        perror("cannot open");
        return -1;
    }
    fclose(file);
    free(first);
    return 0;
}

APART int on_last_call(void)
{
    char *rows[5];

    for (int i = 0; i < 5; i++) {
        if ((rows[i] = wrapper(8)) == NULL) {
            fprintf(stderr, "error: out of memory\n");
            for (int j = i == 4 ? 4 : i - 1; j >= 0; j--) {
                *(volatile char *)rows[j] = 0;
                free(rows[j]);
            }
            return -1;
        }
    }
    for (int i = 0; i < 5; i++)
        free(rows[i]);
    return 0;
}

APART int gives_up(void)
{
    char *first = wrapper(8), *second = wrapper(16);

    if (first == NULL) {
        fprintf(stderr, "error: out of memory\n");
        exit(1);
    }
    if (second == NULL) {
        fprintf(stderr, "error: out of memory\n");
        abort();
    }
    free(first);
    free(second);
    return 0;
}

APART int never_checks(void)
{
    volatile char *first = wrapper(8);

    first[0] = 1;
    free((void *)first);
    return 0;
}

/* These two are for harnesses that are at fault themselves. */

APART int *counter_create(void)
{
    int *counter = wrapper(sizeof *counter);

    if (counter == NULL) {
        fprintf(stderr, "error: out of memory\n");
        return NULL;
    }
    *counter = 0;
    return counter;
}

APART void counter_add(int *counter)
{
    ++*counter;
}

int parse(const unsigned char *data, size_t size)
{
    return size && data[0] == 'x' ? ANSWER() : 0;
}
