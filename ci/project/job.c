#include "ci/project/job.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "fuzzer/exec/subreaper.h"

#define PROGRESS_PERIOD (10 * SECOND)

enum {
    LOG_BYTES_READ = 1 << 20,
    LINES_QUOTED = 12,
    LONGEST_QUOTE = 300,
    LONGEST_PROGRESS = 60,
    POLL_MILLISECONDS = 50,
};

static void set_variable(string_array *environment, const char *setting)
{
    size_t length = strcspn(setting, "=");

    for (uint32_t i = environment->count; i--;) {
        char **old = &environment->items[i];

        if (strncmp(*old, setting, length) == 0 && (*old)[length] == '=') {
            free(*old);
            *old = environment->items[--environment->count];
        }
    }
    if (setting[length])
        array_push(environment, string_copy(setting));
}

static void make_environment(const struct job *job, string_array *environment)
{
    char *here = string_format("PWD=%s", job->directory);

    for (char **variable = environ; *variable; variable++)
        array_push(environment, string_copy(*variable));
    set_variable(environment, here);
    array_each(setting, job->variables)
        set_variable(environment, *setting);
    array_push(environment, NULL);
    free(here);
}

void log_read(const char *log, struct buffer *text)
{
    int fd = open(log, O_RDONLY | O_CLOEXEC);
    off_t start = MAX(lseek(fd, 0, SEEK_END) - LOG_BYTES_READ, 0);
    uint8_t *end = memory_resize(NULL, LOG_BYTES_READ, 1);
    ssize_t got = pread(fd, end, LOG_BYTES_READ, start);

    buffer_assign(text, (struct bytes){end, (size_t)MAX(got, 0)});
    free(end);
    if (fd >= 0)
        close(fd);
}

static bool is_a_diagnostic(struct bytes line)
{
    return memmem(line.data, line.size, " error: ", strlen(" error: ")) ||
           memmem(line.data, line.size, "undefined reference", strlen("undefined reference"));
}

/* A build that goes on after a compiler's error leaves that far from the end. */
void log_quote(const char *log, struct buffer *out)
{
    struct buffer text = {0};
    struct bytes rest, line;
    uint32_t count = 0, first = NONE;

    log_read(log, &text);
    for (rest = buffer_bytes(&text); text_next_line(&rest, &line); count++)
        first = first == NONE && is_a_diagnostic(line) ? count : first;
    first = MIN(first, count - MIN(count, (uint32_t)LINES_QUOTED));
    rest = buffer_bytes(&text);
    for (uint32_t i = 0; i < first + LINES_QUOTED && text_next_line(&rest, &line); i++)
        if (i >= first)
            buffer_printf(out, "\n| %.*s", (int)MIN(line.size, (size_t)LONGEST_QUOTE), line.data);
    buffer_free(&text);
}

static void show_progress(const struct job *job, uint64_t elapsed)
{
    struct buffer text = {0};
    struct bytes last = text_bytes(""), line;

    log_read(job->log, &text);
    for (struct bytes rest = buffer_bytes(&text); text_next_line(&rest, &line);)
        last = text_trim(line).size ? text_trim(line) : last;
    notice(&job->workshop->notices, "%s, %.0f s so far%s%.*s", job->activity,
           clock_seconds(elapsed), last.size ? ": " : "",
           (int)MIN(last.size, (size_t)LONGEST_PROGRESS), last.data);
    buffer_free(&text);
}

static int await(const struct job *job, const struct subreaper *subreaper, struct error *error)
{
    uint64_t start = clock_now(), next_progress = start + PROGRESS_PERIOD;
    int status;

    while (!subreaper_target_ended(subreaper, &status)) {
        uint64_t now = clock_now();

        if (job->workshop->interrupted && *job->workshop->interrupted)
            return error_set(error, "interrupted");
        if (job->time_limit && now - start > job->time_limit) {
            error_format(error, "did not end within %.0f s", clock_seconds(job->time_limit));
            return 1;
        }
        if (job->activity && clock_is_due(&next_progress, now, PROGRESS_PERIOD))
            show_progress(job, now - start);
        poll(&(struct pollfd){subreaper->lifeline, POLLIN, 0}, 1, POLL_MILLISECONDS);
    }
    if (WIFEXITED(status))
        error_format(error, "failed with status %d", WEXITSTATUS(status));
    else
        error_format(error, "was ended by signal %d", WTERMSIG(status));
    return status != 0;
}

int job_run(const struct job *job, struct error *error)
{
    int log = open(job->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

    if (log < 0)
        return error_errno(error, "cannot write %s", job->log);

    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    char *argv[] = {"/bin/sh", "-c", (char *)job->command, NULL};
    string_array environment = {0};
    struct subreaper subreaper = {0};

    make_environment(job, &environment);

    struct launch launch = {argv[0],           argv,
                            environment.items, .standard = {nothing, log, log},
                            .scratch = "",     .directory = job->directory};

    for (size_t i = 0; i < COUNT_OF(launch.passed); i++)
        launch.passed[i] = nothing;

    int status =
        subreaper_start(&subreaper, &launch, error) < 0 ? -1 : await(job, &subreaper, error);

    subreaper_stop(&subreaper);
    string_array_free(&environment);
    close(nothing);
    close(log);
    return status;
}

void command_add(struct buffer *command, const char *word)
{
    if (command->size)
        buffer_append_byte(command, ' ');
    text_append_shell_word(command, word);
}

void command_add_all(struct buffer *command, const string_array *words)
{
    array_each(word, words)
        command_add(command, *word);
}
