/* The forkserver. */
#ifndef GIMLET_RUNTIME_SERVER_H
#define GIMLET_RUNTIME_SERVER_H

#include "common/formats/protocol.h"

/* Never returns in the server: only in each runner, or for STYLE_FORK in each input's process. */
void server_run(enum run_style style, bool takes_arguments);

#endif
