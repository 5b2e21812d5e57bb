/* The source line of each address, from a file's DWARF or from its debug package. */
#ifndef GIMLET_TRACER_CODE_SOURCE_LINES_H
#define GIMLET_TRACER_CODE_SOURCE_LINES_H

#include "common/formats/map.h"

/* Holds from its address to that of the next. */
struct source_row {
    uint64_t address;
    uint32_t request;
    struct place place;
};

typedef ARRAY(struct source_row) source_rows;

/* Appends rows in order of address; none if there is no DWARF. File names go into `strings`. */
void source_lines_read(const char *path, struct interned *strings, source_rows *rows);
/* The row that holds at an address, or NONE. */
uint32_t source_lines_find(const source_rows *rows, uint64_t address);

#endif
