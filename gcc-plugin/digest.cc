#include "gcc-plugin/digest.h"

#include <except.h>

#include "gcc-plugin/fingerprint.h"
#include "gcc-plugin/names.h"

namespace
{

uint64_t hash_size(uint64_t hash, tree size)
{
    return hash_combine(hash, size && tree_fits_uhwi_p(size) ? tree_to_uhwi(size) : 0);
}

/* By its form and not its name, since a typedef or a renamed structure alters no code. */
uint64_t hash_type(uint64_t hash, tree type)
{
    if (!type || !TYPE_P(type))
        return hash;
    if (INTEGRAL_TYPE_P(type))
        return hash_combine(hash, TYPE_PRECISION(type) * 2U + TYPE_UNSIGNED(type));
    return hash_size(hash_combine(hash, TREE_CODE(type)), TYPE_SIZE(type));
}

uint64_t hash_scopes(uint64_t hash, tree node)
{
    for (; node && TREE_CODE(node) != TRANSLATION_UNIT_DECL && (DECL_P(node) || TYPE_P(node));
         node = DECL_P(node) ? DECL_CONTEXT(node) : TYPE_CONTEXT(node))
        hash = hash_combine(hash, hash_text(plain_name(node)));
    return hash;
}

uint64_t hash_tree(uint64_t hash, tree node);

uint64_t hash_variable(uint64_t hash, tree variable)
{
    /* The compiler keeps a long initialiser of a local in a variable of its own. */
    if (DECL_IN_CONSTANT_POOL(variable))
        return hash_tree(hash, DECL_INITIAL(variable));
    if (DECL_ARTIFICIAL(variable) && !DECL_VIRTUAL_P(variable))
        return hash;
    return is_global_var(variable) ? hash_scopes(hash, variable) : hash;
}

/* __FILE__ differs from tree to tree. */
uint64_t hash_string(uint64_t hash, tree string)
{
    const char *text = TREE_STRING_POINTER(string);
    size_t size = static_cast<size_t>(TREE_STRING_LENGTH(string));

    if (size && !text[size - 1] && strcmp(text, main_input_filename) == 0)
        return hash;
    return hash_combine(hash, hash_bytes(text, size));
}

uint64_t hash_elements(uint64_t hash, tree constructor)
{
    for (unsigned i = 0; i < CONSTRUCTOR_NELTS(constructor); i++)
        hash = hash_tree(hash_tree(hash, CONSTRUCTOR_ELT(constructor, i)->index),
                         CONSTRUCTOR_ELT(constructor, i)->value);
    return hash;
}

uint64_t hash_content(uint64_t hash, tree node)
{
    switch (TREE_CODE(node)) {
    case INTEGER_CST:
        for (int i = 0; i < TREE_INT_CST_NUNITS(node); i++)
            hash = hash_combine(hash, static_cast<uint64_t>(TREE_INT_CST_ELT(node, i)));
        return hash;
    case REAL_CST:
        return hash_combine(hash, real_hash(TREE_REAL_CST_PTR(node)));
    case VECTOR_CST:
        for (unsigned i = 0; i < vector_cst_encoded_nelts(node); i++)
            hash = hash_tree(hash, VECTOR_CST_ENCODED_ELT(node, i));
        return hash;
#if BUILDING_GCC_MAJOR >= 15
    case RAW_DATA_CST:
        return hash_combine(
            hash, hash_bytes(RAW_DATA_POINTER(node), static_cast<size_t>(RAW_DATA_LENGTH(node))));
#endif
    case CONSTRUCTOR:
        return hash_elements(hash, node);
    case COMPONENT_REF:
        /* A member that keeps its place is the same, however the rest of its structure grows. */
        return hash_tree(hash_content(hash, TREE_OPERAND(node, 0)), TREE_OPERAND(node, 1));
    case FIELD_DECL:
        return hash_size(hash_size(hash, DECL_FIELD_OFFSET(node)), DECL_FIELD_BIT_OFFSET(node));
    case FUNCTION_DECL:
        return hash_combine(
            hash, hash_text(decl_function_context(node) ? plain_name(node) : symbol_name(node)));
    case VAR_DECL:
        return hash_variable(hash, node);
    default:
        for (int i = 0; EXPR_P(node) && i < TREE_OPERAND_LENGTH(node); i++)
            hash = hash_tree(hash, TREE_OPERAND(node, i));
        return hash;
    }
}

uint64_t hash_tree(uint64_t hash, tree node)
{
    if (!node || node == error_mark_node)
        return hash;
    if (TREE_CODE(node) == STRING_CST)
        return hash_string(hash, node);
    if (TREE_CODE(node) == TREE_LIST)
        return hash_tree(hash, TREE_VALUE(node));
    if (CODE_CONTAINS_STRUCT(TREE_CODE(node), TS_TYPED))
        hash = hash_type(hash, TREE_TYPE(node));
    return hash_content(hash, node);
}

uint64_t hash_handlers(uint64_t hash, const geh_dispatch *dispatch)
{
    eh_region region = get_eh_region_from_number(gimple_eh_dispatch_region(dispatch));

    if (region->type != ERT_TRY)
        return hash;
    for (eh_catch handler = region->u.eh_try.first_catch; handler; handler = handler->next_catch)
        for (tree type = handler->type_list; type; type = TREE_CHAIN(type))
            hash = hash_scopes(hash_type(hash, TREE_VALUE(type)), TREE_VALUE(type));
    return hash;
}

bool bounds_lifetime(gimple *statement)
{
    return gimple_clobber_p(statement) || gimple_call_internal_p(statement, IFN_ASAN_MARK);
}

uint64_t hash_statement(uint64_t hash, gimple *statement)
{
    if (const geh_dispatch *dispatch = dyn_cast<geh_dispatch *>(statement))
        return hash_handlers(hash, dispatch);
    if ((!is_real_statement(statement) && !bounds_lifetime(statement)) ||
        reports_own_place(statement))
        return hash;
    /* Whether an exception from it is caught, passed on, or ends the program. */
    hash = hash_combine(hash, static_cast<uint64_t>(ORDER(lookup_stmt_eh_lp(statement), 0)));
    for (unsigned i = 0; i < gimple_num_ops(statement); i++)
        hash = hash_tree(hash, gimple_op(statement, i));
    return hash;
}

} // namespace

uint32_t digest_block(basic_block block, uint32_t fingerprint)
{
    uint64_t hash = fingerprint;

    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        hash = hash_statement(hash, gsi_stmt(at));
    return static_cast<uint32_t>(hash);
}

uint64_t digest_variable(tree variable)
{
    return hash_tree(hash_type(0, TREE_TYPE(variable)), DECL_INITIAL(variable));
}
