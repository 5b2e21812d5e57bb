/* How far a campaign got into the change. */
#ifndef GIMLET_CI_REACH_H
#define GIMLET_CI_REACH_H

#include "ci/trial.h"

/* Replays the campaign, renews the marks, and gives each changed line its status. */
int reach_assess(struct trial *trial, struct error *error);

#endif
