/* Which public functions are likely to make an object, and which to release it. */
#ifndef GIMLET_HARNESS_LIFETIMES_H
#define GIMLET_HARNESS_LIFETIMES_H

#include "harness/scenario.h"

enum {
    SHORTLIST_SIZE = 3
};

/* Best first. */
struct shortlist {
    const struct function *functions[SHORTLIST_SIZE];
    int scores[SHORTLIST_SIZE];
    uint32_t count;
};

bool function_releases(const struct function *function);
/* Whether the caller is likely to own what it returns. */
bool function_creates(const struct function *function);
/* The parameter through which it makes such a handle, RETURNED or NONE. */
uint32_t function_makes(const struct function *function, const char *handle);
/* Whether some function returns it, so that a caller is not meant to declare one. */
bool handle_is_allocated(const struct api *api, const char *handle);

/* The likeliest function to set up the whole library, or NULL. */
const struct function *find_initializer(const struct api *api);
/* Those that need no input, for a handle that `user` takes. */
struct shortlist find_constructors(const struct api *api, const char *handle,
                                   const struct function *user);
struct shortlist find_releases(const struct api *api, const struct call *maker);
/* Which parameter of `release` takes a product of that type, or NONE. */
uint32_t released_parameter(const struct function *release, const struct type *product);

#endif
