/* Memory that a target can map. Pages that are never touched cost nothing. */
#ifndef GIMLET_FUZZER_EXEC_SHARED_MEMORY_H
#define GIMLET_FUZZER_EXEC_SHARED_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/error.h"

/* A zeroed one holds nothing. */
struct shared_memory {
    void *data;
    size_t size;
    int fd;
};

/* Unless `target_writes`, the kernel refuses every writable mapping but the fuzzer's own. */
int shared_memory_create(struct shared_memory *memory, size_t size, bool target_writes,
                         struct error *error);
void shared_memory_free(struct shared_memory *memory);

#endif
