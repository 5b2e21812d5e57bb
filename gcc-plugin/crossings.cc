#include "gcc-plugin/crossings.h"

#include <gimplify-me.h>
#include <tree-dfa.h>
#include <tree-into-ssa.h>

#include "gcc-plugin/names.h"
#include "gcc-plugin/options.h"
#include "gcc-plugin/shapes.h"
#include "gcc-plugin/x86.h"

namespace
{

const char entry_name[] = "LLVMFuzzerTestOneInput";
/* Where the second operand lies, for a root. */
const uint32_t second_operand = sizeof(uint64_t);

/* Null if the unit has no harness. */
const char *find_harness_file()
{
    cgraph_node *node;

    FOR_EACH_DEFINED_FUNCTION(node)
    if (strcmp(plain_name(node->decl), entry_name) == 0)
        return DECL_SOURCE_FILE(node->decl);
    return nullptr;
}

bool is_in_harness(tree declaration)
{
    static const char *const harness_file = find_harness_file();
    const char *file = DECL_SOURCE_FILE(declaration);

    return harness_file && file && strcmp(file, harness_file) == 0;
}

bool name_has(tree function, std::initializer_list<const char *> words)
{
    for (const char *word : words)
        if (strcasestr(plain_name(function), word))
            return true;
    return false;
}

/* Whether a system header's function is the library's is left to the fuzzer, which has the map. */
bool may_enter_library(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);

    if (gimple_call_internal_p(call) || gimple_call_must_tail_p(call) ||
        gimple_call_flags(call) & (ECF_RETURNS_TWICE | ECF_NORETURN))
        return false;
    if (!callee)
        return true;

    cgraph_node *node = cgraph_node::get(callee);

    if (fndecl_built_in_p(callee) || DECL_ARTIFICIAL(callee) || DECL_CXX_DESTRUCTOR_P(callee) ||
        DECL_IS_OPERATOR_NEW_P(callee) || DECL_IS_OPERATOR_DELETE_P(callee) ||
        (!gimple_call_num_args(call) && name_has(callee, {"version"})))
        return false;
    if (DECL_IN_SYSTEM_HEADER(callee))
        return !(node && node->definition) && source_name(callee).compare(0, 5, "std::") != 0;
    return !(node && node->definition && is_in_harness(callee));
}

bool is_integer(tree type)
{
    return type && TREE_CODE(type) == INTEGER_TYPE && !is_byte(type);
}

bool is_size(tree type)
{
    return is_integer(type) && TYPE_UNSIGNED(type) && TYPE_PRECISION(type) == POINTER_SIZE;
}

bool points_to_bytes(tree type)
{
    return type && TREE_CODE(type) == POINTER_TYPE &&
           (is_byte(item_type(type)) || VOID_TYPE_P(item_type(type)));
}

/* The statements that go in at one place. */
class hook_code
{
  public:
    gimple_seq statements = nullptr;

    /* A value as an operand. That of a structure is its address. */
    tree word_of(tree value)
    {
        gimple_seq loading = nullptr;

        if (AGGREGATE_TYPE_P(TREE_TYPE(value))) {
            mark_addressable(value);
            value = build_fold_addr_expr(value);
        }
        value = force_gimple_operand(unshare_expr(value), &loading, true, NULL_TREE);
        gimple_seq_add_seq(&statements, loading);

        tree type = TREE_TYPE(value);

        if (SCALAR_FLOAT_TYPE_P(type))
            value = gimple_build(&statements, VIEW_CONVERT_EXPR,
                                 int_size_in_bytes(type) == 4 ? uint32_type_node : uint64_type_node,
                                 value);

        /* Always a new name: after setjmp(), the program's own must not live any longer. */
        tree word = make_ssa_name(uint64_type_node);

        gimple_seq_add_stmt(&statements, gimple_build_assign(word, NOP_EXPR, value));
        return word;
    }

    void add_hook(const std::string &record, const std::vector<tree> &operands)
    {
        gimple_seq_add_stmt(&statements, x86_build_hook(record, 0, operands, true));
    }

    void insert_after(gimple *statement) const
    {
        gimple_stmt_iterator at = gsi_for_stmt(statement);

        if (!statements)
            return;
        if (!stmt_ends_bb_p(statement))
            gsi_insert_seq_after(&at, statements, GSI_SAME_STMT);
        else if (edge way = find_fallthru_edge(gimple_bb(statement)->succs))
            gsi_insert_seq_on_edge_immediate(way, statements);
    }
};

