#include "gcc-plugin/accesses.h"

#include "gcc-plugin/comparers.h"

namespace
{

using access_list = std::vector<memory_access>;

struct sized_function {
    const char *name;
    const char *arguments; /* p: a pointer to n bytes; a: a size to allocate; .: anything else */
};

const sized_function sized_functions[] = {
    {"memcpy", "ppn"},  {"memmove", "ppn"}, {"memcmp", "ppn"}, {"memset", "p.n"}, {"memchr", "p.n"},
    {"strncpy", "p.n"}, {"read", ".pn"},    {"malloc", "a"},   {"calloc", "aa"},  {"realloc", ".a"},
};

/* Whether it can be a hook's operand. GCC must not see new uses of a name that setjmp() joins. */
bool is_variable(tree value)
{
    return TREE_CODE(value) == SSA_NAME && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value) &&
           (POINTER_TYPE_P(TREE_TYPE(value)) || INTEGRAL_TYPE_P(TREE_TYPE(value))) &&
           TYPE_PRECISION(TREE_TYPE(value)) >= 8 && TYPE_PRECISION(TREE_TYPE(value)) <= 64;
}

bool is_pointer(tree value)
{
    return POINTER_TYPE_P(TREE_TYPE(value)) &&
           (is_variable(value) ||
            (TREE_CODE(value) == ADDR_EXPR && is_gimple_min_invariant(value)));
}

void find_in_call(const gcall *call, access_list &found)
{
    const char *name = library_name(call);
    const sized_function *function =
        std::find_if(std::begin(sized_functions), std::end(sized_functions),
                     [name](const sized_function &known) { return strcmp(known.name, name) == 0; });
    unsigned count = gimple_call_num_args(call);

    if (function == std::end(sized_functions) || strlen(function->arguments) != count ||
        gimple_call_flags(call) & ECF_RETURNS_TWICE)
        return;
    for (unsigned i = 0; i < count; i++) {
        tree argument = gimple_call_arg(call, i), length = gimple_call_arg(call, count - 1);

        if (function->arguments[i] == 'a' && is_variable(argument))
            found.push_back({HOOK_INDEX, {argument}, 0});
        if (function->arguments[i] == 'p' && is_pointer(argument) && is_variable(length))
            found.push_back({HOOK_ACCESS, {argument, length}, 0});
    }
}

/* The number of elements, or 0 if the type does not say. One element often means any number. */
uint64_t length_of(tree element)
{
    tree last = array_ref_up_bound(element);

    return last && tree_fits_uhwi_p(last) && tree_to_uhwi(last) ? tree_to_uhwi(last) + 1 : 0;
}

/* A field of a structure, or a result that goes through a parameter, does not move. */
void find_through_pointer(tree target, bool is_whole, access_list &found)
{
    tree pointer = TREE_OPERAND(target, 0);
    HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(target));

    if (!is_variable(pointer) || size <= 0 || SSA_NAME_IS_DEFAULT_DEF(pointer) ||
        !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(target))))
        return;

    gimple *source = SSA_NAME_DEF_STMT(pointer);

    if (is_gimple_assign(source) && gimple_assign_rhs_code(source) == POINTER_PLUS_EXPR &&
        is_pointer(gimple_assign_rhs1(source)) && is_variable(gimple_assign_rhs2(source)))
        found.push_back({HOOK_ACCESS,
                         {gimple_assign_rhs1(source), gimple_assign_rhs2(source)},
                         static_cast<uint64_t>(size)});
    else if (is_whole)
        found.push_back({HOOK_ACCESS, {pointer}, static_cast<uint64_t>(size)});
}

void find_in_reference(tree reference, access_list &found)
{
    tree part = reference;

    for (; handled_component_p(part); part = TREE_OPERAND(part, 0))
        if (TREE_CODE(part) == ARRAY_REF && is_variable(TREE_OPERAND(part, 1)))
            found.push_back({HOOK_INDEX, {TREE_OPERAND(part, 1)}, length_of(part)});
    if (TREE_CODE(part) == MEM_REF)
        find_through_pointer(part, part == reference, found);
}

} // namespace

std::vector<memory_access> find_accesses(gimple *statement)
{
    access_list found;

    if (!(flag_sanitize & SANITIZE_USER_ADDRESS) || gimple_clobber_p(statement))
        return found;
    if (const gcall *call = dyn_cast<gcall *>(statement)) {
        find_in_call(call, found);
    } else if (gimple_assign_single_p(statement)) {
        find_in_reference(gimple_assign_lhs(statement), found);
        find_in_reference(gimple_assign_rhs1(statement), found);
    }
    return found;
}
