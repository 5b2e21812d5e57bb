/* Finds the command-line options that a function reads, with getopt() or by comparing strings. */
#ifndef GIMLET_PLUGIN_COMMAND_OPTIONS_H
#define GIMLET_PLUGIN_COMMAND_OPTIONS_H

#include "gcc-plugin/gcc.h"

/* As a REF_OPTION of that block. */
struct found_option {
    basic_block block;
    std::string text;
    uint64_t key;
};

std::vector<found_option> find_options(function *fn);
/* As a reference to it is named, in that function. */
std::string variable_name(function *fn, tree variable);

#endif
