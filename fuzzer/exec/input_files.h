/* Finding the inputs in the files and folders that users name, and going through them. */
#ifndef GIMLET_FUZZER_EXEC_INPUT_FILES_H
#define GIMLET_FUZZER_EXEC_INPUT_FILES_H

#include <dirent.h>

#include "common/base/table.h"
#include "fuzzer/exec/test_case.h"

struct input_file {
    char *path;
    uint64_t size, inode;
};

struct open_folder {
    DIR *stream;
    char *path;
};

/*
 * Yields files, and the regular files in and below folders. Hidden folders hold the state of other
 * tools, such as AFL's and Git's, and are left out. To start, set `roots` in a zeroed one.
 */
struct walk {
    const string_array *roots;
    uint32_t next_root;
    ARRAY(struct open_folder) folders;
    struct table visited; /* folders, so that links cannot loop */
};

/* Returns 1 and a file whose path the caller frees, 0 after the last, or -1 on an error. */
int walk_next(struct walk *walk, struct input_file *file, struct error *error);
/* Frees what it holds, and leaves it ready to start again. */
void walk_rewind(struct walk *walk);

/* A zeroed list is empty. */
struct input_files {
    ARRAY(struct input_file) files;
    struct table listed; /* so that links cannot repeat a file */
};

/* Adds what a walk from `path` yields, by name. */
int input_files_add(struct input_files *list, const char *path, struct error *error);
int input_files_add_all(struct input_files *list, const string_array *paths, struct error *error);
/* Smallest first, so that a feature goes to the least input that has it. */
void input_files_sort(struct input_files *list);
void input_files_free(struct input_files *list);

/* A zeroed one, with `visit` set, takes whole files and says nothing. */
struct replay_loop {
    /* Returns 0 to go on, 1 to stop, or -1 on an error. */
    int (*visit)(void *context, const char *path, struct test_case test, struct error *error);
    void *context;
    const struct notices *notices;
    size_t cut; /* as for case_read() */
    uint32_t visited, skipped;
};

/*
 * The one rule for a bad file: it is named in a notice and skipped, and costs no other file its
 * run. Returns whether the file could be read.
 */
bool input_read_or_skip(const char *path, size_t cut, struct owned_case *owned,
                        const struct notices *notices);
/* Visits each file that can be read, in the order of the list. */
int input_files_replay(const struct input_files *list, struct replay_loop *loop,
                       struct error *error);
/* As input_files_replay(), for commands that answer for every file: none, or a bad one, fails. */
int input_paths_replay(const string_array *paths, struct replay_loop *loop, struct error *error);

#endif