shape of_operand(shape_table &table, tree type)
{
    return AGGREGATE_TYPE_P(type) ? table.of_target(type) : table.of_value(type);
}

/* The variable that an argument is the address of, or null. */
tree variable_of(tree argument)
{
    tree base =
        TREE_CODE(argument) == ADDR_EXPR ? get_base_address(TREE_OPERAND(argument, 0)) : NULL_TREE;

    return base && VAR_P(base) && !TREE_READONLY(base) ? base : NULL_TREE;
}

/* One call from the harness into the library. */
class watched_call
{
  public:
    explicit watched_call(gcall *statement) : call(statement)
    {
        tree callee = gimple_call_fndecl(call);
        tree declared = TYPE_ARG_TYPES(gimple_call_fntype(call));

        name = callee ? source_name(callee) + "()" : "a call through a pointer";
        system_callee = callee && DECL_IN_SYSTEM_HEADER(callee) ? function_key(callee) : 0;
        for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
            tree type = TREE_TYPE(gimple_call_arg(call, i));
            bool is_declared =
                declared && POINTER_TYPE_P(TREE_VALUE(declared)) && POINTER_TYPE_P(type);

            types.push_back(is_declared ? TREE_VALUE(declared) : type);
            declared = declared ? TREE_CHAIN(declared) : NULL_TREE;
        }
    }

    /* Adds the local variables that it may fill to `filled`. */
    void watch(std::vector<tree> &filled)
    {
        tree callee = gimple_call_fndecl(call);
        bool ends_life = callee && name_has(callee, {"free", "delete", "destroy", "release"});
        gimple_stmt_iterator at = gsi_for_stmt(call);

        watch_result();
        for (unsigned i = 0; i < types.size() && !ends_life; i++)
            if (is_writable(i) && watch_argument(i) && variable_of(gimple_call_arg(call, i)))
                filled.push_back(variable_of(gimple_call_arg(call, i)));
        gsi_insert_seq_before(&at, before.statements, GSI_SAME_STMT);
        after.insert_after(call);
    }

  private:
    bool is_writable(unsigned i) const
    {
        return POINTER_TYPE_P(types[i]) && !TYPE_READONLY(item_type(types[i])) &&
               !integer_zerop(gimple_call_arg(call, i));
    }

    /* The type of the integer that an argument points to and the call may set, or null. */
    tree counted_by(unsigned i) const
    {
        return i < types.size() && is_writable(i) && is_integer(item_type(types[i]))
                   ? item_type(types[i])
                   : NULL_TREE;
    }

    tree argument(unsigned i)
    {
        return before.word_of(gimple_call_arg(call, i));
    }

    /* Gives a result that the harness drops a place. Returns null if it cannot be read. */
    tree result()
    {
        tree type = TREE_TYPE(gimple_call_fntype(call)), place = gimple_call_lhs(call);

        if (!place && !TREE_ADDRESSABLE(type)) {
            place = is_gimple_reg_type(type) ? make_ssa_name(type, call) : create_tmp_var(type);
            gimple_call_set_lhs(call, place);
            update_stmt(call);
        }
        return place && TREE_CODE(get_base_address(place)) != RESULT_DECL ? place : NULL_TREE;
    }

    void watch_result()
    {
        tree type = TREE_TYPE(gimple_call_fntype(call));
        shape_table table(name + " returns");
        unsigned length = 0;

        while (length < types.size() && !is_size(counted_by(length)))
            length++;

        bool is_span = points_to_bytes(type) && length < types.size() &&
                       TYPE_MAIN_VARIANT(item_type(type)) != char_type_node;
        shape root = is_span ? table.of_span(type, counted_by(length), second_operand)
                             : of_operand(table, type);
        tree value = root.kind == SHAPE_KINDS ? NULL_TREE : result();

        if (!value)
            return;

        std::vector<tree> operands = {after.word_of(value)};

        if (is_span) {
            root.flags |= SHAPE_LENGTH_INDIRECT;
            operands.push_back(argument(length));
        }
        after.add_hook(table.emit(root, CROSSING_CALL, system_callee), operands);
    }

    /* Buffers are often followed by their length, or by the address of one. */
    shape of_buffer(shape_table &table, unsigned i) const
    {
        bool is_indirect = points_to_bytes(item_type(types[i]));
        tree pointer = is_indirect ? item_type(types[i]) : types[i];
        tree next = i + 1 < types.size() ? types[i + 1] : NULL_TREE;
        tree length = counted_by(i + 1) ? counted_by(i + 1) : is_indirect ? NULL_TREE : next;

        if (!(is_size(length) || (is_integer(length) && is_byte(item_type(pointer)))))
            return table.of_value(void_type_node);

        shape span = table.of_span(pointer, length, second_operand);

        if (is_indirect)
            span.flags |= SHAPE_POINTER_INDIRECT;
        if (counted_by(i + 1))
            span.flags |= SHAPE_LENGTH_INDIRECT;
        return span;
    }

    shape of_argument(shape_table &table, unsigned i) const
    {
        tree value = gimple_call_arg(call, i), variable = variable_of(value);
        tree object = variable ? TREE_OPERAND(value, 0) : NULL_TREE, item = item_type(types[i]);

        if (object && TREE_CODE(object) == ARRAY_REF && integer_zerop(TREE_OPERAND(object, 1)))
            object = TREE_OPERAND(object, 0);
        if (object && (TREE_CODE(TREE_TYPE(object)) == ARRAY_TYPE || is_byte(TREE_TYPE(object))))
            return table.of_target(TREE_TYPE(object));

        shape root = of_buffer(table, i);

        if (root.kind == SHAPE_KINDS)
            root = is_byte(item) ? table.of_value(types[i]) : table.of_target(item);
        /* A handle is passed again and again, and all that hangs on it would be read each time. */
        root.flags |= !variable && RECORD_OR_UNION_TYPE_P(item) ? SHAPE_SHALLOW : 0;
        return root;
    }

    bool watch_argument(unsigned i)
    {
        shape_table table(name + " leaves in argument " + std::to_string(i + 1));
        shape root = of_argument(table, i);

        if (root.kind == SHAPE_KINDS)
            return false;

        std::vector<tree> operands = {argument(i)};

        if (root.kind == SHAPE_SPAN)
            operands.push_back(argument(i + 1));
        after.add_hook(table.emit(root, CROSSING_CALL, system_callee), operands);
        return true;
    }

    gcall *call;
    std::string name;
    uint64_t system_callee;
    std::vector<tree> types; /* of the arguments, as declared */
    hook_code before, after;
};

