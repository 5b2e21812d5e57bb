/*
 * The target's end of common/formats/protocol.h, for a program that has no runtime. It runs in a
 * process of its own, gimlet-tracer, where it takes requests and mutates with the runtime's code.
 *
 * How an input is run depends on what the executor is for. Each tier has a template of its own:
 *
 *     plain   no traps       an executor that is not quiet, and to confirm each crash
 *     warm    unseen slots   mutants; one that shows nothing new meets no trap at all
 *     exact   every slot     an input that is new, or every input if counters are armed
 *     logging armed hooks    an executor that arms hooks but no counters
 *
 * Intel PT takes the place of the warm and exact tiers. It cannot see operands, so hooks that log
 * them still take traps.
 */
#ifndef GIMLET_TRACER_SERVER_H
#define GIMLET_TRACER_SERVER_H

#include <stdbool.h>

#include "common/base/error.h"

struct server_options {
    const char *path;
    char *const *argv;
    bool uses_pt;
};

/*
 * The channel must be open. Serves until it is killed, or fails, or returns 0 with the wait status
 * of a program that ended before its entry point. The error continues "cannot fuzz PROGRAM: ".
 */
int server_serve(const struct server_options *options, int *status, struct error *error);

#endif
