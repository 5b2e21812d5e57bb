#include "gcc-plugin/invariants/watch_list.h"

#include "gcc-plugin/fingerprint.h"
#include "gcc-plugin/invariants/labels.h"

namespace
{

/* Why a value is watched. The earlier reason gives it its label, and its place in a full block. */
enum role {
    ROLE_VARIABLE,
    ROLE_RESULT,
    ROLE_INDEX,
    ROLE_LOADED,
    ROLE_STORED,
};

struct mention {
    watched_value value;
    role why;
};

bool type_of(tree value, value_type &result)
{
    tree type = TREE_TYPE(value);

    if (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) <= 64)
        result = TYPE_UNSIGNED(type) ? VALUE_UNSIGNED : VALUE_SIGNED;
    else if (TREE_CODE(type) == POINTER_TYPE)
        result = VALUE_POINTER;
    else if (SCALAR_FLOAT_TYPE_P(type) && TYPE_MODE(type) == TYPE_MODE(float_type_node))
        result = VALUE_FLOAT;
    else if (SCALAR_FLOAT_TYPE_P(type) && TYPE_MODE(type) == TYPE_MODE(double_type_node))
        result = VALUE_DOUBLE;
    else
        return false;
    return true;
}

/* GCC cannot let a name live longer if it crosses an abnormal edge, as after setjmp(). */
bool can_watch(tree value)
{
    tree origin = origin_of(value);
    gassign *source = assignment_of(origin);

    if (TREE_CODE(origin) != SSA_NAME || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value))
        return false;
    if (SSA_NAME_IS_DEFAULT_DEF(origin))
        return SSA_NAME_VAR(origin) && TREE_CODE(SSA_NAME_VAR(origin)) == PARM_DECL;
    /* A computed address is never null. */
    return !source || (gimple_assign_rhs_code(source) != POINTER_PLUS_EXPR &&
                       gimple_assign_rhs_code(source) != ADDR_EXPR);
}

bool is_returned(tree value, bool through_phi = true)
{
    use_operand_p use;
    gimple *user;

    if (!single_imm_use(value, &use, &user))
        return false;
    return gimple_code(user) == GIMPLE_RETURN || (through_phi && gimple_code(user) == GIMPLE_PHI &&
                                                  is_returned(gimple_phi_result(user), false));
}

class collector
{
  public:
    collector(const subject &subject, identities &function_numbering)
        : function(subject.fn->decl), numbering(function_numbering),
          line(subject.record().first_line)
    {
    }

    /* What a statement defines cannot be watched if no code may follow it. */
    void read(gimple *statement, bool with_result)
    {
        expanded_location where = expand_location(gimple_location(statement));
        tree result = gimple_get_lhs(statement), use;
        ssa_op_iter at;

        if (where.file && where.line > 0 && DECL_SOURCE_FILE(function) &&
            strcmp(where.file, DECL_SOURCE_FILE(function)) == 0)
            line = static_cast<uint32_t>(where.line);
        count++;
        FOR_EACH_SSA_TREE_OPERAND(use, statement, at, SSA_OP_USE) {
            if (is_source_variable(use))
                add(use, ROLE_VARIABLE, use);
        }
        if (is_gimple_assign(statement))
            read_accesses(statement);
        if (with_result && result && TREE_CODE(result) == SSA_NAME)
            read_result(statement, result);
    }

    std::vector<watched_value> finish()
    {
        std::vector<watched_value> values;
        std::map<std::string, unsigned> uses;

        std::stable_sort(mentions.begin(), mentions.end(),
                         [](const mention &a, const mention &b) { return a.why < b.why; });
        mentions.resize(std::min<size_t>(mentions.size(), BLOCK_VALUE_LIMIT));
        values.reserve(mentions.size());
        for (const mention &chosen : mentions)
            values.push_back(chosen.value);
        std::stable_sort(
            values.begin(), values.end(),
            [](const watched_value &a, const watched_value &b) { return a.ready < b.ready; });
        for (watched_value &value : values)
            value.label.append(uses[value.label]++, '\'');
        return values;
    }

  private:
    void read_accesses(gimple *assignment)
    {
        tree target = gimple_assign_lhs(assignment), source = gimple_assign_rhs1(assignment);

        if (gimple_assign_rhs_code(assignment) == POINTER_PLUS_EXPR)
            add_index(index_behind(gimple_assign_rhs2(assignment)));
        for (tree part :
             {target, TREE_CODE(source) == ADDR_EXPR ? TREE_OPERAND(source, 0) : source})
            for (; handled_component_p(part); part = TREE_OPERAND(part, 0))
                if (TREE_CODE(part) == ARRAY_REF)
                    add_index(TREE_OPERAND(part, 1));
        if (gimple_store_p(assignment))
            add(source, is_source_variable(target) ? ROLE_VARIABLE : ROLE_STORED, target);
    }

    void read_result(gimple *statement, tree result)
    {
        defined[result] = count;
        if (is_source_variable(result)) {
            add(result, ROLE_VARIABLE, result);
        } else if (gimple_assign_load_p(statement)) {
            tree source = gimple_assign_rhs1(statement);

            /* After a call or a store it is another value, but seldom another number. */
            if (loaded.insert(label_of(source)).second)
                add(result, is_source_variable(source) ? ROLE_VARIABLE : ROLE_LOADED, source);
        }
        if (is_returned(result))
            add(result, ROLE_RESULT, NULL_TREE);
    }

    void add_index(tree index)
    {
        add(index, ROLE_INDEX, index);
    }

