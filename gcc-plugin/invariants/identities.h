/*
 * Tells when two SSA names are the same number. Nothing has been optimised yet, so one value goes
 * by many names: copies, widenings, and repeats of a load or a sum.
 */
#ifndef GIMLET_PLUGIN_INVARIANTS_IDENTITIES_H
#define GIMLET_PLUGIN_INVARIANTS_IDENTITIES_H

#include "gcc-plugin/gcc.h"

/* The assignment that defines an SSA name, or null. */
gassign *assignment_of(tree value);
/* Looks back through copies, and through conversions that can change no value. */
tree origin_of(tree value);

class identities
{
  public:
    /* Small numbers, in the order of asking. */
    uint32_t of(tree value);

  private:
    uint64_t hash(tree operand, unsigned depth);
    uint64_t hash_definition(tree value, unsigned depth);

    std::map<tree, uint64_t> hashes;
    std::map<uint64_t, uint32_t> numbers;
};

#endif
