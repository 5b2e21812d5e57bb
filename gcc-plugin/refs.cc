#include "gcc-plugin/refs.h"

#include "gcc-plugin/names.h"

namespace
{

/* Longer literals are messages and data, not things that an input is compared with. */
const size_t longest_literal = 64;

void add_ref(struct map &map, ref_kind kind, const std::string &name, uint64_t key = 0)
{
    const uint32_t lookback = 64;
    range &refs = map.blocks.items[map.blocks.count - 1].refs;
    uint32_t string = intern_bytes(&map.strings, name.data(), name.size());

    /* Each call counts, since a run may end in any of them. */
    for (uint32_t back = 1; !map_ref_is_call(kind) && back <= MIN(refs.count, lookback); back++) {
        const map_ref &ref = map.refs.items[map.refs.count - back];

        if (ref.kind == kind && ref.name == string && ref.key == key)
            return;
    }
    array_push(&map.refs, {static_cast<uint8_t>(kind), string, key, 0, 0});
    refs.count++;
}

void add_function(struct map &map, ref_kind kind, tree function)
{
    add_ref(map, kind, symbol_name(function), function_key(function));
}

void add_literal(struct map &map, tree literal)
{
    std::string bytes(TREE_STRING_POINTER(literal),
                      static_cast<size_t>(TREE_STRING_LENGTH(literal)));

    if (!bytes.empty() && bytes.back() == '\0')
        bytes.pop_back();
    if (!bytes.empty() && bytes.size() <= longest_literal)
        add_ref(map, REF_STRING, bytes);
}

/* The literals that a constant, such as a table of keywords, starts out with. */
void add_initial_literals(struct map &map, tree initial, unsigned &budget)
{
    STRIP_NOPS(initial);
    if (TREE_CODE(initial) == ADDR_EXPR)
        initial = TREE_OPERAND(initial, 0);
    if (TREE_CODE(initial) == STRING_CST)
        add_literal(map, initial);
    if (TREE_CODE(initial) != CONSTRUCTOR)
        return;
    for (unsigned i = 0; i < CONSTRUCTOR_NELTS(initial) && budget; i++)
        add_initial_literals(map, CONSTRUCTOR_ELT(initial, i)->value, --budget);
}

void add_global(struct map &map, tree variable, bool written)
{
    tree initial = DECL_INITIAL(variable);
    unsigned budget = 512;

    if (DECL_ARTIFICIAL(variable))
        return;
    add_ref(map, written ? REF_GLOBAL_WRITE : REF_GLOBAL_READ, plain_name(variable));
    if (!written && initial && initial != error_mark_node)
        add_initial_literals(map, initial, budget);
}

void add_operand(struct map &map, tree operand, bool written)
{
    if (!operand)
        return;
    if (TREE_CODE(operand) == FUNCTION_DECL) {
        add_function(map, REF_ADDRESS, operand);
    } else if (TREE_CODE(operand) == STRING_CST) {
        add_literal(map, operand);
    } else if (VAR_P(operand) && is_global_var(operand)) {
        add_global(map, operand, written);
    } else if (TREE_CODE(operand) == COMPONENT_REF) {
        tree field = TREE_OPERAND(operand, 1);

        add_ref(map, written ? REF_FIELD_WRITE : REF_FIELD_READ,
                std::string(plain_name(DECL_CONTEXT(field))) + "." + plain_name(field));
    }
    if (EXPR_P(operand) && TREE_OPERAND_LENGTH(operand))
        add_operand(map, TREE_OPERAND(operand, 0), written);
}

void add_call(struct map &map, const gcall *call)
{
    uint32_t index = map.refs.count;

    if (tree callee = gimple_call_fndecl(call)) {
        if (!fndecl_built_in_p(callee) || strncmp(plain_name(callee), "__builtin_", 10) != 0)
            add_function(map, REF_CALL, callee);
    } else if (!gimple_call_internal_p(call)) {
        signature type = signature_of(gimple_call_fntype(call));

        add_ref(map, REF_INDIRECT_CALL, "", uint64_t{type.exact} << 32 | type.coarse);
    }
    if (index < map.refs.count) {
        map.refs.items[index].line = static_cast<uint32_t>(gimple_lineno(call));
        map.refs.items[index].lines_so_far = map.blocks.items[map.blocks.count - 1].lines.count;
    }
    add_operand(map, gimple_call_lhs(call), true);
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        add_operand(map, gimple_call_arg(call, i), false);
}

/* C compares an enumeration as the integer that it is promoted to. */
tree enumeration_of(tree value)
{
    gimple *origin = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;

    if (TREE_CODE(TREE_TYPE(value)) == ENUMERAL_TYPE)
        return TYPE_MAIN_VARIANT(TREE_TYPE(value));
    if (origin && (gimple_assign_cast_p(origin) || gimple_assign_single_p(origin)))
        return enumeration_of(gimple_assign_rhs1(origin));
    return NULL_TREE;
}

void add_enumerators(struct map &map, tree tested, const std::set<uint64_t> &constants)
{
    tree type = enumeration_of(tested);

    for (tree item = type ? TYPE_VALUES(type) : NULL_TREE; item; item = TREE_CHAIN(item)) {
        tree value = TREE_VALUE(item);

        value = TREE_CODE(value) == CONST_DECL ? DECL_INITIAL(value) : value;
        if (value && TREE_CODE(value) == INTEGER_CST && constants.count(TREE_INT_CST_LOW(value)))
            add_ref(map, REF_ENUMERATOR, plain_name(TREE_PURPOSE(item)), TREE_INT_CST_LOW(value));
    }
}

void add_tested_enumerators(struct map &map, gimple *statement)
{
    std::set<uint64_t> constants;

    if (const gswitch *choice = dyn_cast<gswitch *>(statement)) {
        for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++) {
            tree label = gimple_switch_label(choice, i);

            constants.insert(TREE_INT_CST_LOW(CASE_LOW(label)));
            if (CASE_HIGH(label))
                constants.insert(TREE_INT_CST_LOW(CASE_HIGH(label)));
        }
        add_enumerators(map, gimple_switch_index(choice), constants);
    } else if (gimple_code(statement) == GIMPLE_COND &&
               TREE_CODE(gimple_cond_rhs(statement)) == INTEGER_CST) {
        constants.insert(TREE_INT_CST_LOW(gimple_cond_rhs(statement)));
        add_enumerators(map, gimple_cond_lhs(statement), constants);
    }
}

} // namespace

