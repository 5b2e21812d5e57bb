/* C types, read from the debug information that GCC writes for a header. */
#ifndef GIMLET_HARNESS_TYPES_H
#define GIMLET_HARNESS_TYPES_H

#include "common/base/intern.h"

enum type_kind {
    TYPE_OTHER,
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_BOOLEAN,
    TYPE_FLOAT,
    TYPE_ENUM,
    TYPE_STRUCT, /* unions too */
    TYPE_POINTER,
    TYPE_FUNCTION,
};

struct constant {
    const char *name;
    int64_t value;
    size_t position; /* of a macro, in the preprocessed headers less their directives */
};

typedef ARRAY(struct constant) constant_array;

/* A typedef or a qualified type is a copy of what it stands for, with its own spelling. */
struct type {
    enum type_kind kind;
    const char *spelling; /* as in a cast; NULL if it has no name, like most function types */
    uint32_t size;        /* 0 if it is incomplete */
    bool is_const, is_plain_char, is_variadic;
    bool has_version; /* a structure with a field of that name */
    /* The same for every spelling of a structure, or of a handle that hides one behind void. */
    const char *identity;
    const struct type *target; /* what a pointer points to, or a function returns */
    struct range parts;        /* in `parameters` or in `enumerators` */
};

struct variable {
    const char *name;
    const struct type *type;
};

/* A zeroed one is empty. It owns every type and string. */
struct types {
    ARRAY(struct type *) all;
    ARRAY(const struct type *) parameters;
    constant_array enumerators;
    struct interned strings;
    ARRAY(struct variable) variables;
};

/* Reads the variables and enumerations of a linked file. */
int types_read(struct types *types, const char *path, struct error *error);
void types_free(struct types *types);
/* Returns a copy that lasts as long as the types. */
const char *types_keep(struct types *types, struct bytes text);

static inline bool type_points_to(const struct type *type, enum type_kind kind)
{
    return type->kind == TYPE_POINTER && type->target->kind == kind;
}

/* What kind of object it is a handle of, or NULL. Equal identities are equal pointers. */
static inline const char *type_handle(const struct type *type)
{
    if (type->kind != TYPE_POINTER)
        return NULL;
    if (type->identity)
        return type->identity;
    return type->target->kind == TYPE_POINTER ? NULL : type->target->identity;
}

#endif
