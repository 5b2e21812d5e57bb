/* A team as a Slurm job array, through Slurm's own commands. */
#ifndef GIMLET_FUZZER_PARALLEL_SLURM_H
#define GIMLET_FUZZER_PARALLEL_SLURM_H

#include "common/base/buffer.h"
#include "common/base/memory.h"

struct slurm_request {
    const char *folder; /* gets the batch script, and a log for each task */
    string_array command;
    string_array sbatch_options; /* the user's, which override Gimlet's */
    uint64_t tasks, cores_each;
    uint64_t time_limit; /* of the command, or 0 */
};

/* A job's number means something only on its cluster. */
struct slurm_job {
    uint64_t number;
    char cluster[64]; /* empty for the local one */
};

struct slurm_tasks {
    uint32_t running, waiting;
};

int slurm_submit(const struct slurm_request *request, struct slurm_job *job, struct error *error);
/* Both are 0 for a job that has ended. */
int slurm_count_tasks(const struct slurm_job *job, struct slurm_tasks *tasks, struct error *error);
int slurm_cancel(const struct slurm_job *job, struct error *error);

#endif
