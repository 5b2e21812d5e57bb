/* Gimlet's JSON files, through Jansson. Not for the plugin or the runtime. */
#ifndef GIMLET_COMMON_BASE_JSON_H
#define GIMLET_COMMON_BASE_JSON_H

#include <jansson.h>

#include "common/base/buffer.h"

/* A string from any bytes: those that are not UTF-8 become \xNN. */
json_t *json_text(const char *text);

/* Both take over the reference to `value`. */
void json_append(struct buffer *out, json_t *value);
int json_save(const char *path, const char *staging, json_t *value, struct error *error);

/* Reads an object whose "format" is at most `newest`. `what` names the file's kind in errors. */
json_t *json_load_versioned(const char *path, const char *what, int newest, struct error *error);

#endif
