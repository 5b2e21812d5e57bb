/* Lists the calls that could fail, or chooses the one that is to. */
#ifndef GIMLET_RUNTIME_INJECTION_H
#define GIMLET_RUNTIME_INJECTION_H

#include <stdbool.h>

void injection_begin_request(void);
/* Returns whether this call is to fail, and if so sets errno to `code`. */
bool injection_strikes(const char *function, const void *return_address, int code);

#endif
