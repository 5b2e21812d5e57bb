/* Finding input files in the folders that users bring. */
#ifndef GIMLET_FUZZER_SEEDS_H
#define GIMLET_FUZZER_SEEDS_H

#include "common/table.h"

struct seed {
    char *path;
    uint64_t size;
};

/* A zeroed list is empty. */
struct seeds {
    ARRAY(struct seed) files;
    struct table visited; /* files and folders, so that links cannot repeat or loop */
};

/*
 * Adds a file, or the regular files in a folder and its subfolders. Hidden folders hold the state
 * of other tools, such as AFL's and Git's, and are left out.
 */
int seeds_add(struct seeds *seeds, const char *path, struct error *error);
/* Smallest first, so that a feature goes to the least input that has it. */
void seeds_sort(struct seeds *seeds);
void seeds_free(struct seeds *seeds);

#endif
