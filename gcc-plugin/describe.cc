#include "gcc-plugin/describe.h"

#include "gcc-plugin/digest.h"
#include "gcc-plugin/fingerprint.h"
#include "gcc-plugin/names.h"
#include "gcc-plugin/places.h"
#include "gcc-plugin/refs.h"

namespace
{

void number_blocks(subject &subject)
{
    basic_block entry = single_succ(ENTRY_BLOCK_PTR_FOR_FN(subject.fn));
    basic_block block;

    subject.blocks.push_back(entry);
    FOR_EACH_BB_FN(block, subject.fn)
        if (block != entry)
            subject.blocks.push_back(block);
    subject.positions.assign(static_cast<size_t>(last_basic_block_for_fn(subject.fn)), NONE);
    for (uint32_t i = 0; i < subject.blocks.size(); i++)
        subject.positions[static_cast<size_t>(subject.blocks[i]->index)] = i;
}

edge ordinary_exit(basic_block block)
{
    edge way;
    edge_iterator at;

    FOR_EACH_EDGE(way, at, block->succs)
        if (!(way->flags & (EDGE_EH | EDGE_ABNORMAL)))
            return way;
    return nullptr;
}

block_exit exit_of(basic_block block)
{
    gimple *last = final_statement(block);

    switch (last ? gimple_code(last) : GIMPLE_NOP) {
    case GIMPLE_COND:
        return EXIT_CONDITION;
    case GIMPLE_SWITCH:
        return EXIT_SWITCH;
    case GIMPLE_RETURN:
        return EXIT_RETURN;
    case GIMPLE_GOTO:
    case GIMPLE_EH_DISPATCH:
        return EXIT_JUMP;
    case GIMPLE_ASM:
        if (gimple_asm_nlabels(as_a<gasm *>(last)))
            return EXIT_JUMP;
        break;
    default:
        break;
    }
    return ordinary_exit(block) ? EXIT_FLOW : EXIT_NEVER;
}

/* The successor that the map lists first; see enum block_exit. */
edge leading_edge(const subject &subject, basic_block block, block_exit exit)
{
    if (exit == EXIT_SWITCH)
        return gimple_switch_default_edge(subject.fn, as_a<gswitch *>(final_statement(block)));
    if (exit == EXIT_CONDITION)
        return EDGE_SUCC(block, EDGE_SUCC(block, 0)->flags & EDGE_TRUE_VALUE ? 0 : 1);
    return ordinary_exit(block);
}

void add_successors(subject &subject, basic_block block, map_block &record)
{
    edge leading = leading_edge(subject, block, static_cast<block_exit>(record.exit));
    auto add = [&](edge way) {
        if (way->dest == EXIT_BLOCK_PTR_FOR_FN(subject.fn))
            return;
        array_push(&subject.map.successors, subject.position(way->dest));
        record.successors.count++;
    };
    edge way;
    edge_iterator at;

    if (leading)
        add(leading);
    FOR_EACH_EDGE(way, at, block->succs)
        if (way != leading)
            add(way);
}

/* A bare goto, break or continue has no statement: its line is on an edge. */
void add_jump_lines(struct map &map, basic_block block)
{
    if (single_pred_p(block) && !single_succ_p(single_pred(block)) &&
        !(single_pred_edge(block)->flags & (EDGE_EH | EDGE_ABNORMAL)))
        add_lines(map, single_pred_edge(block)->goto_locus);
    if (single_succ_p(block))
        add_lines(map, single_succ_edge(block)->goto_locus);
}

/* An operand may stand on a later line of its statement. */
void add_statement_lines(struct map &map, gimple *statement)
{
    add_lines(map, gimple_location(statement));
    for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
        tree operand = gimple_op(statement, i);

        if (operand && REFERENCE_CLASS_P(operand) && EXPR_HAS_LOCATION(operand))
            add_lines(map, EXPR_LOCATION(operand));
    }
}

void describe_statements(subject &subject, basic_block block, bool with_locals)
{
    struct map &map = subject.map;
    map_block &record = subject.record(block);

    record.flags = BLOCK_EMPTY;
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        gimple *statement = gsi_stmt(at);

        /* Neither is code, but a `break` or a `case` has no other statement for its line. */
        if (gimple_code(statement) == GIMPLE_PREDICT || gimple_code(statement) == GIMPLE_LABEL)
            add_lines(map, gimple_location(statement));
        if (!is_real_statement(statement))
            continue;
        record.flags = 0;
        add_statement_lines(map, statement);
        add_refs(map, statement);
        if (with_locals)
            add_local_refs(map, subject.fn, statement);
    }
}

void describe_block(subject &subject, basic_block block, const std::vector<found_option> &found)
{
    struct map &map = subject.map;

    array_push(&map.blocks, {});

    map_block &record = subject.record(block);
    gimple *last = final_statement(block);

    record.counter = NONE;
    record.exit = exit_of(block);
    record.fingerprint = fingerprint_block(block);
    record.digest = digest_block(block, record.fingerprint);
    record.exit_place = place_of(map, last ? gimple_location(last) : UNKNOWN_LOCATION);
    record.lines.first = map.lines.count;
    record.successors.first = map.successors.count;
    record.refs.first = map.refs.count;
    if (block == subject.blocks[0]) {
        add_lines(map, DECL_SOURCE_LOCATION(subject.fn->decl));
        add_aliases(map, subject.fn->decl);
    }
    for (const found_option &option : found)
        if (option.block == block)
            add_option(map, option);
    describe_statements(subject, block, !found.empty());
    add_jump_lines(map, block);
    add_successors(subject, block, record);
}

uint32_t flags_of(tree function)
{
    cgraph_node *node = cgraph_node::get(function);
    bool address_taken = DECL_VIRTUAL_P(function) || (node && node->address_taken);
    bool startup = DECL_STATIC_CONSTRUCTOR(function) || DECL_STATIC_DESTRUCTOR(function);

    return (TREE_PUBLIC(function) ? FUNCTION_PUBLIC : 0) |
           (address_taken ? FUNCTION_ADDRESS_TAKEN : 0) |
           (DECL_IN_SYSTEM_HEADER(function) ? FUNCTION_SYSTEM : 0) |
           (DECL_ARTIFICIAL(function) ? FUNCTION_ARTIFICIAL : 0) | (startup ? FUNCTION_STARTUP : 0);
}

} // namespace

void describe_function(subject &subject)
{
    struct map &map = subject.map;
    tree declaration = subject.fn->decl;
    place start = place_of(map, DECL_SOURCE_LOCATION(declaration));
    place end = place_of(map, subject.fn->function_end_locus);
    map_function record = {};
    std::vector<found_option> found = find_options(subject.fn);

    number_blocks(subject);
    record.key = function_key(declaration);
    record.symbol = intern_text(&map.strings, symbol_name(declaration));
    record.name = intern_text(&map.strings, source_name(declaration).c_str());
    record.file = start.file;
    record.first_line = start.line;
    record.last_line = end.file == start.file ? MAX(start.line, end.line) : start.line;
    record.flags = flags_of(declaration);
    record.signature = signature_of(TREE_TYPE(declaration));
    record.blocks.count = static_cast<uint32_t>(subject.blocks.size());
    array_push(&map.functions, record);
    for (basic_block block : subject.blocks)
        describe_block(subject, block, found);
}
