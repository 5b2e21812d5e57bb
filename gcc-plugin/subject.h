/* The function that the pass is working on, and what its steps have worked out so far. */
#ifndef GIMLET_PLUGIN_SUBJECT_H
#define GIMLET_PLUGIN_SUBJECT_H

#include "gcc-plugin/gcc.h"

/* A hook that is in the map and has yet to be inserted. */
struct planned_hook {
    gimple *before;
    std::vector<tree> operands;
    bool upper_half; /* of 128-bit operands */
};

/* Lives for one run of the pass, in which GCC collects no garbage, so it needs no roots. */
struct subject {
    function *fn;
    struct map map = {};             /* of this function alone */
    std::vector<basic_block> blocks; /* in the map's order */
    std::vector<uint32_t> positions; /* in that order, by GCC's block index */
    std::vector<planned_hook> hooks; /* in the map's order */
    std::string counter_symbol, record_symbol;

    explicit subject(function *function) : fn(function)
    {
    }

    subject(const subject &) = delete;
    subject &operator=(const subject &) = delete;

    ~subject()
    {
        map_free(&map);
    }

    uint32_t position(basic_block block) const
    {
        return positions[static_cast<size_t>(block->index)];
    }

    map_function &record() const
    {
        return map.functions.items[0];
    }

    map_block &record(basic_block block) const
    {
        return map.blocks.items[position(block)];
    }
};

#endif
