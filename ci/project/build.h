/* Runs a user's build command once, for commands that know nothing else of the project. */
#ifndef GIMLET_CI_PROJECT_BUILD_H
#define GIMLET_CI_PROJECT_BUILD_H

#include <signal.h>

#include "common/base/error.h"

struct builder {
    const char *command;
    const char *tools;                        /* the folder of gimlet-cc and gimlet-c++ */
    const volatile sig_atomic_t *interrupted; /* or NULL */
    const char *plugin_argument;              /* such as "learn", or NULL */
};

/* The command's output replaces the file `log`. If it fails, the error quotes the end of that. */
int build_run(const struct builder *builder, const char *root, const char *log,
              struct error *error);

#endif
