#include "gcc-plugin/command_options.h"

#include "gcc-plugin/names.h"

namespace
{

/* The fields of a struct option. */
struct long_option {
    const char *name;
    int64_t has_arg, val;
    tree flag;
};

/* By index in their array. */
using long_options = std::map<int64_t, long_option>;

const int64_t required_argument = 1;

tree pointee(tree pointer)
{
    gimple *origin = TREE_CODE(pointer) == SSA_NAME ? SSA_NAME_DEF_STMT(pointer) : nullptr;

    STRIP_NOPS(pointer);
    if (origin && gimple_assign_single_p(origin))
        return pointee(gimple_assign_rhs1(origin));
    if (VAR_P(pointer) && DECL_INITIAL(pointer) && DECL_INITIAL(pointer) != error_mark_node)
        return TREE_CODE(DECL_INITIAL(pointer)) == VAR_DECL ? NULL_TREE
                                                            : pointee(DECL_INITIAL(pointer));
    return TREE_CODE(pointer) == ADDR_EXPR ? get_base_address(TREE_OPERAND(pointer, 0)) : NULL_TREE;
}

/* Empty unless it points at a literal, or at an array that starts out as one. */
const char *text_at(tree pointer)
{
    tree text = pointee(pointer);

    if (text && VAR_P(text))
        text = DECL_INITIAL(text);
    return text && TREE_CODE(text) == STRING_CST ? TREE_STRING_POINTER(text) : "";
}

void set_field(long_option &option, tree field, tree value)
{
    std::string name = TREE_CODE(field) == FIELD_DECL ? plain_name(field) : "";
    int64_t number = tree_fits_shwi_p(value) ? tree_to_shwi(value) : 0;

    if (name == "name")
        option.name = text_at(value);
    else if (name == "has_arg")
        option.has_arg = number;
    else if (name == "flag")
        option.flag = pointee(value) && VAR_P(pointee(value)) ? pointee(value) : NULL_TREE;
    else if (name == "val")
        option.val = number;
}

void read_initializer(tree table, long_options &options)
{
    tree initial = VAR_P(table) ? DECL_INITIAL(table) : table;

    for (unsigned i = 0;
         initial && TREE_CODE(initial) == CONSTRUCTOR && i < CONSTRUCTOR_NELTS(initial); i++) {
        tree entry = CONSTRUCTOR_ELT(initial, i)->value;

        for (unsigned at = 0; TREE_CODE(entry) == CONSTRUCTOR && at < CONSTRUCTOR_NELTS(entry);
             at++)
            if (tree field = CONSTRUCTOR_ELT(entry, at)->index)
                set_field(options[i], field, CONSTRUCTOR_ELT(entry, at)->value);
    }
}

/* GCC fills a table on the stack from a constant, or one field at a time. */
void read_store(tree table, tree place, tree value, long_options &options)
{
    tree entry = TREE_CODE(place) == COMPONENT_REF ? TREE_OPERAND(place, 0) : NULL_TREE;

    if (place == table)
        read_initializer(value, options);
    else if (entry && TREE_CODE(entry) == ARRAY_REF && TREE_OPERAND(entry, 0) == table &&
             tree_fits_shwi_p(TREE_OPERAND(entry, 1)))
        set_field(options[tree_to_shwi(TREE_OPERAND(entry, 1))], TREE_OPERAND(place, 1), value);
}

template <typename Visitor> void statements_each(function *fn, Visitor visit)
{
    basic_block block;

    FOR_EACH_BB_FN(block, fn)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            visit(gsi_stmt(at));
}

long_options read_table(function *fn, tree table)
{
    long_options options;

    read_initializer(table, options);
    statements_each(fn, [&](gimple *statement) {
        if (gimple_assign_single_p(statement))
            read_store(table, gimple_assign_lhs(statement), gimple_assign_rhs1(statement), options);
    });
    return options;
}

/* Looks through copies and conversions, and through a variable in memory that holds the result. */
bool is_result(tree value, tree result)
{
    gimple *origin = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;

    if (value == result || (origin && SSA_NAME_VAR(value) && TREE_CODE(result) == SSA_NAME &&
                            SSA_NAME_VAR(value) == SSA_NAME_VAR(result)))
        return true;
    return origin && (gimple_assign_cast_p(origin) || gimple_assign_single_p(origin)) &&
           is_result(gimple_assign_rhs1(origin), result);
}

basic_block way_if_equal(gimple *test, tree result, int64_t value)
{
    edge if_true, if_false;

    if (gimple_code(test) != GIMPLE_COND || !is_result(gimple_cond_lhs(test), result) ||
        !tree_fits_shwi_p(gimple_cond_rhs(test)) || tree_to_shwi(gimple_cond_rhs(test)) != value)
        return nullptr;
    extract_true_false_edges_from_block(gimple_bb(test), &if_true, &if_false);
    return gimple_cond_code(test) == EQ_EXPR   ? if_true->dest
           : gimple_cond_code(test) == NE_EXPR ? if_false->dest
                                               : nullptr;
}

basic_block case_for(function *fn, gimple *test, tree result, int64_t value)
{
    gswitch *choice = dyn_cast<gswitch *>(test);

    if (!choice || !is_result(gimple_switch_index(choice), result))
        return nullptr;
    for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++) {
        tree label = gimple_switch_label(choice, i);
        tree high = CASE_HIGH(label) ? CASE_HIGH(label) : CASE_LOW(label);

        if (compare_tree_int(CASE_LOW(label), static_cast<uint64_t>(value)) <= 0 &&
            compare_tree_int(high, static_cast<uint64_t>(value)) >= 0)
            return label_to_block(fn, CASE_LABEL(label));
    }
    return nullptr;
}

