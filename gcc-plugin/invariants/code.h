/*
 * Straight-line GIMPLE on 64-bit words, as common/formats/formula.h defines them. It loads nothing,
 * all its arithmetic is unsigned and no divisor can be zero, so it cannot trap or trip a sanitizer.
 */
#ifndef GIMLET_PLUGIN_INVARIANTS_CODE_H
#define GIMLET_PLUGIN_INVARIANTS_CODE_H

#include "gcc-plugin/invariants/watch_list.h"

inline tree word_constant(uint64_t word)
{
    return build_int_cstu(uint64_type_node, word);
}

class code
{
  public:
    /* These yield words. */
    tree word_of(const watched_value &value);
    tree to_word(tree value);
    tree compute(tree_code operation, tree left, tree right);
    /*
     * The same word, of which the optimiser knows nothing. Otherwise it would copy the program's
     * code for the case that a check fails, find that it overflows there, and warn or plant a trap.
     */
    tree disguise(tree word);

    /* These yield booleans. */
    tree compare(tree_code comparison, tree left, tree right);
    /* `words` are the formula's operands. */
    tree violates(const formula &formula, const std::vector<tree> &words);

    void add(gimple *statement);
    void insert_before(gimple *place);
    void append_to(basic_block block);

  private:
    tree extend(tree word, uint8_t type, tree wanted);
    tree breaks_order(uint8_t signs, tree left, uint8_t left_type, tree right, uint8_t right_type);
    tree breaks_linear(const formula &formula, const std::vector<tree> &words);
    tree magnitude(tree word, uint8_t type);
    tree remainder(tree dividend, tree divisor);
    gimple_seq finish();

    gimple_seq statements = nullptr;
};

#endif
