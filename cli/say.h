/* How the programs talk to the user, and how they end. */
#ifndef GIMLET_CLI_SAY_H
#define GIMLET_CLI_SAY_H

#include "common/base/error.h"

enum exit_status {
    EXIT_CLEAN = 0,
    EXIT_FINDING = 1,
    EXIT_TROUBLE = 2,
    EXIT_NOT_REACHED = 3,
};

/* Prints "gimlet: ..." on standard error. Control characters in it cannot reach the terminal. */
void say(const char *format, ...) PRINTF_LIKE(1);
/* Says what went wrong, and returns EXIT_TROUBLE. */
int say_error(const struct error *error);

extern const struct notices say_notices;

/* Call first: makes running out of memory an ordinary failure. */
void say_init(void);
/* `erase` is called before each message, to take a live display off the screen. */
void say_before(void (*erase)(void));

#endif
