#include "gcc-plugin/fingerprint.h"

#include "gcc-plugin/names.h"

namespace
{

uint64_t hash_operand(uint64_t hash, tree operand);

uint64_t hash_children(uint64_t hash, tree operand)
{
    if (TREE_CODE(operand) == TREE_LIST)
        return hash_operand(hash, TREE_VALUE(operand));
    if (EXPR_P(operand))
        for (int i = 0; i < TREE_OPERAND_LENGTH(operand); i++)
            hash = hash_operand(hash, TREE_OPERAND(operand, i));
    return hash;
}

/* A narrower integer or a shorter array is a change, though the operations are the same. */
uint64_t hash_width(uint64_t hash, tree type)
{
    if (INTEGRAL_TYPE_P(type))
        return hash_combine(hash, TYPE_PRECISION(type) * 2U + TYPE_UNSIGNED(type));
    if (TREE_CODE(type) == ARRAY_TYPE && tree_fits_uhwi_p(TYPE_SIZE_UNIT(type)))
        return hash_combine(hash, tree_to_uhwi(TYPE_SIZE_UNIT(type)));
    return hash;
}

uint64_t hash_operand(uint64_t hash, tree operand)
{
    if (operand && (TREE_CODE(operand) == SSA_NAME || VAR_P(operand)))
        hash = hash_width(hash, TREE_TYPE(operand));
    if (operand && TREE_CODE(operand) == SSA_NAME)
        operand = SSA_NAME_VAR(operand);
    /* Whether a temporary lives in memory or has a declaration is the compiler's business. */
    if (!operand || (VAR_P(operand) && DECL_ARTIFICIAL(operand)))
        return hash_combine(hash, 0);
    hash = hash_combine(hash, TREE_CODE(operand));
    switch (TREE_CODE(operand)) {
    case INTEGER_CST:
        return hash_combine(hash, TREE_INT_CST_LOW(operand));
    case REAL_CST:
        return hash_combine(hash, real_hash(TREE_REAL_CST_PTR(operand)));
    case STRING_CST:
        return hash_combine(hash, hash_bytes(TREE_STRING_POINTER(operand),
                                             static_cast<size_t>(TREE_STRING_LENGTH(operand))));
    case LABEL_DECL:
        return hash;
    default:
        return DECL_P(operand) ? hash_combine(hash, hash_text(plain_name(operand)))
                               : hash_children(hash, operand);
    }
}

uint64_t hash_statement(uint64_t hash, gimple *statement)
{
    hash = hash_combine(hash, gimple_code(statement));
    if (reports_own_place(statement))
        return hash;
    if (is_gimple_assign(statement))
        hash = hash_combine(hash, gimple_assign_rhs_code(statement));
    else if (gimple_code(statement) == GIMPLE_COND)
        hash = hash_combine(hash, gimple_cond_code(statement));
    else if (is_gimple_call(statement) && gimple_call_internal_p(statement))
        hash = hash_combine(hash, gimple_call_internal_fn(statement));
    else if (const gasm *assembly = dyn_cast<gasm *>(statement))
        hash = hash_combine(hash, hash_text(gimple_asm_string(assembly)));
    for (unsigned i = 0; i < gimple_num_ops(statement); i++)
        hash = hash_operand(hash, gimple_op(statement, i));
    return hash;
}

} // namespace

bool reports_own_place(const gimple *statement)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;

    return callee && (strcmp(plain_name(callee), "__assert_fail") == 0 ||
                      strncmp(plain_name(callee), "__builtin___ubsan_", 18) == 0);
}

bool is_real_statement(const gimple *statement)
{
    switch (gimple_code(statement)) {
    case GIMPLE_DEBUG:
    case GIMPLE_LABEL:
    case GIMPLE_NOP:
    case GIMPLE_PREDICT:
    case GIMPLE_RESX:
    case GIMPLE_EH_DISPATCH:
        return false;
    default:
        return !gimple_clobber_p(statement) && !gimple_call_internal_p(statement, IFN_ASAN_MARK);
    }
}

uint32_t fingerprint_block(basic_block block)
{
    uint64_t hash = 0;

    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (is_real_statement(gsi_stmt(at)))
            hash = hash_statement(hash, gsi_stmt(at));
    return static_cast<uint32_t>(hash);
}
