/*
 * The folder in which a program with a main() of its own runs, so that it leaves no litter.
 *
 * It mirrors the real working folder, the folders above it and the nearest below: each is a folder
 * here, with a copy or a symbolic link for each file. So relative paths can be read as before, and
 * new files land in the scratch folder.
 */
#ifndef GIMLET_RUNTIME_WORK_FOLDER_H
#define GIMLET_RUNTIME_WORK_FOLDER_H

#include <stdbool.h>

/* Makes it beside the input file and moves there. It also sets TMPDIR, and limits the size of
 * files. */
void work_folder_enter(void);
/*
 * Removes what runs have made there and beside the input, and brings back what they removed. Unless
 * it `is_thorough`, it may overlook for a while a place that no run had changed before.
 */
void work_folder_empty(bool is_thorough);

#endif
