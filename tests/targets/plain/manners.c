/*
 * Does what its first argument says, and then crashes if its input starts with "BUG!". All of them
 * are harmless unless the tracer gets in the way.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "input.h"

static volatile int caught;
static sigjmp_buf recovery;

__attribute__((noinline)) static void *judge(void *unused)
{
    unsigned word;

    memcpy(&word, input, sizeof word);
    if (word == 0x21475542)
        *(volatile int *)8 = 0;
    return unused;
}

static void count(int number)
{
    if (number == SIGTRAP || input[9])
        caught++;
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void handle(void)
{
    signal(SIGTRAP, count);
    signal(SIGILL, recover);
    for (volatile int i = 0; i < 2; i++) {
        __asm__ volatile("int3");
        if (!sigsetjmp(recovery, 1))
            __builtin_trap();
    }
    if (caught != 2)
        abort();
}

static void block(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    if (input[9] != 'x')
        sigprocmask(SIG_SETMASK, NULL, &all);
    if (!sigismember(&all, SIGTRAP))
        abort();
}

static void ignore(void)
{
    signal(SIGTRAP, SIG_IGN);
    if (input[9] != 'x')
        raise(SIGTRAP);
}

static void in_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, judge, NULL);
    pthread_join(thread, NULL);
    exit(0);
}

/* One child outlives the run. */
static void in_child(void)
{
    int status;

    if (fork() == 0)
        pause();

    pid_t child = fork();

    if (child == 0)
        _exit(judge(NULL) != NULL);
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    exit(0);
}

/* The place of a library that has been closed is taken by data, which must stay as it is. */
static void in_library(void)
{
    void *library = dlopen("./libcheck.so", RTLD_NOW);
    char *page = (char *)((size_t)dlsym(library, "check") & ~(size_t)4095);

    dlclose(library);
    page = mmap(page, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    void (*check)(const char *) = dlsym(dlopen("./libcheck.so", RTLD_NOW), "check");

    if (!memchr(page, 0xcc, 4096))
        check(input);
    exit(0);
}

/* Crashes only if there is a trap in code that never runs. */
static void inspect_self(void)
{
    if (*(volatile unsigned char *)(size_t)in_library == 0xcc)
        abort();
    exit(0);
}

__attribute__((noinline)) static void spin(void)
{
    for (;;)
        caught++;
}

__attribute__((noinline)) static void hoard(void)
{
    for (;;)
        caught += *(char *)memset(malloc(1 << 20), caught, 1 << 20);
}

__attribute__((noinline)) static void recurse(void)
{
    if (caught >= 0)
        recurse();
    caught++;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*act)(void);
    } manners[] = {{"handle", handle},     {"block", block},   {"ignore", ignore},
                   {"thread", in_thread},  {"fork", in_child}, {"dlopen", in_library},
                   {"vain", inspect_self}, {"spin", spin},     {"hoard", hoard},
                   {"recurse", recurse}};

    if (read_input(argc - 1, argv + 1) < 12)
        return 1;
    for (size_t i = 0; i < sizeof manners / sizeof *manners; i++)
        if (strcmp(argv[1], manners[i].name) == 0)
            manners[i].act();
    judge(NULL);
    return 0;
}
