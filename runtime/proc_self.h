/* What the kernel says about this process, read without the C library. */
#ifndef GIMLET_RUNTIME_PROC_SELF_H
#define GIMLET_RUNTIME_PROC_SELF_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAPPING_LIMIT = 4096
};

struct mapping {
    uintptr_t start, end;
    uint64_t inode; /* 0 for anonymous memory */
    int protection;
    bool is_shared, is_stack;
    bool is_nameless; /* shared memory that no other program can open */
};

/* In order of address. */
struct mappings {
    uint32_t count;
    struct mapping items[MAPPING_LIMIT];
    char text[MAPPING_LIMIT * 128];
};

/* `fd` is open on /proc/self/maps. Returns false if they cannot be read, or are too many. */
bool mappings_read(struct mappings *mappings, int fd);

struct vitals {
    /* One of these changes whenever a page is first written, or a mapping is made or removed. */
    struct footprint {
        uint64_t faults, size, resident;
    } footprint;
    uint32_t handled_signals; /* a bit for each that is caught or ignored, from signal 1 on */
};

/* `fd` is open on /proc/self/stat. Returns false if it cannot be read. */
bool vitals_read(struct vitals *vitals, int fd);

#endif
