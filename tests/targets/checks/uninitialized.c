/* An input starts with the name of one use of uninitialised memory, or of a harmless likeness. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#define APART __attribute__((noipa))

struct padded {
    char tag;
    long value;
};

static volatile int sink;
static void *(*allocate)(size_t) = malloc;

APART static void set_first(char *bytes)
{
    bytes[0] = 1;
}

APART static void on_heap(void)
{
    char *unrelated = allocate(32);
    char *row = allocate(64); /* heap origin */

    set_first(row);
    if (row[40] > 10) /* heap use */
        sink++;
    free(row);
    free(unrelated);
}

APART static void after_growth(void)
{
    char *row = realloc(calloc(8, 1), 4000);

    set_first(row);
    if (row[3000])
        sink++;
    free(row);
}

APART static void on_stack(void)
{
    char row[64];

    set_first(row);
    if (row[40]) /* stack use */
        sink++;
}

APART static void in_register(int is_known)
{
    int status;

    if (is_known)
        status = sink;
    for (int i = 0; i < 2; i++)
        if (sink == 12345)
            status = sink;
    if (status < 0)
        sink++;
}

APART static void in_output(void)
{
    char row[8];

    set_first(row);
    printf("%d %d\n", row[0], row[5]);
}

APART static void as_pointer(void)
{
    size_t *offsets = allocate(64);

    set_first((char *)offsets);
    sink = ((char *)offsets)[offsets[3] << 32];
    free(offsets);
}

/* None of the usual fills takes these three branches. */
APART static void against_constant(void)
{
    int *modes = allocate(16);

    set_first((char *)modes);
    if (modes[3] == 7)
        sink++;
    free(modes);
}

APART static void against_cases(void)
{
    short tags[8];

    set_first((char *)tags);
    switch (tags[5]) {
    case 300:
        sink++;
        break;
    case 500:
        puts("");
        break;
    case 900:
        sink = 0;
    }
}

APART static void against_signature(void)
{
    char header[16];

    set_first(header);
    if (memcmp(header, "\1MAGIC", 6) == 0)
        sink++;
}

APART static void copy_padding(void)
{
    struct padded *from = allocate(sizeof *from), to;

    from->tag = 1;
    from->value = 2;
    memcpy(&to, from, sizeof to);
    set_first(&to.tag);
    if (to.value == 2)
        sink++;
    free(from);
}

APART static void go_by_chance(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    if (now.tv_nsec / 1000 % 2)
        sink++;
}

APART static void after_random_seed(void)
{
    unsigned seed = 0;

    getrandom(&seed, sizeof seed, 0);
    for (seed = (seed ^ (unsigned)time(NULL)) % 64; seed; seed--)
        sink++;
    on_stack();
}

/* Too hard for a short search, so each test sees only what its seeds name. */
static unsigned scramble(const unsigned char *word)
{
    unsigned bits;

    memcpy(&bits, word, sizeof bits);
    return bits * 2654435761U;
}

#define IS(a, b, c, d)                                                                             \
    (size >= 4 && scramble(data) == (a | b << 8 | c << 16 | d << 24) * 2654435761U)

int parse(const unsigned char *data, size_t size)
{
    if (IS('H', 'E', 'A', 'P'))
        on_heap();
    if (IS('G', 'R', 'O', 'W'))
        after_growth();
    if (IS('S', 'T', 'A', 'K'))
        on_stack();
    if (IS('R', 'E', 'G', 'I'))
        in_register(0);
    if (IS('O', 'U', 'T', 'P'))
        in_output();
    if (IS('P', 'O', 'I', 'N'))
        as_pointer();
    if (IS('C', 'O', 'N', 'S'))
        against_constant();
    if (IS('C', 'A', 'S', 'E'))
        against_cases();
    if (IS('S', 'I', 'G', 'N'))
        against_signature();
    if (IS('B', 'O', 'T', 'H')) {
        on_heap();
        on_stack();
    }
    if (IS('S', 'E', 'E', 'D'))
        after_random_seed();
    if (IS('p', 'a', 'd', 'd'))
        copy_padding();
    if (IS('c', 'o', 'i', 'n'))
        go_by_chance();
    return 0;
}
