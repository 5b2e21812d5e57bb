/* What the wrappers and the plugin both say when they meet a GCC that they were not built for. */
#ifndef GIMLET_COMMON_FORMATS_REBUILD_H
#define GIMLET_COMMON_FORMATS_REBUILD_H

/*
 * The sentence with the command that gives the Gimlet in `home` a plugin for `compiler`, which may
 * be the C or the C++ driver. The caller frees it.
 */
char *rebuild_advice(const char *home, const char *compiler);

#endif
