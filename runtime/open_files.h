/*
 * A fork shares the offsets and the status flags of its parent's files, so each run would find them
 * as the last one left them.
 */
#ifndef GIMLET_RUNTIME_OPEN_FILES_H
#define GIMLET_RUNTIME_OPEN_FILES_H

enum {
    DESCRIPTOR_LIMIT = 64 /* higher ones are not noted */
};

/* Notes them, in the process that runs are forked from. */
void open_files_save(void);
void open_files_restore(void);
/* Drops the locks on the files that were opened between the last two saves. */
void open_files_unlock_latest(void);

#endif