/* The library can call what has its address taken, what overrides a method, and a lambda. */
bool may_be_callback(const subject &subject)
{
    tree function = subject.fn->decl;

    if (DECL_CXX_CONSTRUCTOR_P(function) || DECL_CXX_DESTRUCTOR_P(function) ||
        name_has(function, {"LLVMFuzzer", "alloc", "free"}))
        return false;
    return subject.record().flags & FUNCTION_ADDRESS_TAKEN ||
           (TREE_PUBLIC(function) && !cgraph_node::get(function)->callers) ||
           strcmp(plain_name(function), "operator()") == 0 ||
           (TREE_CODE(TREE_TYPE(function)) == METHOD_TYPE && TREE_PUBLIC(function));
}

tree value_of_parameter(function *fn, tree parameter)
{
    return is_gimple_reg(parameter) ? get_or_create_ssa_default_def(fn, parameter) : parameter;
}

bool is_length_of(tree length, tree pointer)
{
    tree type = TREE_TYPE(pointer);

    if (!length || !is_integer(TREE_TYPE(length)) || TREE_CODE(type) != POINTER_TYPE)
        return false;
    /* The user's own pointer often comes first. */
    if (VOID_TYPE_P(item_type(type)) && !TYPE_READONLY(item_type(type)))
        return false;
    return names_a_length(length) || (points_to_bytes(type) && is_size(TREE_TYPE(length)));
}

