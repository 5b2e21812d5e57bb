/*
 * Leaves behind every kind of state that a process has, and aborts if it finds any at its start.
 * Each run adds the id of its process to the file that TALLY names.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

static int runs, farewells;
static char large[1 << 22];
static __thread int per_thread = 7;
static char *early, *volatile kept;
static char *pages;
static FILE *settings;
static jmp_buf way_out;

__attribute__((constructor)) static void set_up(void)
{
    early = strdup("early");
    pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pages[99] = pages[4099] = 1;
    settings = fopen("marker", "r");
    umask(022);
}

__attribute__((destructor)) static void tear_down(void)
{
    free(early);
}

static void say_farewell(void)
{
    REQUIRE(farewells++ == 0);
}

static void require_new_process(int argc, char **argv)
{
    REQUIRE(runs++ == 0 && per_thread++ == 7 && strcmp(early, "early") == 0);
    REQUIRE(optind == 1 && getopt(argc, argv, "v") == 'v' && rand() == 1804289383);
    REQUIRE(!getenv("LEFT_BEHIND") && strcmp(setlocale(LC_ALL, NULL), "C") == 0);
    REQUIRE(dup(0) == 5 && fileno(stdout) == 1 && write(1, "", 0) == 0);
    REQUIRE(access("marker", R_OK) == 0 && access("made", F_OK) < 0);
    REQUIRE(signal(SIGUSR1, SIG_IGN) == SIG_DFL && alarm(100) == 0 && umask(0) == 022);
    REQUIRE(fgetc(settings) == 'm' && pages[99] && pages[4099]);
    REQUIRE(!(fcntl(1, F_GETFL) & O_NONBLOCK) && fcntl(1, F_SETFL, O_NONBLOCK) == 0);
    REQUIRE(fegetround() == FE_TONEAREST);
    for (size_t at = 0; at < sizeof large; at += 1 << 16)
        REQUIRE(!large[at]);
}

static void leave_state(const unsigned char *data)
{
    early[0] = 'E';
    large[(data[1] % 64) << 16] = 1;
    kept = malloc((size_t)1 << data[2] % 20);
    *kept = 1;
    if (data[3] & 1)
        *(char *)mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    if (data[3] & 2)
        mprotect(mmap(NULL, 4096, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096, PROT_READ);
    madvise(pages, 4096, MADV_DONTNEED);
    mmap(pages + 4096, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
         0);
    REQUIRE(!pages[99] && !pages[4099]);
    setenv("LEFT_BEHIND", "1", 1);
    setlocale(LC_ALL, "C.UTF-8");
    fesetround(FE_UPWARD);
    atexit(say_farewell);
    fclose(stdout);
    REQUIRE(mkdir("made", 0700) == 0 && chdir("made") == 0);
}

static void descend(int depth, int way)
{
    volatile char frame[512] = {0};

    if (depth)
        descend(depth - 1 + frame[0], way);
    else if (way == 0)
        exit(3);
    else if (way == 1)
        _exit(4);
    else if (way == 2)
        longjmp(way_out, 1);
}

int main(int argc, char **argv)
{
    static unsigned char data[8];

    /* First, so that all the rest is part of every run. */
    dprintf(open(getenv("TALLY"), O_WRONLY | O_APPEND | O_CREAT, 0600), "%d\n", (int)getpid());
    require_new_process(argc, argv);

    FILE *input = optind < argc ? fopen(argv[optind], "rb") : stdin;

    REQUIRE(!data[0] && fread(data, 1, sizeof data, input) <= sizeof data);
    leave_state(data);
    if (getenv("WITH_BUG") && memcmp(data + 4, "oak!", 4) == 0)
        *(volatile int *)0 = 1;
    if (!setjmp(way_out))
        descend(data[1] * 2, data[0] % 4);
    return 0;
}
