#include "gcc-plugin/shapes.h"

#include "gcc-plugin/names.h"
#include "gcc-plugin/x86.h"

namespace
{

const size_t longest_label = 100;
const shape no_shape = {SHAPE_KINDS, 0, 0, 0, 0, 0, NONE, NONE, 0};

/* 0 if it is not known. */
uint32_t size_of(tree type)
{
    HOST_WIDE_INT size = int_size_in_bytes(type);

    return size > 0 && size < INT32_MAX ? static_cast<uint32_t>(size) : 0;
}

bool has_fixed_place(tree field)
{
    return TREE_CODE(field) == FIELD_DECL && TREE_CODE(DECL_FIELD_OFFSET(field)) == INTEGER_CST &&
           size_of(TREE_TYPE(field));
}

uint32_t offset_of(tree field)
{
    return static_cast<uint32_t>(int_byte_position(field));
}

/* What is private, or reserved to the system, is not a result. */
bool is_visible(tree field)
{
    return has_fixed_place(field) && !TREE_PRIVATE(field) && !TREE_PROTECTED(field) &&
           !DECL_VIRTUAL_P(field) && !DECL_BIT_FIELD_TYPE(field) &&
           !(DECL_IN_SYSTEM_HEADER(field) && *plain_name(field) == '_');
}

struct member {
    tree type;
    uint32_t offset;
};

/* Looks through bases and inner structures too, breadth first. Its type is null if there is none.
 */
member find_member(tree type, const char *name)
{
    std::vector<member> holders = {{type, 0}};

    for (size_t i = 0; i < holders.size(); i++) {
        for (tree field = TYPE_FIELDS(holders[i].type); field; field = DECL_CHAIN(field)) {
            if (!has_fixed_place(field))
                continue;

            member found = {TREE_TYPE(field), holders[i].offset + offset_of(field)};

            if (strcmp(plain_name(field), name) == 0)
                return found;
            if (RECORD_OR_UNION_TYPE_P(found.type))
                holders.push_back(found);
        }
    }
    return {};
}

/* The classes of libstdc++ that stand for their contents. */
const struct {
    const char *name, *content, *extent;
} standard_classes[] = {
    {"basic_string", "_M_p", "_M_string_length"},
    {"basic_string_view", "_M_str", "_M_len"},
    {"vector", "_M_start", "_M_finish"},
    {"optional", "_M_value", "_M_engaged"},
    {"array", "_M_elems", ""},
    {"unique_ptr", "_M_head_impl", ""},
    {"shared_ptr", "_M_ptr", ""},
};

bool is_length_field(tree field)
{
    return field && has_fixed_place(field) && !DECL_BIT_FIELD_TYPE(field) &&
           TREE_CODE(TREE_TYPE(field)) == INTEGER_TYPE && names_a_length(field);
}

/* Each field with any neighbour that may be its length, by name so that reordering changes nothing.
 */
std::multimap<std::string, std::pair<tree, tree>> list_fields(tree type)
{
    std::multimap<std::string, std::pair<tree, tree>> fields;
    bool is_union = TREE_CODE(type) != RECORD_TYPE;
    tree unclaimed = NULL_TREE, claimed = NULL_TREE;

    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
        if (!is_visible(field))
            continue;

        tree length = unclaimed;

        if (!is_union && POINTER_TYPE_P(TREE_TYPE(field)) && is_length_field(DECL_CHAIN(field)))
            length = claimed = DECL_CHAIN(field);
        fields.insert({plain_name(field), {field, length}});
        unclaimed = !is_union && field != claimed && is_length_field(field) ? field : NULL_TREE;
    }
    return fields;
}

} // namespace

tree item_type(tree type)
{
    return POINTER_TYPE_P(type) || TREE_CODE(type) == ARRAY_TYPE ? TREE_TYPE(type) : NULL_TREE;
}

bool is_byte(tree type)
{
    return TREE_CODE(type) == INTEGER_TYPE && size_of(type) == 1;
}

bool names_a_length(tree declaration)
{
    std::string name = plain_name(declaration);

    for (char &letter : name)
        letter = static_cast<char>(TOLOWER(letter));
    for (const char *word : {"len", "size", "count", "num"})
        if (name.find(word) != std::string::npos)
            return true;
    return name == "n" || name.compare(0, 2, "n_") == 0;
}

shape_table::shape_table(const std::string &root_label) : shapes(1)
{
    add_label(root_label);
}

uint32_t shape_table::add_label(const std::string &text)
{
    uint32_t start = static_cast<uint32_t>(labels.size());

    labels += text.substr(0, longest_label) + '\0';
    return start;
}

shape shape_table::blank(shape_kind kind, tree item) const
{
    shape result = no_shape;

    result.kind = static_cast<uint8_t>(kind);
    result.size = item ? size_of(item) : 0;
    result.label = label;
    return result;
}

/* NOLINTBEGIN(misc-no-recursion): types nest, and SHAPES_PER_CROSSING bounds it. */

shape shape_table::with_parts(shape whole, tree item)
{
    whole.parts = parts_of(item);
    return whole.parts == NONE ? no_shape : whole;
}

shape shape_table::of_pointer(tree type)
{
    tree target = item_type(type);
    shape pointer = blank(SHAPE_POINTER, target);

    if (is_byte(target) && TREE_CODE(type) == POINTER_TYPE)
        return blank(TYPE_MAIN_VARIANT(target) == char_type_node ? SHAPE_TEXT : SHAPE_BLOCK);
    pointer.parts = parts_of(target);
    return pointer;
}

shape shape_table::of_array(tree item, uint64_t count)
{
    shape array = blank(SHAPE_ARRAY, item);

    array.length = static_cast<uint32_t>(count);
    return is_byte(item) ? array : with_parts(array, item);
}

