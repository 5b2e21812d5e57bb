/* A fork shares the offsets of its parent's files, so each run would start where the last ended. */
#ifndef GIMLET_RUNTIME_FILE_OFFSETS_H
#define GIMLET_RUNTIME_FILE_OFFSETS_H

/* Notes those of the program's own open files, in the process that runs are forked from. */
void file_offsets_save(void);
void file_offsets_restore(void);

#endif
