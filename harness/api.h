/* A library's public functions: their types, what their parameters are for, and what they reach. */
#ifndef GIMLET_HARNESS_API_H
#define GIMLET_HARNESS_API_H

#include "harness/types.h"
#include "harness/workshop.h"

enum {
    PARAMETER_LIMIT = 12
};

enum purpose {
    FOR_UNKNOWN,
    /* These can take the input. */
    FOR_BYTES, /* to read, with a length */
    FOR_SPACE, /* to read or to write, with a length */
    FOR_STRING,
    FOR_PATH,
    FOR_STREAM,
    FOR_DESCRIPTOR,
    FOR_READER, /* a callback that fills a buffer */
    /* These cannot. */
    FOR_LENGTH, /* of its partner; may be a pointer */
    FOR_MODE,
    FOR_VERSION,
    FOR_LABEL, /* a string that names something, such as an encoding */
    FOR_HANDLER,
    FOR_HANDLE,
    FOR_NEW_HANDLE, /* where to store one */
    FOR_RESULT,     /* where to store anything else */
    FOR_ENUM,
    FOR_FLAGS,
    FOR_NUMBER,
    FOR_POINTER, /* to nothing that a draft can make */
};

struct parameter {
    const struct type *type;
    const char *name; /* may be empty */
    enum purpose purpose;
    uint32_t partner;       /* the buffer of a length, or the length of a buffer */
    bool is_end;            /* a length that is given as a pointer past the buffer */
    bool has_example;       /* so its choices are more than a guess from names */
    constant_array choices; /* for an enumeration or flags */
};

struct mention {
    uint32_t file;
    uint32_t first, last; /* positions in it */
};

struct function {
    const char *name;
    const struct type *type;
    struct parameter parameters[PARAMETER_LIMIT];
    uint32_t parameter_count;
    size_t position; /* as a macro's */
    char *obstacle;  /* why a draft may not call it, or NULL */

    index_array reach;     /* the map's functions that it may lead to */
    uint32_t blocks;       /* in those */
    uint32_t direct_count; /* the first so many need no call through a pointer */
    uint64_t changes;      /* a bit for each changed function that it leads to, folded into 64 */
    uint64_t changes_directly;
    bool frees, opens_files;

    /* Where the project's own code names it, in order of file. */
    ARRAY(struct mention) mentions;
};

struct api {
    struct types types;
    ARRAY(struct function) functions;
    constant_array macros;     /* those of the public headers that are plain numbers */
    const char *version_macro; /* the library's version as a string, or NULL */
    const char *jump_macro;    /* gives the jmp_buf of a handle, as png_jmpbuf() does; or NULL */
    struct target *survey;     /* a program that links every public function */
    struct table by_key;       /* the map's functions */
    bool *is_changed;          /* for each of them */
    uint64_t changes;          /* of all public functions together */
};

/* It needs freeing even if this fails. */
int api_read(struct api *api, struct workshop *workshop, struct error *error);
void api_free(struct api *api);

/* The parts of api_read(), in order. */
int api_read_declarations(struct api *api, struct workshop *workshop, struct error *error);
void api_guess_purposes(struct api *api);
int api_measure_reach(struct api *api, struct workshop *workshop, struct error *error);
void api_read_examples(struct api *api, const struct workshop *workshop);

/* A callback that fills a buffer, as read() or fread() does. Any other parameter is its context. */
struct reader_shape {
    uint32_t buffer; /* its position, which a size follows */
    bool has_items;  /* that is the size of one item, and their number comes next */
};

bool reader_shape_of(const struct api *api, const struct type *callback,
                     struct reader_shape *shape);
/* Offers a constant that one of the project's examples passes there. */
void parameter_learn(struct parameter *parameter, struct constant constant);
/* In how many of the project's tests and examples `first` is named before `second`. */
uint32_t examples_with_order(const struct function *first, const struct function *second);
/* "int parse(const char *text)" */
void function_signature(const struct function *function, struct buffer *out);
/* "char *name" or "int name" */
void append_declaration(struct buffer *out, const struct type *type, const char *name);

static inline const struct map *api_map(const struct api *api)
{
    return &api->survey->program.map;
}

static inline bool purpose_takes_input(enum purpose purpose)
{
    return purpose >= FOR_BYTES && purpose <= FOR_READER;
}

/* `parameter` is a pointer to each in turn. */
#define parameters_each(parameter, function)                                                       \
    for (__typeof__(*(function)->parameters) *parameter = (function)->parameters;                  \
         parameter < (function)->parameters + (function)->parameter_count; parameter++)

#endif
