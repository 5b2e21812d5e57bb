/* A user's list of classifications that replace the model's. docs/errors.md gives the format. */
#ifndef GIMLET_CLASSIFIER_OVERRIDES_H
#define GIMLET_CLASSIFIER_OVERRIDES_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

struct override_entry {
    bool is_error;
    bool is_function;
    char *name;    /* of a function, or the end of a path */
    uint32_t line; /* 0 for every branch there */
};

/* A zeroed list is empty. It needs overrides_free() after an error too. */
struct overrides {
    ARRAY(struct override_entry) entries;
};

int overrides_load(struct overrides *overrides, const char *path, struct error *error);
/* `name` stands for the text in errors. */
int overrides_parse(struct overrides *overrides, struct bytes text, const char *name,
                    struct error *error);
void overrides_free(struct overrides *overrides);

/* Whether an entry that is not for a function names this file. */
bool override_names_file(const struct override_entry *entry, const char *path);

#endif