    /* It is labelled after `spelling`, which is null for the function's result. */
    void add(tree value, role why, tree spelling)
    {
        value_type type;

        if (TREE_CODE(value) != SSA_NAME || !type_of(value, type) || !can_watch(value))
            return;

        uint32_t identity = numbering.of(value);
        auto place = places.emplace(identity, mentions.size());

        if (place.second)
            mentions.push_back({{value, type, identity, "", line, defined[value]}, why});

        mention &known = mentions[place.first->second];

        if (!place.second && known.why <= why)
            return;
        known.why = why;
        known.value.label = spelling ? label_of(spelling) : "return";
    }

    tree function;
    identities &numbering;
    uint32_t line;
    unsigned count = 0; /* of statements read */
    std::vector<mention> mentions;
    std::map<uint32_t, size_t> places; /* by identity */
    std::map<tree, unsigned> defined;
    std::set<std::string> loaded;
};

/* Whether GCC could still turn a call that comes before this statement into a jump. */
bool may_follow_tail_call(gimple *statement)
{
    return !is_real_statement(statement) || gimple_code(statement) == GIMPLE_RETURN ||
           (is_gimple_assign(statement) && !gimple_vuse(statement));
}

/* Adds the blocks between a call and the function's end, if it is a tail call. */
bool find_tail(gimple *call, std::set<basic_block> &tails)
{
    const size_t longest = 32;
    basic_block block = gimple_bb(call);
    gimple_stmt_iterator at = gsi_for_stmt(call);
    std::vector<basic_block> way;

    for (gsi_next(&at); way.size() < longest; at = gsi_start_bb(block)) {
        for (; !gsi_end_p(at); gsi_next(&at))
            if (!may_follow_tail_call(gsi_stmt(at)))
                return false;
        if (!single_succ_p(block))
            return false;
        block = single_succ(block);
        if (block->index == EXIT_BLOCK) {
            tails.insert(way.begin(), way.end());
            return true;
        }
        way.push_back(block);
    }
    return false;
}

watched_block list_statements(basic_block block, std::set<basic_block> &tails)
{
    watched_block listed = {block, NONE, {}, false, {}};

    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at) && !listed.is_closed;
         gsi_next(&at)) {
        gimple *statement = gsi_stmt(at);

        listed.is_closed = stmt_ends_bb_p(statement) ||
                           (is_gimple_call(statement) && is_real_statement(statement) &&
                            find_tail(statement, tails));
        if (is_real_statement(statement) || listed.is_closed)
            listed.statements.push_back(statement);
    }
    return listed;
}

/* GCC requires a call such as setjmp() to open its block, and drops only empty cleanups. */
bool takes_code(const watched_block &listed)
{
    return !listed.statements.empty() && is_real_statement(listed.statements.back()) &&
           !bb_has_eh_pred(listed.block) &&
           !(bb_has_abnormal_pred(listed.block) && is_gimple_call(listed.statements[0]));
}

std::vector<watched_block> list_blocks(function *fn)
{
    std::vector<int> order(static_cast<size_t>(n_basic_blocks_for_fn(fn)));
    std::vector<watched_block> blocks;
    std::set<basic_block> tails;

    order.resize(
        static_cast<size_t>(pre_and_rev_post_order_compute_fn(fn, nullptr, order.data(), false)));
    blocks.reserve(order.size());
    for (int index : order)
        blocks.push_back(
            list_statements(BASIC_BLOCK_FOR_FN(fn, static_cast<unsigned>(index)), tails));
    for (watched_block &listed : blocks)
        if (tails.count(listed.block) || !takes_code(listed))
            listed.statements.clear();
    return blocks;
}

/* A sum, since the order of blocks is the compiler's business. */
uint64_t shape_of(const subject &subject, const watch_list &watch_list)
{
    uint64_t shape = 0;

    array_each(block, &subject.map.blocks)
        shape += block->flags & BLOCK_EMPTY ? 0 : hash_combine(0, block->fingerprint);
    for (const watched_block &block : watch_list.blocks) {
        shape = hash_combine(shape, block.dominator);
        for (const watched_value &value : block.values)
            shape = hash_combine(shape, hash_text(value.label.c_str()) + value.type);
    }
    return shape;
}

} // namespace

void watch_list_function(const subject &subject, watch_list &watch_list)
{
    /* For each block, the nearest watched one among itself and its dominators. */
    std::map<basic_block, uint32_t> nearest = {{ENTRY_BLOCK_PTR_FOR_FN(subject.fn), NONE}};

    for (watched_block &block : list_blocks(subject.fn)) {
        collector values(subject, watch_list.numbering);

        for (gimple *statement : block.statements)
            values.read(statement, !block.is_closed || statement != block.statements.back());
        block.values = values.finish();
        block.dominator = nearest[get_immediate_dominator(CDI_DOMINATORS, block.block)];
        nearest[block.block] = block.values.empty()
                                   ? block.dominator
                                   : static_cast<uint32_t>(watch_list.blocks.size());
        if (!block.values.empty())
            watch_list.blocks.push_back(block);
    }
    watch_list.shape = shape_of(subject, watch_list);
}

gimple *mark_end(const watched_block &block)
{
    gimple_stmt_iterator at = gsi_for_stmt(block.statements.back());
    gimple *mark = gimple_build_nop();

    if (block.is_closed)
        gsi_insert_before(&at, mark, GSI_SAME_STMT);
    else
        gsi_insert_after(&at, mark, GSI_SAME_STMT);
    return mark;
}
