#include "fuzzer/exec/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "fuzzer/exec/binary.h"
#include "fuzzer/exec/command_line.h"
#include "fuzzer/exec/environment.h"

#define INPUT_STEM "input"

enum {
    CHUNK_SIZE = 1 << 16,
    OUTPUT_KEPT = 1 << 20, /* room for some hundreds of leaks */
    PIPE_SIZE = 1 << 20,
};

/* In memory if possible, since the input file is rewritten for every run. */
static char *make_scratch(struct error *error)
{
    const char *places[] = {"/dev/shm", getenv("TMPDIR"), "/tmp"};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *path = places[i] ? path_join(places[i], "gimlet-XXXXXX") : NULL;

        if (path && strlen(path) < PATH_LIMIT / 2 && mkdtemp(path))
            return path;
        free(path);
    }
    error_format_errno(error, "cannot create a folder in /dev/shm, $TMPDIR or /tmp");
    return NULL;
}

static int launch_with(struct process *process, const struct target *target,
                       const struct setup *setup, struct launch launch, struct error *error)
{
    string_array arguments = {0}, environment = {0};
    char *stem = path_join(launch.scratch, INPUT_STEM);

    if (target->trace != TRACE_PLUGIN)
        binary_tracer_command(target, &arguments);
    command_line_expand(target->options.argv, stem, &arguments);
    free(stem);
    environment_build(&environment, setup, target);
    launch.path = target->trace == TRACE_PLUGIN ? target->path : arguments.items[0];
    launch.directory = target->options.directory;
    launch.fixes_addresses = target->options.fixes_addresses;
    launch.argv = arguments.items;
    launch.environment = environment.items;

    int status = subreaper_start(&process->subreaper, &launch, error);

    string_array_free(&arguments);
    string_array_free(&environment);
    return status;
}

int process_start(struct process *process, const struct target *target, struct setup *setup,
                  const int channel_fds[PASSED_FDS], struct error *error)
{
    struct bytes suffix = command_line_suffix(target->options.argv);
    char *scratch = make_scratch(error);

    if (!scratch)
        return -1;
    snprintf(setup->input_path, sizeof setup->input_path, "%s/" INPUT_STEM "%.*s", scratch,
             (int)suffix.size, suffix.size ? (const char *)suffix.data : "");

    int input = open(setup->input_path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    int output[2] = {-1, -1};
    int status = input < 0 || nowhere < 0 || pipe2(output, O_CLOEXEC) < 0
                     ? error_errno(error, "cannot prepare to start %s", target->path)
                     : 0;
    struct launch launch = {
        .standard = {target->input_in_file ? nowhere : input, nowhere, output[1]},
        .passed = {channel_fds[0], channel_fds[1], channel_fds[2]},
        .scratch = scratch,
    };

    if (status == 0) {
        fcntl(output[0], F_SETFL, O_NONBLOCK);
        fcntl(output[0], F_SETPIPE_SZ, setup->quiet ? CHUNK_SIZE : PIPE_SIZE);
        status = launch_with(process, target, setup, launch, error);
    }
    process->output_fd = output[0];
    buffer_clear(&process->output);
    close(input);
    close(nowhere);
    close(output[1]);
    if (status < 0) {
        close(output[0]);
        folder_remove(scratch);
    }
    free(scratch);
    return status;
}

bool process_drain(struct process *process)
{
    struct buffer *output = &process->output;
    uint8_t chunk[CHUNK_SIZE];
    size_t total = 0;

    /* The bound keeps a target that never stops writing from holding the fuzzer here. */
    for (ssize_t got; process_is_running(process) && total < 2 * (size_t)PIPE_SIZE &&
                      (got = read(process->output_fd, chunk, sizeof chunk)) > 0;
         total += (size_t)got) {
        buffer_append(output, chunk, (size_t)got);
        if (output->size > 2 * (size_t)OUTPUT_KEPT)
            buffer_assign(output,
                          (struct bytes){output->data + output->size - OUTPUT_KEPT, OUTPUT_KEPT});
    }
    return total != 0;
}

void process_stop(struct process *process)
{
    if (!process_is_running(process))
        return;
    process_drain(process);
    close(process->output_fd);
    subreaper_stop(&process->subreaper);
}
