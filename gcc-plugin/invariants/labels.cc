#include "gcc-plugin/invariants/labels.h"

#include "gcc-plugin/invariants/identities.h"
#include "gcc-plugin/names.h"

#include <tree-pretty-print.h>

namespace
{

/* How many definitions of temporaries a label looks through. */
const unsigned depth_limit = 6;

std::string spell(tree node, unsigned depth);

std::string name_or_mark(tree declaration)
{
    return declaration && *plain_name(declaration) ? plain_name(declaration) : "?";
}

/* As the left side of ->, . or []. */
std::string spell_base(tree node, unsigned depth)
{
    std::string text = spell(node, depth);

    return text[0] == '*' || text[0] == '&' ? "(" + text + ")" : text;
}

std::string spell_temporary(tree value, unsigned depth)
{
    gimple *source = SSA_NAME_DEF_STMT(value);

    if (is_gimple_call(source))
        return name_or_mark(gimple_call_fndecl(source)) + "()";
    if (!is_gimple_assign(source) || depth == depth_limit)
        return "?";
    if (gimple_assign_single_p(source) || gimple_assign_cast_p(source))
        return spell(gimple_assign_rhs1(source), depth + 1);
    if (gimple_assign_rhs_class(source) != GIMPLE_BINARY_RHS)
        return "?";

    std::string operation = op_symbol_code(gimple_assign_rhs_code(source));
    std::string right = spell(gimple_assign_rhs2(source), depth + 1);

    return "(" + spell(gimple_assign_rhs1(source), depth + 1) +
           (operation == "+" && right[0] == '-' ? "" : operation) + right + ")";
}

std::string spell_dereference(tree reference, unsigned depth)
{
    tree pointer = TREE_OPERAND(reference, 0), offset = TREE_OPERAND(reference, 1);
    gassign *sum = is_source_variable(pointer) ? nullptr : assignment_of(pointer);
    int64_t size = MAX(int_size_in_bytes(TREE_TYPE(reference)), 1);

    if (sum && gimple_assign_rhs_code(sum) == POINTER_PLUS_EXPR && integer_zerop(offset)) {
        pointer = gimple_assign_rhs1(sum);
        offset = gimple_assign_rhs2(sum);
    }
    if (integer_zerop(offset))
        return TREE_CODE(pointer) == ADDR_EXPR ? spell(TREE_OPERAND(pointer, 0), depth)
                                               : "*" + spell(pointer, depth);
    return spell_base(pointer, depth) + "[" +
           (TREE_CODE(offset) == INTEGER_CST
                ? std::to_string(static_cast<int64_t>(TREE_INT_CST_LOW(offset)) / size)
                : spell(index_behind(offset), depth)) +
           "]";
}

std::string spell_member(tree reference, unsigned depth)
{
    std::string object = spell(TREE_OPERAND(reference, 0), depth);
    std::string field = plain_name(TREE_OPERAND(reference, 1));

    /* A base class, or a union without a name. */
    if (field.empty())
        return object;
    return object[0] == '*' ? object.substr(1) + "->" + field : object + "." + field;
}

std::string spell(tree node, unsigned depth)
{
    switch (TREE_CODE(node)) {
    case SSA_NAME:
        return is_source_variable(node) || SSA_NAME_IS_DEFAULT_DEF(node)
                   ? name_or_mark(SSA_NAME_VAR(node))
                   : spell_temporary(node, depth);
    case INTEGER_CST:
        return std::to_string(static_cast<int64_t>(TREE_INT_CST_LOW(node)));
    case ADDR_EXPR:
        return "&" + spell(TREE_OPERAND(node, 0), depth);
    case MEM_REF:
        return spell_dereference(node, depth);
    case COMPONENT_REF:
        return spell_member(node, depth);
    case ARRAY_REF:
        return spell_base(TREE_OPERAND(node, 0), depth) + "[" +
               spell(TREE_OPERAND(node, 1), depth) + "]";
    default:
        /* The names of the compiler's own variables hold numbers that vary with the unit. */
        return is_source_variable(node) ? plain_name(node) : "?";
    }
}

} // namespace

bool is_source_variable(tree node)
{
    if (TREE_CODE(node) == SSA_NAME)
        node = SSA_NAME_VAR(node);
    return node && (VAR_P(node) || TREE_CODE(node) == PARM_DECL) && !DECL_ARTIFICIAL(node) &&
           *plain_name(node);
}

tree index_behind(tree offset)
{
    for (gassign *source; !is_source_variable(offset) && (source = assignment_of(offset));) {
        bool scales = gimple_assign_rhs_code(source) == MULT_EXPR &&
                      TREE_CODE(gimple_assign_rhs2(source)) == INTEGER_CST;

        if (!scales && !CONVERT_EXPR_CODE_P(gimple_assign_rhs_code(source)))
            break;
        offset = gimple_assign_rhs1(source);
    }
    return offset;
}

std::string label_of(tree node)
{
    std::string label = spell(node, 0);

    std::replace(label.begin(), label.end(), ' ', '_');
    return ISDIGIT(label[0]) || label[0] == '-' ? "(" + label + ")" : label;
}
