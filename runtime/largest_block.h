/* Under ASan, notes the size of each request's largest allocation in the results. */
#ifndef GIMLET_RUNTIME_LARGEST_BLOCK_H
#define GIMLET_RUNTIME_LARGEST_BLOCK_H

void largest_block_start(void);

#endif
