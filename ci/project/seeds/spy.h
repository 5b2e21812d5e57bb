/* Running a command with the spy preloaded, and reading what it saw. */
#ifndef GIMLET_CI_PROJECT_SEEDS_SPY_H
#define GIMLET_CI_PROJECT_SEEDS_SPY_H

#include "ci/project/job.h"
#include "common/formats/spy_log.h"

typedef ARRAY(struct spy_watch) watch_array;

struct observation {
    struct spy_record record;
    struct bytes body; /* a zero byte ends any path that it must start with */
};

/* A zeroed one is empty. */
struct observations {
    struct buffer log;
    ARRAY(struct observation) all; /* in the order of their making */
};

/* Appends the whole and well-formed records of the log. */
void observations_parse(struct observations *observations);
void observations_free(struct observations *observations);

/*
 * Runs a job, and returns as job_run() does. Without `watches`, every call is shown. The spy's own
 * files lie in a folder beside the job's log for so long.
 */
int spy_on(struct job job, const watch_array *watches, struct observations *observations,
           struct error *error);

/* The content of a SPY_READ, SPY_INPUT or SPY_BUFFER. */
struct bytes observation_content(const struct observation *observation);

#endif
