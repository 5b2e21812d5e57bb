/* Reads what GCC prints about a library's headers. Both functions cut `text` into lines. */
#ifndef GIMLET_HARNESS_LISTINGS_H
#define GIMLET_HARNESS_LISTINGS_H

#include "harness/api.h"

/* From the output of -aux-info, adds to `names` the public functions that the library defines. */
void listing_read_functions(struct api *api, const struct workshop *workshop, char *text,
                            struct interned *names);
/* From the output of -E -dD, takes the public macros and the names of the functions' parameters. */
void listing_read_preprocessed(struct api *api, const struct workshop *workshop, char *text);

#endif
