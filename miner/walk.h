/* The files that fuzzer/seeds.h would list, one at a time, so that no list need be kept. */
#ifndef GIMLET_MINER_WALK_H
#define GIMLET_MINER_WALK_H

#include <dirent.h>

#include "common/table.h"

struct open_folder {
    DIR *stream;
    char *path;
};

/* To start, set `roots` in a zeroed one. */
struct walk {
    const string_array *roots;
    uint32_t next_root;
    ARRAY(struct open_folder) folders;
    struct table visited; /* folders, so that links cannot loop */
};

/* Returns 1 and a path that the caller frees, 0 after the last file, or -1 on an error. */
int walk_next(struct walk *walk, char **path, struct error *error);
/* Frees what it holds, and leaves it ready to start again. */
void walk_rewind(struct walk *walk);

#endif