shape of_parameter(shape_table &table, tree parameter)
{
    tree type = TREE_TYPE(parameter), item = item_type(type);
    shape root = table.of_value(void_type_node);

    if (is_length_of(DECL_CHAIN(parameter), parameter))
        root = table.of_span(type, TREE_TYPE(DECL_CHAIN(parameter)), second_operand);
    /* A buffer that is not const is most often one for the callback to fill. */
    if (DECL_ARTIFICIAL(parameter) || (points_to_bytes(type) && !TYPE_READONLY(item) &&
                                       TYPE_MAIN_VARIANT(item) != char_type_node))
        return table.of_value(void_type_node);
    if (root.kind == SHAPE_KINDS)
        root = of_operand(table, type);
    if (root.kind == SHAPE_POINTER && POINTER_TYPE_P(type) && points_to_bytes(item) &&
        TYPE_READONLY(item_type(item)))
        root.kind = SHAPE_LIST;
    return root;
}

void watch_parameters(function *fn, hook_code &code)
{
    unsigned position = 0;
    bool is_taken = false;

    for (tree parameter = DECL_ARGUMENTS(fn->decl); parameter; parameter = DECL_CHAIN(parameter)) {
        position += !DECL_ARTIFICIAL(parameter);

        shape_table table(source_name(fn->decl) + "() gets as argument " +
                          std::to_string(position));
        shape root = is_taken ? table.of_value(void_type_node) : of_parameter(table, parameter);

        is_taken = root.kind == SHAPE_SPAN;
        if (root.kind == SHAPE_KINDS)
            continue;

        std::vector<tree> operands = {code.word_of(value_of_parameter(fn, parameter))};

        if (is_taken)
            operands.push_back(code.word_of(value_of_parameter(fn, DECL_CHAIN(parameter))));
        code.add_hook(table.emit(root, CROSSING_CALLBACK, 0), operands);
    }
}

/* A walk by types cannot tell how many items an array has. The harness's own walk can. */
void watch_load(gimple *statement)
{
    tree value = gimple_assign_lhs(statement), type = TREE_TYPE(value);
    tree item = TREE_CODE(type) == POINTER_TYPE ? item_type(type) : NULL_TREE;

    if (TREE_CODE(value) != SSA_NAME || !item || !RECORD_OR_UNION_TYPE_P(item) ||
        DECL_P(get_base_address(gimple_assign_rhs1(statement))))
        return;

    tree declaration = TYPE_STUB_DECL(TYPE_MAIN_VARIANT(item));

    if (!declaration || is_in_harness(declaration) || DECL_IN_SYSTEM_HEADER(declaration))
        return;

    shape_table table(std::string("the harness reaches, as its next ") + plain_name(item) + ",");
    shape root = table.of_target(item);
    hook_code code;

    if (root.kind == SHAPE_KINDS)
        return;
    root.flags |= SHAPE_SHALLOW;
    code.add_hook(table.emit(root, CROSSING_LOAD, 0), {code.word_of(value)});
    code.insert_after(statement);
}

/* What the library leaves unwritten would be old stack, which differs from build to build. */
void clear_variables(function *fn, const std::vector<tree> &variables, hook_code &code)
{
    std::set<tree> cleared;

    for (tree variable : variables) {
        HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(variable));

        if (!auto_var_in_fn_p(variable, fn->decl) || size <= 0 || size > INT32_MAX ||
            !cleared.insert(variable).second)
            continue;

        shape root = {SHAPE_CLEAR, 0, 0, 0, 0, static_cast<uint32_t>(size), NONE, NONE, 0};

        code.add_hook(shape_table("").emit(root, CROSSING_VARIABLE, 0),
                      {code.word_of(build_fold_addr_expr(variable))});
    }
}

std::vector<gimple *> list_statements(function *fn)
{
    std::vector<gimple *> statements;
    basic_block block;

    FOR_EACH_BB_FN(block, fn)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            statements.push_back(gsi_stmt(at));
    return statements;
}

} // namespace

void insert_crossings(const subject &subject)
{
    std::vector<tree> filled;
    hook_code entry;

    if (!options.hooks || !is_in_harness(subject.fn->decl))
        return;
    for (gimple *statement : list_statements(subject.fn)) {
        gcall *call = dyn_cast<gcall *>(statement);

        if (call && may_enter_library(call))
            watched_call(call).watch(filled);
        else if (gimple_assign_load_p(statement))
            watch_load(statement);
    }
    clear_variables(subject.fn, filled, entry);
    if (may_be_callback(subject))
        watch_parameters(subject.fn, entry);
    if (entry.statements)
        gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(subject.fn)),
                                         entry.statements);
    mark_virtual_operands_for_renaming(subject.fn);
    update_ssa(TODO_update_ssa_only_virtuals);
}
