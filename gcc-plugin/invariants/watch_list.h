/* Which values of which blocks the invariants are about. Both builds must choose the same. */
#ifndef GIMLET_PLUGIN_INVARIANTS_WATCH_LIST_H
#define GIMLET_PLUGIN_INVARIANTS_WATCH_LIST_H

#include "gcc-plugin/invariants/identities.h"
#include "gcc-plugin/subject.h"

extern "C" {
#include "common/formats/invariants.h"
}

struct watched_value {
    tree name; /* an SSA name */
    value_type type;
    uint32_t identity;
    std::string label;
    uint32_t line;
    unsigned ready; /* how many of the block's statements come before it exists */
};

struct watched_block {
    basic_block block;
    uint32_t dominator; /* as in struct block_facts */
    /* The real statements. No code may follow the last, if `is_closed`. */
    std::vector<gimple *> statements;
    bool is_closed;
    std::vector<watched_value> values;
};

struct watch_list {
    std::vector<watched_block> blocks; /* each after its dominators */
    identities numbering;
    uint64_t shape = 0;
};

/* Needs the untouched function, and its dominators. */
void watch_list_function(const subject &subject, watch_list &watch_list);

/* Marks the last point of the block at which code can go with a no-op, which it returns. */
gimple *mark_end(const watched_block &block);

#endif
