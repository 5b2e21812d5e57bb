/* The text of a source file, and whether it is still what the program was built from. */
#ifndef GIMLET_REPORT_SOURCE_FILE_H
#define GIMLET_REPORT_SOURCE_FILE_H

#include <time.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

enum source_state {
    SOURCE_CURRENT,
    SOURCE_CHANGED, /* it is newer than the program, or too short for its lines */
    SOURCE_MISSING,
};

struct source_file {
    enum source_state state;
    struct buffer text;
    ARRAY(struct bytes) lines;
};

/* `built` is when the program was, and `last_line` the last that it has of the file. */
void source_file_load(struct source_file *source, const char *path, struct timespec built,
                      uint32_t last_line);
void source_file_release(struct source_file *source);

/* Counts from 1. Empty for a line that is not there. */
struct bytes source_file_line(const struct source_file *source, uint32_t line);

/* When a file was last written, or the start of time. */
struct timespec modification_time(const char *path);

#endif
