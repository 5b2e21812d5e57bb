/*
 * meter [-u PATTERN [-g REGEX]] [-m SECONDS,... -x SHELL_COMMAND] SECONDS REPORT COMMAND...
 *
 * Runs a command until it and its descendants have used SECONDS of CPU time, or until a file
 * matches PATTERN and has a line that matches REGEX, then interrupts it. At each mark it runs
 * SHELL_COMMAND, with the mark as $1, off the clock. REPORT gets one line: CPU seconds, wall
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
    const char *pattern, *marks, *at_mark;
    regex_t wanted;
    double limit, cpu, megabytes;
    bool matched;
    pid_t pid;
};

static bool has_line(const char *path, const regex_t *wanted)
{
    FILE *file = fopen(path, "r");
    char line[1024];
    bool found = false;

    while (file && !found && fgets(line, sizeof line, file))
        found = regexec(wanted, line, 0, NULL, 0) == 0;
    if (file)
        fclose(file);
    return found;
}

static bool matches(const struct job *job)
{
    glob_t paths;
    bool found = false;

    if (!job->pattern || glob(job->pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &paths) != 0)
        return false;
    for (size_t i = 0; i < paths.gl_pathc && !found; i++)
        found = has_line(paths.gl_pathv[i], &job->wanted);
    globfree(&paths);
    return found;
}

static void pass_marks(struct job *job)
{
    char *end, mark[32];

    while (*job->marks && strtod(job->marks, &end) <= job->cpu) {
        snprintf(mark, sizeof mark, "%.*s", (int)(end - job->marks), job->marks);
        job->marks = end + (*end != '\0');

        pid_t shell = fork();

        if (shell == 0)
            _exit(execl("/bin/sh", "sh", "-c", job->at_mark, "sh", mark, (char *)NULL));
        waitpid(shell, NULL, 0);
    }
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
        pass_marks(job);
    }
}

int main(int argc, char **argv)
{
    struct job job = {.marks = ""};
    uint64_t start = clock_now();
    const char *regex = "";

    for (int option; (option = getopt(argc, argv, "+u:g:m:x:")) != -1;)
        *(option == 'u'   ? &job.pattern
          : option == 'g' ? &regex
          : option == 'm' ? &job.marks
                          : &job.at_mark) = optarg;
    if (argc - optind < 3 || regcomp(&job.wanted, regex, REG_EXTENDED | REG_NOSUB) != 0)
        return fputs("usage: see the top of bench/meter.c\n", stderr), 2;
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
