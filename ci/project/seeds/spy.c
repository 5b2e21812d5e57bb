#include "ci/project/seeds/spy.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"

static bool is_well_formed(const struct observation *observation)
{
    struct bytes body = observation->body;

    switch (observation->record.kind) {
    case SPY_PROCESS:
    case SPY_WRITE:
    case SPY_SETTING:
        return body.size && !body.data[body.size - 1];
    case SPY_READ:
        return body.size && memchr(body.data, 0, body.size);
    case SPY_CALL:
        return body.size == sizeof(struct spy_call) && memchr(body.data, 0, SPY_NAME_SIZE);
    default:
        return observation->record.kind == SPY_INPUT || observation->record.kind == SPY_BUFFER;
    }
}

void observations_parse(struct observations *observations)
{
    struct observation next;

    for (struct bytes rest = buffer_bytes(&observations->log); rest.size >= sizeof next.record;) {
        memcpy(&next.record, rest.data, sizeof next.record);
        if (next.record.size > rest.size - sizeof next.record)
            return;
        next.body = (struct bytes){rest.data + sizeof next.record, next.record.size};
        rest = (struct bytes){next.body.data + next.body.size,
                              rest.size - sizeof next.record - next.body.size};
        if (is_well_formed(&next))
            array_push(&observations->all, next);
    }
}

void observations_free(struct observations *observations)
{
    buffer_free(&observations->log);
    array_free(&observations->all);
}

struct bytes observation_content(const struct observation *observation)
{
    struct bytes body = observation->body;
    size_t path_size =
        observation->record.kind == SPY_READ ? strlen((const char *)body.data) + 1 : 0;

    return (struct bytes){body.data + path_size, body.size - path_size};
}

static int prepare_folder(const char *folder, const watch_array *watches, struct error *error)
{
    char *path = path_join(folder, SPY_WATCHES);

    folder_remove(folder);

    int status = folder_create(folder, error);

    if (status == 0 && watches)
        status = file_replace(path, NULL,
                              (struct bytes){(const uint8_t *)watches->items,
                                             watches->count * sizeof *watches->items},
                              error);
    free(path);
    return status;
}

/* LD_PRELOAD cannot quote a path, so the library goes by a descriptor of this process. */
static void add_variables(const char *folder, int library, string_array *variables)
{
    const char *asan = getenv("ASAN_OPTIONS"), *others = getenv("LD_PRELOAD");

    array_push(variables, string_format(SPY_VARIABLE "=%s", folder));
    array_push(variables, string_format("LD_PRELOAD=/proc/%d/fd/%d %s", (int)getpid(), library,
                                        others ? others : ""));
    array_push(variables,
               string_format("ASAN_OPTIONS=%s:detect_leaks=0:verify_asan_link_order=0:symbolize=0",
                             asan ? asan : ""));
}

int spy_on(struct job job, const watch_array *watches, struct observations *observations,
           struct error *error)
{
    char *path = string_format("%s/../" SPY_LIBRARY, job.workshop->tools);
    char *folder = string_format("%s.spy", job.log), *log = path_join(folder, SPY_LOG);
    int library = open(path, O_RDONLY | O_CLOEXEC);
    int status = library < 0 ? error_errno(error, "cannot open %s", path)
                             : prepare_folder(folder, watches, error);
    string_array variables = {0};

    array_each(setting, job.variables)
        array_push(&variables, string_copy(*setting));
    add_variables(folder, library, &variables);
    job.variables = &variables;
    if (status == 0)
        status = job_run(&job, error);
    observations_free(observations);
    file_read_start(log, SPY_LOG_LIMIT, &observations->log, &(struct error){0});
    observations_parse(observations);
    folder_remove(folder);
    if (library >= 0)
        close(library);
    string_array_free(&variables);
    free(log);
    free(folder);
    free(path);
    return status;
}
