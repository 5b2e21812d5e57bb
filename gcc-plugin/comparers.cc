#include "gcc-plugin/comparers.h"

#include "gcc-plugin/names.h"

namespace
{

struct known_function {
    const char *name;
    hook_kind kind;
    const char *arguments; /* p: pointer, n: size; in capitals if the hook needs it */
};

const known_function known_functions[] = {
    {"memcmp", HOOK_MEMORY, "PPN"},        {"bcmp", HOOK_MEMORY, "PPN"},
    {"strcmp", HOOK_STRINGS, "PP"},        {"strcasecmp", HOOK_STRINGS, "PP"},
    {"strcoll", HOOK_STRINGS, "PP"},       {"strncmp", HOOK_PREFIXES, "PPN"},
    {"strncasecmp", HOOK_PREFIXES, "PPN"}, {"strstr", HOOK_SEARCH, "PP"},
    {"strcasestr", HOOK_SEARCH, "PP"},     {"memmem", HOOK_MEMORY_SEARCH, "PnPN"},
};

bool is_pointer(tree value)
{
    return POINTER_TYPE_P(TREE_TYPE(value));
}

bool is_size(tree value)
{
    return INTEGRAL_TYPE_P(TREE_TYPE(value)) && TYPE_PRECISION(TREE_TYPE(value)) == 64;
}

bool take_arguments(const gcall *call, const known_function &function, comparer &found)
{
    if (gimple_call_num_args(call) != strlen(function.arguments))
        return false;
    found = {function.kind, {}};
    for (unsigned i = 0; function.arguments[i]; i++) {
        tree argument = gimple_call_arg(call, i);

        if (TOLOWER(function.arguments[i]) == 'p' ? !is_pointer(argument) : !is_size(argument))
            return false;
        if (ISUPPER(function.arguments[i]))
            found.operands.push_back(argument);
    }
    return true;
}

tree pointed_type(tree type)
{
    return POINTER_TYPE_P(type) ? TYPE_MAIN_VARIANT(TREE_TYPE(type)) : void_type_node;
}

bool is_text(tree type)
{
    tree target = pointed_type(type);

    return TREE_CODE(target) == INTEGER_TYPE && TYPE_PRECISION(target) == 8 &&
           TYPE_READONLY(TREE_TYPE(type));
}

/* The layout that the runtime reads is that of libstdc++'s current ABI. */
bool is_std_string(tree type)
{
    tree target = pointed_type(type);

    return strcmp(plain_name(target), "basic_string") == 0 &&
           strcmp(plain_name(TYPE_CONTEXT(target)), "__cxx11") == 0;
}

/* These members of std::string are compiled into libstdc++, where there are no hooks. */
bool is_string_method(const char *name)
{
    return strcmp(name, "compare") == 0 || strcmp(name, "find") == 0 || strcmp(name, "rfind") == 0;
}

/* The types as declared: GIMPLE drops conversions between pointers. */
std::vector<tree> parameter_types(const gcall *call)
{
    std::vector<tree> types;

    for (tree parameter = TYPE_ARG_TYPES(gimple_call_fntype(call));
         parameter && types.size() < gimple_call_num_args(call); parameter = TREE_CHAIN(parameter))
        types.push_back(TREE_VALUE(parameter));
    return types;
}

bool take_pair(const gcall *call, hook_kind kind, size_t first, size_t second, comparer &found)
{
    found = {kind,
             {gimple_call_arg(call, static_cast<unsigned>(first)),
              gimple_call_arg(call, static_cast<unsigned>(second))}};
    return is_pointer(found.operands[0]) && is_pointer(found.operands[1]);
}

bool recognise_by_types(const gcall *call, const char *name, comparer &found)
{
    std::vector<tree> types = parameter_types(call);

    if (types.size() < 2)
        return false;
    if (is_std_string(types[0]) && is_string_method(name)) {
        for (size_t i = 1; i < types.size(); i++)
            if (is_text(types[i]) || is_std_string(types[i]))
                return take_pair(call, is_text(types[i]) ? HOOK_STD_STRING : HOOK_STD_STRINGS, 0, i,
                                 found);
        return false;
    }

    /* Many libraries compare with functions of their own, such as xmlStrEqual(). */
    tree result = gimple_call_lhs(call);

    if (!result || !INTEGRAL_TYPE_P(TREE_TYPE(result)) || types.size() > 4)
        return false;

    auto first = std::find_if(types.begin(), types.end(), is_text);
    auto second = first == types.end() ? first : std::find_if(first + 1, types.end(), is_text);

    return second != types.end() &&
           take_pair(call, HOOK_MAYBE_STRINGS, static_cast<size_t>(first - types.begin()),
                     static_cast<size_t>(second - types.begin()), found);
}

} // namespace

const char *library_name(const gcall *call)
{
    const char prefix[] = "__builtin_";
    const char *name = plain_name(gimple_call_fndecl(call));

    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : name;
}

bool recognise_comparer(const gcall *call, comparer &found)
{
    const char *name = library_name(call);

    for (const known_function &function : known_functions)
        if (strcmp(name, function.name) == 0)
            return take_arguments(call, function, found);
    return recognise_by_types(call, name, found);
}
