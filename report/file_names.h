/* Where a source file of the program map is, and what to call it. The caller frees the results. */
#ifndef GIMLET_REPORT_FILE_NAMES_H
#define GIMLET_REPORT_FILE_NAMES_H

/* An absolute path. The map has a relative one after -ffile-prefix-map. `root` may be NULL. */
char *file_locate(const char *in_map, const char *root);

/* Relative to the first that holds it of `root`, its own repository and the current folder. */
char *file_name_to_show(const char *path, const char *root);

#endif
