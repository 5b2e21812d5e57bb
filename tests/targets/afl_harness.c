/* The ways in which AFL harnesses are written. Define BUFFER, LOOP or neither. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if !defined __AFL_HAVE_MANUAL_CONTROL || !defined __AFL_INIT || !defined __AFL_LOOP ||            \
    !defined __AFL_FUZZ_TESTCASE_LEN
#error "these must be macros"
#endif

__AFL_FUZZ_INIT()

static void parse(const unsigned char *data, size_t size)
{
    printf("%zu bytes\n", size);
    if (size >= 6 && memcmp(data, "magic", 5) == 0 && data[5] == '!')
        abort();
}

static inline void parse_stream(void)
{
    unsigned char data[64];
    ssize_t size = read(STDIN_FILENO, data, sizeof data);

    parse(data, size > 0 ? (size_t)size : 0);
}

int main(void)
{
    FILE *starts = fopen("starts", "a");

    fputs("start\n", starts);
    fclose(starts);
    __AFL_INIT();
#if defined BUFFER
    unsigned char *data = __AFL_FUZZ_TESTCASE_BUF;

    while (__AFL_LOOP(1000))
        parse(data, __AFL_FUZZ_TESTCASE_LEN);
#elif defined LOOP
    while (__AFL_LOOP(1000))
        parse_stream();
#else
    parse_stream();
#endif
    return 0;
}
