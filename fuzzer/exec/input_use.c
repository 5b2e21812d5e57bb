#include "fuzzer/exec/input_use.h"

#include <sys/inotify.h>

#include "common/base/text.h"
#include "fuzzer/exec/private.h"

int executor_reads_input(struct executor *executor, const struct extras *extras, struct run *run,
                         struct error *error)
{
    struct request request = {COMMAND_RUN, {text_bytes("gimlet\n"), extras}, .fresh = true};

    /* The first run starts the server, which makes the input's file. */
    if (executor_run(executor, &request, run, error) < 0)
        return -1;
    if (executor->target->handshake.style != STYLE_FORK)
        return 1;

    int events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    bool is_watched = inotify_add_watch(events, executor->requests->setup.input_path,
                                        IN_ACCESS | IN_CLOSE_NOWRITE) >= 0;
    int status = executor_run(executor, &request, run, error);
    struct inotify_event event;
    bool was_read = !is_watched || read(events, &event, sizeof event) > 0;

    close(events);
    return status < 0 ? -1 : was_read;
}
