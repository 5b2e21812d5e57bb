/*
 * UBSan's reports. UBSan reports each of its checks once in a process, and then marks it as spent.
 * In a runner that would hide every later way to the same check, and a process for each input would
 * pay for the same report in every run. So the marks are set and cleared here: a check rests after
 * each report, for longer the more often it has fired.
 */
#ifndef GIMLET_RUNTIME_UNDEFINED_H
#define GIMLET_RUNTIME_UNDEFINED_H

#include <stdbool.h>

/* Whether the program has taken the function that UBSan calls for each report. */
bool undefined_has_other_hook(void);
/* Called in the server. */
void undefined_start(void);
void undefined_begin_run(void);

#endif
