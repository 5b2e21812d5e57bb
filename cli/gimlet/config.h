/* .gimlet.conf: options in git's configuration syntax, named as their flags are. */
#ifndef GIMLET_CLI_GIMLET_CONFIG_H
#define GIMLET_CLI_GIMLET_CONFIG_H

#include "cli/gimlet/flags.h"

/*
 * Sets those flags from the file in `root`, if there is one, that the command line `argv` leaves
 * alone. Says what is wrong and exits, if need be. The flags point into the strings of `kept`.
 */
void config_apply(const struct syntax *syntax, char **argv, const char *root, string_array *kept);

#endif
