/*
 * Copies of the user's nearest small files, for the scratch folder. Through a link, a program that
 * writes to a file which is there already would change the user's.
 */
#ifndef GIMLET_RUNTIME_FILE_COPIES_H
#define GIMLET_RUNTIME_FILE_COPIES_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Makes a copy at `path`, which from `prefix_size` on is the path of the original. Returns false
 * for a file that is better linked to, or if there is no room.
 */
bool file_copies_add(const char *path, size_t prefix_size);
bool file_copies_include(ino_t inode);
/* Puts back those that have changed. Without `looks_at_all`, only if they have changed before. */
void file_copies_refresh(bool looks_at_all);

#endif