/* The block that runs if a call returns `value`, or null. */
basic_block arm_for(function *fn, gcall *call, int64_t value)
{
    tree result = gimple_call_lhs(call);
    basic_block block;

    FOR_EACH_BB_FN(block, fn) {
        gimple *test = result ? final_statement(block) : nullptr;
        basic_block arm = test ? way_if_equal(test, result, value) : nullptr;

        if (arm || (test && (arm = case_for(fn, test, result, value))))
            return arm;
    }
    return nullptr;
}

found_option place_option(function *fn, gcall *call, std::string text, const long_option &option)
{
    basic_block arm = option.flag ? nullptr : arm_for(fn, call, option.val);
    std::string variable = option.flag ? variable_name(fn, option.flag) : "";

    text += option.has_arg == required_argument ? " " OPTION_VALUE : "";
    if (arm)
        return {arm, text, 0};
    return {gimple_bb(call), text, hash_bytes(variable.data(), variable.size())};
}

void read_getopt(function *fn, gcall *call, std::vector<found_option> &found)
{
    tree table = gimple_call_num_args(call) > 3 ? pointee(gimple_call_arg(call, 3)) : NULL_TREE;

    for (const auto &entry : table ? read_table(fn, table) : long_options())
        if (entry.second.name && *entry.second.name)
            found.push_back(
                place_option(fn, call, std::string("--") + entry.second.name, entry.second));
    for (const char *letter = text_at(gimple_call_arg(call, 2)); *letter; letter++)
        if (ISGRAPH(*letter) && !strchr(":;+-", *letter))
            found.push_back(
                place_option(fn, call, {'-', *letter},
                             {nullptr, letter[1] == ':' && letter[2] != ':', *letter, NULL_TREE}));
}

void read_strcmp(function *fn, gcall *call, std::vector<found_option> &found)
{
    for (unsigned i = 0; i < 2; i++) {
        const char *text = text_at(gimple_call_arg(call, i));
        bool is_option = *text == '-' && ISALNUM(text[text[1] == '-' ? 2 : 1]);

        if (basic_block arm = is_option ? arm_for(fn, call, 0) : nullptr)
            found.push_back({arm, text, 0});
    }
}

bool takes_argv(function *fn)
{
    for (tree parameter = DECL_ARGUMENTS(fn->decl); parameter; parameter = DECL_CHAIN(parameter)) {
        tree word =
            POINTER_TYPE_P(TREE_TYPE(parameter)) ? TREE_TYPE(TREE_TYPE(parameter)) : nullptr;

        if (word && POINTER_TYPE_P(word) && TYPE_MAIN_VARIANT(TREE_TYPE(word)) == char_type_node)
            return true;
    }
    return false;
}

} // namespace

std::string variable_name(function *fn, tree variable)
{
    return (is_global_var(variable) ? "" : plain_name(fn->decl) + std::string(":")) +
           plain_name(variable);
}

std::vector<found_option> find_options(function *fn)
{
    std::vector<found_option> found;

    statements_each(fn, [&](gimple *statement) {
        gcall *call = dyn_cast<gcall *>(statement);
        tree callee = call ? gimple_call_fndecl(call) : NULL_TREE;
        const char *name = callee ? plain_name(callee) : "";

        /* Projects bring their own, under names such as rpl_getopt_long. */
        if (strstr(name, "getopt") && gimple_call_num_args(call) >= 3)
            read_getopt(fn, call, found);
        else if (strstr(name, "strcmp") && gimple_call_num_args(call) == 2 && takes_argv(fn))
            read_strcmp(fn, call, found);
    });
    return found;
}
