#include "gcc-plugin/error_marks.h"

#include "gcc-plugin/error_sources.h"
#include "gcc-plugin/fingerprint.h"

namespace
{

bool is_known(location_t location)
{
    return LOCATION_LOCUS(location) > BUILTINS_LOCATION;
}

/* All the returns of a function share one statement, which may bear the place of any. */
bool tells_place(basic_block block, gimple *statement)
{
    if (gimple_code(statement) == GIMPLE_RETURN && !single_pred_p(block))
        return false;
    return is_known(gimple_location(statement)) &&
           (is_real_statement(statement) || gimple_code(statement) == GIMPLE_PREDICT);
}

/* Where a block starts in the source. A bare goto, break or continue has its place on an edge. */
location_t start_of(basic_block block)
{
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (tells_place(block, gsi_stmt(at)))
            return gimple_location(gsi_stmt(at));
    if (single_pred_p(block) && is_known(single_pred_edge(block)->goto_locus))
        return single_pred_edge(block)->goto_locus;
    return single_succ_p(block) ? single_succ_edge(block)->goto_locus : UNKNOWN_LOCATION;
}

class marker
{
  public:
    explicit marker(subject &function) : subject_(function)
    {
        for (basic_block block : subject_.blocks) {
            location_t start = start_of(block);

            handlings_.push_back(block != subject_.blocks[0] && is_known(start)
                                     ? handling_at(start)
                                     : HANDLING_ORDINARY);
        }
    }

    /* Earlier blocks first, so that marks spread down a function in one pass. */
    void mark()
    {
        std::vector<int> order(static_cast<size_t>(n_basic_blocks_for_fn(subject_.fn)));

        order.resize(static_cast<size_t>(
            pre_and_rev_post_order_compute_fn(subject_.fn, nullptr, order.data(), false)));
        for (int index : order) {
            basic_block block = BASIC_BLOCK_FOR_FN(subject_.fn, static_cast<unsigned>(index));
            handling own = handling_of(block);

            if (own == HANDLING_ERROR ||
                (own != HANDLING_VOUCHED && block != subject_.blocks[0] &&
                 (is_way_in(block) || is_bare_jump(block) || follows_only_errors(block))))
                subject_.record(block).flags |= BLOCK_ERROR;
        }
    }

  private:
    subject &subject_;
    std::vector<handling> handlings_; /* in the map's order */

    handling handling_of(basic_block block) const
    {
        return block->index < NUM_FIXED_BLOCKS ? HANDLING_ORDINARY
                                               : handlings_[subject_.position(block)];
    }

    /* Each clause of "a || b" enters the branch by an edge of its own, which has the counter. */
    bool is_way_in(basic_block block) const
    {
        return subject_.record(block).flags & BLOCK_EMPTY && single_succ_p(block) &&
               handling_of(single_succ(block)) == HANDLING_ERROR;
    }

    /* With optimisation on, a lone break leaves no trace, but the condition's true edge is it. */
    bool is_bare_jump(basic_block block) const
    {
        if (!single_pred_p(block) || !(single_pred_edge(block)->flags & EDGE_TRUE_VALUE))
            return false;

        bool is_edge = subject_.record(block).flags & BLOCK_EMPTY && single_succ_p(block);

        return handling_of(is_edge ? single_succ(block) : block) != HANDLING_BARE_GUARD &&
               handling_at(gimple_location(final_statement(single_pred(block)))) ==
                   HANDLING_BARE_GUARD;
    }

    /* Such as the code under "fail:". */
    bool follows_only_errors(basic_block block) const
    {
        edge way;
        edge_iterator at;

        FOR_EACH_EDGE(way, at, block->preds)
            if (!(subject_.record(way->src).flags & BLOCK_ERROR))
                return false;
        return true;
    }
};

} // namespace

void mark_error_blocks(subject &subject)
{
    if (error_sources_in_use())
        marker(subject).mark();
}
