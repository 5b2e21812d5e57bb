/* A team on this machine: forks the workers, restarts any that dies, and speaks for them all. */
#ifndef GIMLET_FUZZER_PARALLEL_LOCAL_WORKERS_H
#define GIMLET_FUZZER_PARALLEL_LOCAL_WORKERS_H

#include "fuzzer/campaign.h"

/*
 * As one campaign from open to close, but with `options->jobs` workers. The listener is called in
 * this process. The workers end if it does.
 */
int local_workers_run(const struct campaign_options *options, struct stats *totals,
                      struct error *error);

#endif
