/*
 * meter [-u PATTERN [-r PROGRAM] [-g REGEX]] SECONDS REPORT COMMAND...
 *
 * Runs a command until it and its descendants have used SECONDS of CPU time, or until a file
 * matches PATTERN and has a line that matches REGEX, then interrupts it. With -r the line is looked
 * for in what PROGRAM prints when it is given that file. REPORT gets one line: CPU seconds, wall
 * seconds, 1 if the pattern matched, and the peak resident megabytes of the command's own process.
 */
#include <glob.h>
#include <regex.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/cpu_time.h"
#include "common/base/clock.h"

struct job {
    const char *pattern, *replay;
    size_t replayed; /* files, in the order of their names */
    regex_t wanted;
    double limit, cpu, megabytes;
    bool matched;
    pid_t pid;
};

static bool has_line(const struct job *job, const char *path)
{
    setenv("METER_FILE", path, 1);

    FILE *file =
        job->replay ? popen("\"$METER_PROGRAM\" \"$METER_FILE\" 2>&1", "r") : fopen(path, "r");
    char line[1024];
    bool found = false;

    while (file && !found && fgets(line, sizeof line, file))
        found = regexec(&job->wanted, line, 0, NULL, 0) == 0;
    if (file)
        (job->replay ? pclose : fclose)(file);
    return found;
}

static bool matches(struct job *job)
{
    glob_t paths;
    bool found = false;

    if (!job->pattern || glob(job->pattern, GLOB_BRACE, NULL, &paths) != 0)
        return false;
    for (size_t i = job->replayed; i < paths.gl_pathc && !found; i++)
        found = has_line(job, paths.gl_pathv[i]);
    job->replayed = job->replay ? paths.gl_pathc : 0;
    globfree(&paths);
    return found;
}

static void watch(struct job *job)
{
    siginfo_t ended = {0};

    while (!ended.si_pid && !job->matched && job->cpu < job->limit) {
        /* Often at first, since some bugs fall in milliseconds. */
        const struct timespec pause = clock_timespec((job->cpu < 1 ? 2 : 25) * MILLISECOND);
        char text[4096];

        nanosleep(&pause, NULL);
        waitid(P_PID, (id_t)job->pid, &ended, WEXITED | WNOHANG | WNOWAIT);

        const char *peak = strstr(read_proc(job->pid, "status", text), "VmHWM:");
        double cpu = tree_seconds(job->pid);

        job->cpu = cpu > job->cpu ? cpu : job->cpu;
        job->megabytes = peak ? strtod(peak + strlen("VmHWM:"), NULL) / 1024 : job->megabytes;
        job->matched = matches(job);
    }
}

int main(int argc, char **argv)
{
    struct job job = {0};
    uint64_t start = clock_now();
    const char *regex = "";

    for (int option; (option = getopt(argc, argv, "+u:r:g:")) != -1;)
        *(option == 'u' ? &job.pattern : option == 'r' ? &job.replay : &regex) = optarg;
    if (argc - optind < 3 || regcomp(&job.wanted, regex, REG_EXTENDED | REG_NOSUB) != 0)
        return fputs("usage: see the top of bench/meter.c\n", stderr), 2;
    if (job.replay)
        setenv("METER_PROGRAM", job.replay, 1);
    job.limit = strtod(argv[optind], NULL);
    job.pid = fork();
    if (job.pid == 0) {
        signal(SIGINT, SIG_DFL);
        execvp(argv[optind + 2], argv + optind + 2);
        _exit(127);
    }
    watch(&job);

    double wall = clock_seconds(clock_now() - start);
    FILE *report = fopen(argv[optind + 1], "w");

    kill(job.pid, SIGINT);
    waitpid(job.pid, NULL, 0);
    if (!report)
        return perror(argv[optind + 1]), 2;
    fprintf(report, "%.3f %.3f %d %.0f\n", job.cpu, wall, job.matched, job.megabytes);
    return fclose(report) != 0;
}
