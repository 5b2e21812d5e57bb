/* The text of .gimlet.conf, through libgit2's parser. Sections mean nothing. */
#ifndef GIMLET_CI_PROJECT_CONFIG_FILE_H
#define GIMLET_CI_PROJECT_CONFIG_FILE_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

enum {
    CONFIG_SIZE_LIMIT = 1 << 20
};

struct setting {
    char *key;
    char *value; /* NULL for a key alone */
};

typedef ARRAY(struct setting) setting_array;

/* `name` is for errors. */
int config_parse(struct bytes text, const char *name, setting_array *settings, struct error *error);
int config_read(const char *path, setting_array *settings, struct error *error);
void settings_free(setting_array *settings);

/* Returns false for a value that git takes for neither true nor false. */
bool config_boolean(const char *value, bool *result);
/*
 * The absolute path for one from the root, for the caller to free. NULL if it leads out of the tree
 * or into .git, through links or otherwise.
 */
char *config_path(const char *root, const char *value);

/* Appends a line that reads back as that key and value, or a comment that would. */
void config_append(struct buffer *text, const char *key, const char *value, bool is_comment);

#endif
