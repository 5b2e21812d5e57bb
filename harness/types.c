#include "harness/types.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "graph/elf_file.h"
#include "harness/names.h"

struct reader {
    struct types *types;
    struct table by_offset;
};

static const struct type void_type = {.kind = TYPE_VOID, .spelling = "void"};

#define children_each(child, parent)                                                               \
    for (int done_ = dwarf_child(parent, child); !done_; done_ = dwarf_siblingof(child, child))

const char *types_keep(struct types *types, struct bytes text)
{
    uint32_t index = intern_bytes(&types->strings, text.data, text.size);

    return (const char *)types->strings.strings.items[index].data;
}

static const char *keep_joined(struct reader *reader, const char *left, const char *right)
{
    if (!left || !right)
        return NULL;

    char *joined = string_format("%s%s", left, right);
    const char *kept = types_keep(reader->types, text_bytes(joined));

    free(joined);
    return kept;
}

static const char *name_of(struct reader *reader, Dwarf_Die *die)
{
    return keep_joined(reader, "", dwarf_diename(die));
}

static int64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;

    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return (int64_t)value;
}

static const struct type *read_type(struct reader *reader, Dwarf_Die *die);

static const struct type *type_of(struct reader *reader, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;

    return dwarf_formref_die(dwarf_attr(die, DW_AT_type, &attribute), &type)
               ? read_type(reader, &type)
               : &void_type;
}

static void read_base(struct reader *reader, Dwarf_Die *die, struct type *type)
{
    int64_t encoding = number_of(die, DW_AT_encoding);

    type->kind = encoding == DW_ATE_boolean         ? TYPE_BOOLEAN
                 : encoding == DW_ATE_float         ? TYPE_FLOAT
                 : encoding == DW_ATE_complex_float ? TYPE_OTHER
                                                    : TYPE_INTEGER;
    type->spelling = name_of(reader, die);
    type->is_plain_char = type->spelling && strcmp(type->spelling, "char") == 0;
}

static void read_enum(struct reader *reader, Dwarf_Die *die, struct type *type)
{
    constant_array *enumerators = &reader->types->enumerators;
    Dwarf_Die child;

    type->kind = TYPE_ENUM;
    type->spelling = keep_joined(reader, "enum ", dwarf_diename(die));
    type->parts.first = enumerators->count;
    children_each(&child, die)
        array_push(enumerators, {name_of(reader, &child), number_of(&child, DW_AT_const_value), 0});
    type->parts.count = enumerators->count - type->parts.first;
}

/* The types of fields are not read, so no type leads back to itself. */
static void read_struct(struct reader *reader, Dwarf_Die *die, struct type *type)
{
    Dwarf_Die child;

    type->kind = TYPE_STRUCT;
    type->spelling = keep_joined(reader, dwarf_tag(die) == DW_TAG_union_type ? "union " : "struct ",
                                 dwarf_diename(die));
    type->identity = type->spelling;
    children_each(&child, die)
        type->has_version |= dwarf_diename(&child) && !strcmp(dwarf_diename(&child), "version");
}

static void read_function(struct reader *reader, Dwarf_Die *die, struct type *type)
{
    ARRAY(const struct type *) parameters = {0};
    Dwarf_Die child;

    type->kind = TYPE_FUNCTION;
    type->target = type_of(reader, die);
    children_each(&child, die) {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            array_push(&parameters, type_of(reader, &child));
        else
            type->is_variadic |= dwarf_hasattr(die, DW_AT_prototyped);
    }
    type->parts = (struct range){reader->types->parameters.count, parameters.count};
    array_each(parameter, &parameters)
        array_push(&reader->types->parameters, *parameter);
    array_free(&parameters);
}

static void read_typedef(struct reader *reader, Dwarf_Die *die, struct type *type)
{
    *type = *type_of(reader, die);
    type->spelling = name_of(reader, die);

    bool hides_struct = (type->kind == TYPE_VOID || type_points_to(type, TYPE_VOID)) &&
                        !type_handle(type) && !strcasestr(type->spelling, "void") &&
                        !name_has(type->spelling, "data pointer buffer");

    if (!type->identity && (type->kind == TYPE_STRUCT || hides_struct))
        type->identity = type->spelling;
}

static void read_const(struct reader *reader, Dwarf_Die *die, struct type *type)
{
    *type = *type_of(reader, die);
    type->is_const = true;
    type->spelling = type->spelling && text_ends_with(type->spelling, "*")
                         ? keep_joined(reader, type->spelling, "const")
                         : keep_joined(reader, "const ", type->spelling);
}

static void read_pointer(struct reader *reader, Dwarf_Die *die, struct type *type)
{
    type->kind = TYPE_POINTER;
    type->target = type_of(reader, die);

    const char *target = type->target->spelling;

    type->spelling =
        keep_joined(reader, target, target && text_ends_with(target, "*") ? "*" : " *");
}

static const struct type *read_type(struct reader *reader, Dwarf_Die *die)
{
    uint32_t known = table_get(&reader->by_offset, dwarf_dieoffset(die));

    if (known != NONE)
        return reader->types->all.items[known];

    struct type type = {.size = (uint32_t)number_of(die, DW_AT_byte_size)};
    int tag = dwarf_tag(die);

    if (tag == DW_TAG_base_type)
        read_base(reader, die, &type);
    else if (tag == DW_TAG_enumeration_type)
        read_enum(reader, die, &type);
    else if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type)
        read_struct(reader, die, &type);
    else if (tag == DW_TAG_subroutine_type)
        read_function(reader, die, &type);
    else if (tag == DW_TAG_typedef)
        read_typedef(reader, die, &type);
    else if (tag == DW_TAG_const_type)
        read_const(reader, die, &type);
    else if (tag == DW_TAG_pointer_type)
        read_pointer(reader, die, &type);
    else if (tag == DW_TAG_restrict_type || tag == DW_TAG_volatile_type)
        type = *type_of(reader, die);
    table_put(&reader->by_offset, dwarf_dieoffset(die), reader->types->all.count);
    array_push(&reader->types->all, memory_copy(&type, sizeof type));
    return reader->types->all.items[reader->types->all.count - 1];
}

static void read_unit(struct reader *reader, Dwarf_Die *unit)
{
    Dwarf_Die die;

    children_each(&die, unit) {
        if (dwarf_tag(&die) == DW_TAG_variable && dwarf_diename(&die))
            array_push(&reader->types->variables, {name_of(reader, &die), type_of(reader, &die)});
        else if (dwarf_tag(&die) == DW_TAG_typedef || dwarf_tag(&die) == DW_TAG_enumeration_type)
            read_type(reader, &die);
    }
}

int types_read(struct types *types, const char *path, struct error *error)
{
    struct reader reader = {.types = types};
    struct elf_file file;

    if (elf_file_open(&file, path, error) < 0)
        return -1;

    Dwarf *dwarf = dwarf_begin_elf(file.elf, DWARF_C_READ, NULL);
    int status = dwarf ? 0 : error_set(error, "cannot read types: %s", dwarf_errmsg(-1));
    Dwarf_Die unit;

    for (Dwarf_CU *at = NULL; dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL);)
        read_unit(&reader, &unit);
    dwarf_end(dwarf);
    elf_file_close(&file);
    table_free(&reader.by_offset);
    return status;
}

void types_free(struct types *types)
{
    array_each(type, &types->all)
        free(*type);
    array_free(&types->all);
    array_free(&types->parameters);
    array_free(&types->enumerators);
    array_free(&types->variables);
    intern_free(&types->strings);
}
