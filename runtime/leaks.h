/* Leak detection under ASan. A real check is slow, so allocations are counted to find suspects. */
#ifndef GIMLET_RUNTIME_LEAKS_H
#define GIMLET_RUNTIME_LEAKS_H

#include <stdbool.h>

/* Allocations less frees. */
extern long leaks_balance;

bool leaks_can_check(void);
void leaks_start_counting(void);
/* If the request asks for it. Returns whether LeakSanitizer found a leak, and so reported it. */
bool leaks_check(void);
/* Has each run of a program with a main() of its own checked as it exits. */
void leaks_check_at_exit(void);
/* Whether that check found a leak in the run that has just ended. */
bool leaks_were_found(void);

#endif
