#include "fuzzer/parallel/slurm.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/subprocess.h"
#include "common/base/text.h"

static void append_words(struct buffer *line, const string_array *words)
{
    array_each(word, words) {
        buffer_append_byte(line, ' ');
        text_append_shell_word(line, *word);
    }
}

/* `line` starts with the command's name. Its output and its complaints both go to `output`. */
static int call(struct buffer *line, struct buffer *output, struct error *error)
{
    const int not_found = 127, name_length = (int)strcspn(buffer_text(line), " ");
    char *argv[] = {"/bin/sh", "-c", (char *)buffer_text(line), NULL};
    int status = subprocess_capture((struct subprocess){argv, .merges_errors = true}, output);

    if (status < 0)
        return error_errno(error, "cannot run %.*s", name_length, buffer_text(line));

    struct bytes said = text_trim(buffer_bytes(output));

    if (status == 0)
        return 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) == not_found)
        return error_set(error,
                         "Slurm's %.*s is not on PATH\n"
                         "Run this on a cluster's login node, or use gimlet fuzz -j here.",
                         name_length, buffer_text(line));
    return error_set(error, "%.*s failed: %.*s", name_length, buffer_text(line), (int)said.size,
                     (const char *)said.data);
}

/* The script opens the log itself, since sbatch would expand a % in the folder's name. */
static int write_script(const struct slurm_request *request, const char *path, struct error *error)
{
    struct buffer script = {0};

    buffer_append_text(&script, "#!/bin/sh\nexec >>");
    text_append_shell_word(&script, request->folder);
    buffer_append_text(&script, "/task-\"$SLURM_ARRAY_TASK_ID\".log 2>&1\nexec");
    append_words(&script, &request->command);
    buffer_append_byte(&script, '\n');

    int status = file_replace(path, NULL, buffer_bytes(&script), error);

    buffer_free(&script);
    return status;
}

static int read_job(const char *output, struct slurm_job *job, struct error *error)
{
    struct bytes rest = text_bytes(output), line;

    /* Warnings may stand around the line, which is "NUMBER" or "NUMBER;CLUSTER". */
    for (*job = (struct slurm_job){0}; !job->number && text_next_line(&rest, &line);) {
        char *end;

        job->number = strtoull((const char *)line.data, &end, 10);
        if (job->number && *end == ';')
            snprintf(job->cluster, sizeof job->cluster, "%.*s", (int)strcspn(end + 1, " \r\n"),
                     end + 1);
    }
    return job->number ? 0 : error_set(error, "sbatch named no job: %s", output);
}

int slurm_submit(const struct slurm_request *request, struct slurm_job *job, struct error *error)
{
    const uint64_t spare_minutes = 5;
    char *script = path_join(request->folder, "task.sh");
    struct buffer line = {0}, output = {0};

    buffer_printf(&line,
                  "sbatch --parsable --job-name=gimlet --requeue --output=/dev/null"
                  " --array=1-%" PRIu64 " --cpus-per-task=%" PRIu64,
                  request->tasks, request->cores_each);
    if (request->time_limit)
        buffer_printf(&line, " --time=%" PRIu64,
                      request->time_limit / (60 * SECOND) + spare_minutes);
    append_words(&line, &request->sbatch_options);
    append_words(&line, &(string_array){&script, 1, 1});

    bool failed = write_script(request, script, error) < 0 || call(&line, &output, error) < 0 ||
                  read_job(buffer_text(&output), job, error) < 0;

    buffer_free(&line);
    buffer_free(&output);
    free(script);
    return failed ? -1 : 0;
}

static void append_job(struct buffer *line, const char *before_number, const struct slurm_job *job)
{
    if (*job->cluster) {
        buffer_append_text(line, " --clusters=");
        text_append_shell_word(line, job->cluster);
    }
    buffer_printf(line, " %s%" PRIu64, before_number, job->number);
}

int slurm_count_tasks(const struct slurm_job *job, struct slurm_tasks *tasks, struct error *error)
{
    struct buffer line = {0}, output = {0};
    struct bytes rest, state;

    buffer_append_text(&line, "squeue --noheader --array --format=state=%T");
    append_job(&line, "--jobs=", job);

    int status = call(&line, &output, error);

    /* Slurm forgets a job some minutes after its end. */
    if (strstr(buffer_text(&output), "Invalid job id"))
        status = 0;
    *tasks = (struct slurm_tasks){0};
    for (rest = buffer_bytes(&output); text_next_line(&rest, &state);) {
        const char *text = (const char *)state.data;

        if (text_starts_with(text, "state=RUNNING") || text_starts_with(text, "state=COMPLETING"))
            tasks->running++;
        else
            tasks->waiting += text_starts_with(text, "state=");
    }
    buffer_free(&line);
    buffer_free(&output);
    return status;
}

int slurm_cancel(const struct slurm_job *job, struct error *error)
{
    struct buffer line = {0}, output = {0};

    buffer_append_text(&line, "scancel");
    append_job(&line, "", job);

    int status = call(&line, &output, error);

    buffer_free(&line);
    buffer_free(&output);
    return status;
}
