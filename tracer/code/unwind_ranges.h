/* The ranges of code that .eh_frame describes. They survive stripping, and are mostly functions. */
#ifndef GIMLET_TRACER_CODE_UNWIND_RANGES_H
#define GIMLET_TRACER_CODE_UNWIND_RANGES_H

#include "tracer/code/layout.h"

/* Where .eh_frame is, according to the .eh_frame_hdr at `address`; 0 if that cannot be read. */
uint64_t unwind_tables_address(struct bytes index, uint64_t address);
/* Appends what it can read of the tables at `address`. */
void unwind_ranges_read(struct bytes tables, uint64_t address, extent_array *ranges);

#endif
