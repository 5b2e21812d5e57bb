/* The wrappers' part in a build that gimlet ci runs. common/formats/build_log.h has the terms. */
#ifndef GIMLET_CLI_WRAPPER_MANAGED_H
#define GIMLET_CLI_WRAPPER_MANAGED_H

/*
 * Call before anything that runs the compiler or reads the environment. Returns the arguments to go
 * on with, which last as long as the process. Outside such a build they are `argv`.
 */
char **managed_arguments(char **argv);

#endif
