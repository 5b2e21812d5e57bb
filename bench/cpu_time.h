/* The CPU time of a tree of processes that is still running. */
#ifndef GIMLET_BENCH_CPU_TIME_H
#define GIMLET_BENCH_CPU_TIME_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static inline const char *read_proc(pid_t pid, const char *name, char text[4096])
{
    snprintf(text, 4096, "/proc/%d/task/%d/%s", (int)pid, (int)pid, name);

    FILE *file = fopen(text, "r");

    text[file ? fread(text, 1, 4095, file) : 0] = '\0';
    if (file)
        fclose(file);
    return text;
}

/* Its own time, that of the children that it has reaped, and that of the living ones. */
static inline double tree_seconds(pid_t pid)
{
    const int fields_before_children = 14;
    struct timespec own = {0};
    char text[4096], *at = strrchr(read_proc(pid, "stat", text), ')');
    clockid_t clock;

    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &own);

    double seconds = (double)own.tv_sec + (double)own.tv_nsec * 1e-9;

    for (int i = 0; at && i < fields_before_children; i++)
        at = strchr(at + 1, ' ');
    for (int i = 0; at && i < 2; i++)
        seconds += strtod(at, &at) / (double)sysconf(_SC_CLK_TCK);
    read_proc(pid, "children", text);
    at = text;
    for (long child; (child = strtol(at, &at, 10));)
        seconds += tree_seconds((pid_t)child);
    return seconds;
}

#endif