void add_refs(struct map &map, gimple *statement)
{
    if (const gcall *call = dyn_cast<gcall *>(statement)) {
        add_call(map, call);
    } else if (is_gimple_assign(statement) || gimple_code(statement) == GIMPLE_COND) {
        for (unsigned i = 0; i < gimple_num_ops(statement); i++)
            add_operand(map, gimple_op(statement, i), i == 0 && is_gimple_assign(statement));
    }
    add_tested_enumerators(map, statement);
}

void add_local_refs(struct map &map, function *fn, gimple *statement)
{
    /* What is written comes first among the operands, and last in time. */
    for (unsigned i = gimple_num_ops(statement); i--;) {
        tree operand = gimple_op(statement, i);
        tree variable = operand && TREE_CODE(operand) == SSA_NAME ? SSA_NAME_VAR(operand) : operand;

        if (variable && VAR_P(variable) && !is_global_var(variable) && !DECL_ARTIFICIAL(variable) &&
            !gimple_clobber_p(statement))
            add_ref(map, operand == gimple_get_lhs(statement) ? REF_LOCAL_WRITE : REF_LOCAL_READ,
                    variable_name(fn, variable));
    }
}

void add_option(struct map &map, const found_option &option)
{
    add_ref(map, REF_OPTION, option.text, option.key);
}

void add_aliases(struct map &map, tree function)
{
    cgraph_node *node = cgraph_node::get(function);
    ipa_ref *alias;

    for (unsigned i = 0; node && node->iterate_direct_aliases(i, alias); i++)
        add_function(map, REF_ALIAS, alias->referring->decl);
}
