/*
 * Comparability classes. Values that meet in arithmetic, a conversion, an address or a comparison,
 * or that pass through the same variable or field, are of one family. It makes no sense to relate
 * a length to a colour.
 */
#ifndef GIMLET_PLUGIN_INVARIANTS_FAMILIES_H
#define GIMLET_PLUGIN_INVARIANTS_FAMILIES_H

#include "gcc-plugin/invariants/identities.h"

class families
{
  public:
    families(function *fn, identities &function_numbering);

    /* NONE for a value that meets no other. */
    uint32_t of(tree value);

  private:
    uint32_t find(uint32_t member);
    uint32_t member_for(tree node);
    void join(tree first, tree second);
    void join_assignment(gassign *assignment);
    void join_access(tree reference, tree value);
    void join_block(basic_block block);

    identities &numbering;
    std::vector<uint32_t> parents; /* by identity; variables and fields have identities too */
    std::vector<uint32_t> sizes;   /* in values */
};

#endif
