/* From GCC's locations to the files and lines of the program map. */
#ifndef GIMLET_PLUGIN_PLACES_H
#define GIMLET_PLUGIN_PLACES_H

#include "gcc-plugin/subject.h"

/* Absolute, with links resolved, then rewritten by -ffile-prefix-map as debug information is. */
const std::string &source_path(const char *file);

/* Where the user wrote it: for the expansion of a macro, the line that uses the macro. */
place place_of(struct map &map, location_t location);

/* The places in the bodies of the user's macros that a location came through, innermost first. */
std::vector<location_t> macro_bodies(location_t location);

/* Adds the location's line to the map's last block, and the macro lines that it came through. */
void add_lines(struct map &map, location_t location);

#endif
