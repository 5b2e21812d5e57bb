/* Whole files, folders and paths. Returned strings belong to the caller. */
#ifndef GIMLET_COMMON_BASE_FILE_H
#define GIMLET_COMMON_BASE_FILE_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

/* Replaces the buffer's content. A file of more than `limit` bytes is an error. */
int file_read(const char *path, size_t limit, struct buffer *content, struct error *error);
/* As file_read(), but takes the first `limit` bytes of a longer file. */
int file_read_start(const char *path, size_t limit, struct buffer *content, struct error *error);

/*
 * Writes by rename, so that readers see the old file or the whole new one. The temporary file
 * lies in `staging`, which must be on the same file system, or beside `path` if that is NULL.
 */
int file_replace(const char *path, const char *staging, struct bytes content, struct error *error);

bool file_exists(const char *path);
bool folder_exists(const char *path);
/* Creates missing parents too. */
int folder_create(const char *path, struct error *error);
/* Removes a file or a tree as far as it can, following no links. */
void folder_remove(const char *path);
/* Appends the names in a folder, sorted, without "." and "..". */
int folder_list(const char *path, string_array *names, struct error *error);

char *path_join(const char *folder, const char *name);
char *path_parent(const char *path);
/* Points into `path`. */
const char *path_base(const char *path);
/* Resolves links if the file exists; otherwise only prefixes the current folder. */
char *path_absolute(const char *path);
/* What follows `folder` and a slash in `path`, or NULL if the path is not below it. */
const char *path_below(const char *path, const char *folder);
/* Whether `tail` is the path or its last components. */
bool path_has_tail(const char *path, const char *tail);
/* Looks a command up as the shell would. Returns NULL if there is none. */
char *path_find_program(const char *name);

#endif
