/*
 * A quick proof that a run of a program with a main() of its own has not leaked: as it exits, each
 * block that is still allocated can be reached from a global variable. LeakSanitizer follows more
 * pointers than this does, so a run without the proof may be innocent too, and must be shown to it.
 */
#ifndef GIMLET_RUNTIME_HELD_BLOCKS_H
#define GIMLET_RUNTIME_HELD_BLOCKS_H

/* From now on, each COMMAND_RUN that ends with the proof sets `holds_all_blocks` in the results. */
void held_blocks_start(void);

#endif
