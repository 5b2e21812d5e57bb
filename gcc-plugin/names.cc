#include "gcc-plugin/names.h"

#include "gcc-plugin/places.h"

namespace
{

uint64_t hash_type(uint64_t hash, tree type, bool exact)
{
    if (POINTER_TYPE_P(type)) {
        tree target = TYPE_MAIN_VARIANT(TREE_TYPE(type));
        bool named = exact && RECORD_OR_UNION_TYPE_P(target);

        return hash_combine(hash, named ? hash_text(plain_name(target)) : 'p');
    }
    if (INTEGRAL_TYPE_P(type))
        return hash_combine(hash, exact ? TYPE_PRECISION(type) : 'i');
    return hash_combine(hash, VOID_TYPE_P(type) ? 'v' : SCALAR_FLOAT_TYPE_P(type) ? 'f' : 's');
}

uint32_t hash_function_type(tree type, bool exact)
{
    uint64_t hash = exact ? hash_type(0, TREE_TYPE(type), true) : 0;
    tree parameter = TYPE_ARG_TYPES(type);

    /* An override's `this` has another class than the call's. */
    if (TREE_CODE(type) == METHOD_TYPE && parameter) {
        hash = hash_combine(hash, exact ? 'm' : 'p');
        parameter = TREE_CHAIN(parameter);
    }
    for (; parameter && !VOID_TYPE_P(TREE_VALUE(parameter)); parameter = TREE_CHAIN(parameter))
        hash = hash_type(hash, TREE_VALUE(parameter), exact);
    return static_cast<uint32_t>(hash);
}

} // namespace

const char *plain_name(tree node)
{
    if (node && TYPE_P(node))
        node = TYPE_NAME(node);
    if (node && DECL_P(node))
        node = DECL_NAME(node);
    /* C++ numbers its unnamed types per unit, as "._anon_7". */
    if (!node || TREE_CODE(node) != IDENTIFIER_NODE || IDENTIFIER_POINTER(node)[0] == '.')
        return "";
    return IDENTIFIER_POINTER(node);
}

const char *symbol_name(tree function)
{
    const char *name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function));

    return *name == '*' ? name + 1 : name;
}

std::string source_name(tree function)
{
    /* For C++, verbosity 1 adds the scope and 2 the parameters. */
    return lang_hooks.decl_printable_name(function, 1);
}

uint64_t function_key(tree function)
{
    uint64_t key = hash_text(symbol_name(function));
    const char *file = DECL_SOURCE_FILE(function);

    if (TREE_PUBLIC(function) || !file)
        return key;
    return hash_combine(key, hash_text(source_path(file).c_str()));
}

signature signature_of(tree function_type)
{
    return {hash_function_type(function_type, true), hash_function_type(function_type, false)};
}
