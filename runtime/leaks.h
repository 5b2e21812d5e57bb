/* Leak detection under ASan. A real check is slow, so allocations are counted to find suspects. */
#ifndef GIMLET_RUNTIME_LEAKS_H
#define GIMLET_RUNTIME_LEAKS_H

#include <stdbool.h>

/* Allocations less frees. */
extern long leaks_balance;

bool leaks_can_check(void);
void leaks_start_counting(void);
/* Returns whether LeakSanitizer found a leak, which it then has reported. */
bool leaks_check(void);

#endif
