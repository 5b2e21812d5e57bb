/*
 * A crossing: a place where a value passes from the library into the harness's file.
 *
 * The plugin puts a hook there, which points at a record in CROSSING_SECTION: a struct
 * crossing_header, its shapes, and their labels. A shape says how to read one value. The first is
 * the root, which reads the hook's operands as if they were an array of words.
 */
#ifndef GIMLET_COMMON_FORMATS_CROSSING_H
#define GIMLET_COMMON_FORMATS_CROSSING_H

#include <stdint.h>

#define CROSSING_SECTION "gimlet_crossings"

enum {
    CROSSING_VERSION = 1,
    SHAPES_PER_CROSSING = 512,
};

enum crossing_role {
    CROSSING_CALL,     /* a result, or what a call leaves behind a pointer */
    CROSSING_CALLBACK, /* an argument of a function of the harness */
    CROSSING_LOAD,     /* a structure of the library's that the harness walks to */
    CROSSING_VARIABLE, /* one that the library is to fill; the root is SHAPE_CLEAR */
    CROSSING_ROLES,
};

struct crossing_header {
    uint16_t version, role;
    uint16_t shape_count, labels_size;
    uint64_t system_callee; /* its key in the map, if a system header declares it; otherwise 0 */
};

enum shape_kind {
    SHAPE_SIGNED, /* these three have `size` bytes */
    SHAPE_UNSIGNED,
    SHAPE_FLOAT,
    SHAPE_POINTER, /* null or not, and then any `parts` at its target */
    SHAPE_TEXT,    /* a pointer to a C string */
    SHAPE_BLOCK,   /* the same, but to a whole block of the heap if it points to the start of one */
    SHAPE_ARRAY,   /* `length` items of `size` bytes. A structure is an array of one */
    SHAPE_SPAN,    /* a pointer to items, whose number lies at `length` in `width` bytes */
    SHAPE_LIST,    /* a pointer to pointers, the last of which is null */
    SHAPE_OPTIONAL, /* its `parts` are there if the byte at `length` is set */
    SHAPE_CLEAR,    /* a pointer to `size` bytes, which are to be zeroed */
    SHAPE_KINDS,
};

enum shape_flag {
    SHAPE_IN_UNION = 1 << 0, /* so its bytes may be those of a pointer */
    SHAPE_SHALLOW = 1 << 1,  /* the structures that its parts point to are left alone */
    SHAPE_IGNORED = 1 << 2,  /* set by the fuzzer, if the other program has no such value */
    /* Of a span. */
    SHAPE_POINTER_INDIRECT = 1 << 3, /* it holds the address of the pointer */
    SHAPE_LENGTH_INDIRECT = 1 << 4,  /* and that of the length */
    SHAPE_LENGTH_IS_END = 1 << 5,    /* the length is a pointer past the last item */
};

struct shape {
    uint8_t kind, flags;
    uint16_t width;
    uint32_t offset, length; /* offsets count from the start of the enclosing item */
    uint32_t size;
    uint32_t parts; /* the first shape of an item, or NONE if items are plain bytes */
    uint32_t next;  /* shape of the enclosing item, or NONE */
    /* In a record, where its label starts. For the runtime, a hash of the label and the kind. */
    uint32_t label;
};

#endif