shape shape_table::of_target(tree type, uint64_t count)
{
    shape pointer = blank(SHAPE_POINTER, type),
          whole = count == 1 ? no_shape : of_array(type, count);

    if (count == 1)
        return with_parts(pointer, type);
    if (whole.kind == SHAPE_KINDS || shapes.size() >= SHAPES_PER_CROSSING)
        return no_shape;
    pointer.parts = static_cast<uint32_t>(shapes.size());
    shapes.push_back(whole);
    return pointer;
}

shape shape_table::of_span(tree pointer_type, tree length_type, uint32_t length)
{
    tree item = item_type(pointer_type);
    shape span = blank(SHAPE_SPAN, item);

    span.length = length;
    span.width = static_cast<uint16_t>(size_of(length_type));
    return is_byte(item) || VOID_TYPE_P(item) ? span : with_parts(span, item);
}

shape shape_table::of_standard_class(tree type)
{
    for (const auto &known : standard_classes) {
        if (strcmp(plain_name(type), known.name) != 0)
            continue;

        member content = find_member(type, known.content), extent = {};
        shape result = no_shape;

        if (*known.extent)
            extent = find_member(type, known.extent);
        if (!content.type || (*known.extent && !extent.type))
            break;
        if (!extent.type) {
            result = of_value(content.type);
        } else if (TREE_CODE(extent.type) == BOOLEAN_TYPE) {
            result = blank(SHAPE_OPTIONAL, content.type);
            result.length = extent.offset;
            result.parts = parts_of(content.type);
        } else if (POINTER_TYPE_P(content.type)) {
            result = of_span(content.type, extent.type, extent.offset);
            result.flags |= POINTER_TYPE_P(extent.type) ? SHAPE_LENGTH_IS_END : 0;
        }
        result.offset = content.offset;
        return result;
    }
    return no_shape;
}

shape shape_table::of_value(tree type)
{
    uint32_t size = size_of(type);

    if (POINTER_TYPE_P(type))
        return of_pointer(type);
    if (INTEGRAL_TYPE_P(type) && size && size <= sizeof(uint64_t))
        return blank(TYPE_UNSIGNED(type) ? SHAPE_UNSIGNED : SHAPE_SIGNED, type);
    if (SCALAR_FLOAT_TYPE_P(type) && (size == sizeof(float) || size == sizeof(double)))
        return blank(SHAPE_FLOAT, type);
    if (uint32_t item_size = TREE_CODE(type) == ARRAY_TYPE && size ? size_of(item_type(type)) : 0)
        return of_array(item_type(type), size / item_size);
    return RECORD_OR_UNION_TYPE_P(type) ? of_array(type, 1) : no_shape;
}

shape shape_table::of_field(tree field, tree length)
{
    tree type = TREE_TYPE(field);
    shape result = no_shape;

    label = add_label(path + " is");
    if (length && TREE_CODE(type) == POINTER_TYPE && !VOID_TYPE_P(item_type(type)))
        result = of_span(type, TREE_TYPE(length), offset_of(length));
    if (result.kind == SHAPE_KINDS)
        result = of_value(type);
    result.offset = offset_of(field);
    return result;
}

/* The list gets its first place before any field is described, since a field may lead back to it.
 */
uint32_t shape_table::fields_of(tree type)
{
    auto fields = list_fields(type);
    uint32_t first = static_cast<uint32_t>(shapes.size()), index = first, outer_label = label;
    std::string outer_path = path, owner = *plain_name(type) ? plain_name(type) : path;

    if (fields.empty() || first + fields.size() > SHAPES_PER_CROSSING)
        return NONE;
    structures[TYPE_MAIN_VARIANT(type)] = first;
    shapes.resize(first + fields.size());
    for (const auto &field : fields) {
        path = owner + (owner.empty() || field.first.empty() ? "" : ".") + field.first;

        shape part = of_field(field.second.first, field.second.second);

        if (part.kind == SHAPE_KINDS)
            (part = blank(SHAPE_SIGNED)).flags = SHAPE_IGNORED;
        part.flags |= TREE_CODE(type) == RECORD_TYPE ? 0 : SHAPE_IN_UNION;
        part.next = index + 1 < first + fields.size() ? index + 1 : NONE;
        shapes[index++] = part;
    }
    path = outer_path;
    label = outer_label;
    return first;
}

uint32_t shape_table::parts_of(tree type)
{
    bool is_structure = RECORD_OR_UNION_TYPE_P(type);
    auto known = structures.find(TYPE_MAIN_VARIANT(type));

    if (known != structures.end())
        return known->second;
    if (!size_of(type) || shapes.size() >= SHAPES_PER_CROSSING)
        return NONE;

    shape only = is_structure ? of_standard_class(type) : of_value(type);

    if (only.kind == SHAPE_KINDS || shapes.size() >= SHAPES_PER_CROSSING)
        return is_structure ? fields_of(type) : NONE;
    shapes.push_back(only);
    return static_cast<uint32_t>(shapes.size() - 1);
}

/* NOLINTEND(misc-no-recursion) */

std::string shape_table::emit(shape root, crossing_role role, uint64_t system_callee)
{
    crossing_header header = {CROSSING_VERSION, static_cast<uint16_t>(role),
                              static_cast<uint16_t>(shapes.size()),
                              static_cast<uint16_t>(labels.size()), system_callee};
    buffer body = {};

    shapes[0] = root;
    buffer_append(&body, &header, sizeof header);
    buffer_append(&body, shapes.data(), shapes.size() * sizeof root);
    buffer_append(&body, labels.data(), labels.size());

    std::string symbol = x86_emit_data(CROSSING_SECTION, body);

    buffer_free(&body);
    return symbol;
}
