/* Which branches of a file handle errors: the model's view, and the user's where there is one. */
#ifndef GIMLET_CLASSIFIER_CLASSIFICATION_H
#define GIMLET_CLASSIFIER_CLASSIFICATION_H

#include "classifier/model.h"
#include "classifier/overrides.h"

struct survey;

enum classification_origin {
    BY_MODEL,
    BY_PRAGMA,
    BY_LIST,
};

struct classification {
    float score; /* the model's, from 0 to 1; above a half for an error */
    bool is_error;
    uint8_t origin;
};

struct classifier {
    struct model model; /* if it is zeroed, every score is 0 */
    struct overrides overrides;
    struct notices notices; /* about pragmas and entries that name no branch */
};

/* Returns a classification for each branch, which the caller frees. */
struct classification *classifications_reach(const struct classifier *classifier,
                                             const struct survey *survey, const char *path);

#endif
