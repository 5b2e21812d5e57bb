/*
 * Cannot be reused, for the reason that its first argument names. It counts its starts and its runs
 * in the file that TALLY names, which is opened before main().
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int tally;
static int *last_process; /* in a file, and so it outlives a run */
static int *steps;        /* in shared memory, which must not */

__attribute__((constructor)) static void set_up(void)
{
    tally = open(getenv("TALLY"), O_WRONLY | O_APPEND | O_CREAT, 0600);
    steps = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    int file = memfd_create("last", 0);

    ftruncate(file, 4096);
    last_process = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

static void *idle(void *argument)
{
    return argument;
}

static void misbehave(const char *way)
{
    int was_here = *last_process == getpid();
    pthread_t thread;

    *last_process = getpid();
    if (strcmp(way, "thread") == 0 && pthread_create(&thread, NULL, idle, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(way, "child") == 0 && fork() == 0)
        _exit(0);
    if (strcmp(way, "limit") == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){500, 500});
    if (strcmp(way, "protect") == 0)
        mprotect(last_process, 4096, PROT_READ);
    if (strcmp(way, "group") == 0)
        setpgid(0, 0);
    if (strcmp(way, "edit") == 0 && system("$EDITOR && $VISUAL && $PAGER marker") != 0)
        abort();
    if (strcmp(way, "crash") == 0 && was_here)
        abort();
    wait(NULL);
}

/* This can be reused, though it looks as if it could not. */
static void lock_and_unmap(int file)
{
    int again = open("marker", O_RDONLY);
    sigset_t all, before;

    if (flock(again, LOCK_EX | LOCK_NB) < 0 || close(again) < 0 || flock(file, LOCK_EX) < 0)
        abort();
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

int main(int argc, char **argv)
{
    char data[8] = "", settings[2] = "";
    int own_file = open("marker", O_RDONLY);

    dprintf(tally, "start\n");
    ++*steps;
    if (argc != 3 || read(open(argv[2], O_RDONLY), data, sizeof data) < 0)
        return 1;
    dprintf(tally, "run\n");
    if (read(own_file, settings, 1) != 1 || ++*steps != 2)
        abort();
    if (strcmp(argv[1], "lock") == 0)
        lock_and_unmap(own_file);
    misbehave(argv[1]);
    if (getenv("WITH_BUG") && memcmp(data, "oak!", 4) == 0)
        *(volatile int *)0 = 1;
    return 0;
}
