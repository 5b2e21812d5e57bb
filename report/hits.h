/* How often the blocks without a counter ran. */
#ifndef GIMLET_REPORT_HITS_H
#define GIMLET_REPORT_HITS_H

#include "report/coverage.h"

/* Sets their hits from those of the counted blocks around them. */
void hits_estimate(struct coverage *coverage);

#endif
