/*
 * Puts all private memory of a process back as it was: the program's, the C library's and the
 * sanitizers'. So no library needs to be known, and nothing that it keeps can outlive a run.
 *
 * The process must be a fork whose parent lives on. A page that it has written is then one that it
 * no longer shares, which /proc/self/pagemap has told any user since Linux 4.2. Such pages stay
 * writable and are copied back after every run. Writing to any other page takes a page fault, so a
 * run with none outside the mappings that it has made needs no search at all.
 */
#ifndef GIMLET_RUNTIME_SNAPSHOT_H
#define GIMLET_RUNTIME_SNAPSHOT_H

#include <stddef.h>

#include "runtime/proc_self.h"

struct snapshot;

/* The descriptors of /proc/self/maps, pagemap and stat. */
struct memory_files {
    int maps, pagemap, stat;
};

/* It lies in shared memory, which is never put back. Returns NULL if there is no room. */
struct snapshot *snapshot_create(void);

/* Both return NULL, or what stood in their way. */
const char *snapshot_take(struct snapshot *snapshot, struct memory_files files);
/* `footprint` is the present one. The caller's stack must lie in shared memory too. */
const char *snapshot_restore(struct snapshot *snapshot, struct footprint footprint);

/* Before a run unmaps memory, whose page faults could not be told from others afterwards. */
void snapshot_note_unmapping(struct snapshot *snapshot, uintptr_t start, size_t size);

/* A change to the protection of such memory could go unnoticed, and so could writes under it. */
bool snapshot_has_memory_in(const struct snapshot *snapshot, uintptr_t start, size_t size);

#endif
