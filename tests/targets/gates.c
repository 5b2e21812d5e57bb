/* Code behind branches of every kind. Tests find its lines by the @words in the comments. */
#include <setjmp.h>

#include "choose.h"

static volatile int sink;

#define TWO_BLOCKS(x)                                                                              \
    if (sink == x)                                                                                 \
    sink++
#define EIGHT_BLOCKS(x)                                                                            \
    TWO_BLOCKS(x);                                                                                 \
    TWO_BLOCKS(x + 1);                                                                             \
    TWO_BLOCKS(x + 2);                                                                             \
    TWO_BLOCKS(x + 3)

static void large(void)
{
    EIGHT_BLOCKS(10); /* @large */
    EIGHT_BLOCKS(20);
}

static void medium(void)
{
    EIGHT_BLOCKS(30);
}

void orphan(void) /* @orphan */
{
    EIGHT_BLOCKS(40);
}

static uint32_t word_at(const uint8_t *data)
{
    uint32_t word;

    memcpy(&word, data, sizeof word);
    return word;
}

static uint32_t scramble(uint32_t word)
{
    return (word * 2654435761U) ^ (word >> 7);
}

HARNESS(ranks)
{
    if (size < 8)
        return 0;
    if (data[7] == 'q') /* @small_gate */
        TWO_BLOCKS(1);
    if (scramble(word_at(data)) == 0x5eed1234) /* @large_gate */
        large();
    /* </script><script>document.title = 'owned'</script> */
    if (size > 2 &&                        /* The second operand has a line of its own. */
        scramble(word_at(data + 4)) == 77) /* @medium_gate */
        medium();
    return 0;
}

HARNESS(failures)
{
#pragma gimlet error
    if (size == 1000)         /* @error_gate */
        large();              /* @error_branch */
    if (size && data[0] == 1) /* @plain_gate */
        medium();
    return 0;
}

HARNESS(values)
{
    if (size < 8)
        return 0;
    if (word_at(data) == 1000) /* @number */
        sink = 1;
    if (memcmp(data + 4, "RIFF", 4) == 0) /* @bytes */
        sink = 2;
    if (data[4] >= '0' && data[4] <= '9') /* @range */
        sink = 3;
    if (__builtin_expect((int8_t)data[5] < -100, 0)) /* @hinted */
        sink = 4;
    switch (data[6]) { /* @choice */
    case 'z':
        sink = 5;
        break;
    case 'a':
        sink = 6;
    }
    return 0;
}

int level, mode;

HARNESS(causes)
{
    if (level == 3) /* @option */
        sink = 1;
    if (getenv("GATES_DEBUG")) /* @environment */
        sink = 2;
    if (size > 3 && data[3] == 7) /* @byte */
        mode = 1;
    if (mode) /* @indirect */
        sink = 3;

    char *volatile memory = malloc(16);

    if (!memory) /* @allocation */
        return 0;
    free(memory);
    return 0;
}

HARNESS(wraps)
{
    (void)data, (void)size;
    for (volatile int i = 0; i < 256; i++)
        sink++; /* @loop */
    return 0;
}

static void fault(volatile int *pointer)
{
    sink = 1;     /* @before_fault */
    *pointer = 1; /* @fault */
    sink = 2;     /* @after_fault */
}

HARNESS(crashes)
{
    if (size && data[0] == '!') {
        fault((volatile int *)(size - 1)); /* @faulty_call */
        sink = 3;                          /* @after_faulty_call */
    }
    return 0;
}

static void store(volatile int *pointer)
{
    *pointer = 1;
    sink = 2; /* @after_store */
}

HARNESS(relapses)
{
    (void)data;
    store(&sink);
    sink = 3; /* @between_stores */
    store((volatile int *)(size - 1));
    sink = 4; /* @after_stores */
    return 0;
}

static jmp_buf landing;

static void leave_if(int wanted)
{
    if (wanted)
        longjmp(landing, 1);
}

static void leaves(int wanted)
{
    leave_if(wanted); /* @leaving */
    sink = 1;         /* @after_leaving */
}

HARNESS(jumps)
{
    if (!setjmp(landing))
        leaves(size && data[0] == 'j');
    return 0;
}

static short first_handler(short value)
{
    return value;
}

static short second_handler(short value)
{
    EIGHT_BLOCKS(50);
    return value;
}

HARNESS(pointers)
{
    static short (*const handlers[])(short) = {first_handler, second_handler};
    static void *const labels[] = {&&even, &&odd};

    sink = handlers[size && data[0] == '2'](0); /* @dispatch */
    goto *labels[size % 2];
even:
    return sink = 0;
odd: /* @odd */
    sink = 1;
    return 0;
}

CHOOSE_AMONG(CHOICE(ranks), CHOICE(failures), CHOICE(values), CHOICE(causes), CHOICE(wraps),
             CHOICE(crashes), CHOICE(relapses), CHOICE(jumps), CHOICE(pointers))
