/* The library functions that a check makes fail, fills the results of, or watches. */
#ifndef GIMLET_RUNTIME_STAND_INS_H
#define GIMLET_RUNTIME_STAND_INS_H

/* Puts those in place that every run needs: under ASan, the allocators that multiply. */
void stand_ins_start(void);
/* Puts them all in place, if this is the first request in the process that needs them. */
void stand_ins_begin_request(void);

#endif
