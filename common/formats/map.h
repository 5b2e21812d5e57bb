/*
 * The program map: what the plugin knew about each function that it compiled.
 *
 * The plugin writes one record per function into the section MAP_SECTION, and the tools read the
 * records of every module into one struct map. Everything refers to everything else by index.
 * docs/formats.md gives the encoding.
 */
#ifndef GIMLET_COMMON_FORMATS_MAP_H
#define GIMLET_COMMON_FORMATS_MAP_H

#include <stdbool.h>

#include "common/base/intern.h"

#define MAP_SECTION "gimlet_map"
#define COUNTER_SECTION "gimlet_counters"
#define RUNTIME_SECTION "gimlet_runtime"
/* Stands for the value that an option takes. */
#define OPTION_VALUE "VALUE"

enum {
    MAP_MAGIC = 'G',
    MAP_VERSION = 2,
    /* The magic, the version, the body's size and the offset from that field to the counters. */
    MAP_HEADER_SIZE = 10,
    MAP_COUNTER_FIELD = 6,
};

enum function_flag {
    FUNCTION_PUBLIC = 1 << 0,
    FUNCTION_ADDRESS_TAKEN = 1 << 1, /* virtual functions too */
    FUNCTION_SYSTEM = 1 << 2,        /* defined in a system header */
    FUNCTION_ARTIFICIAL = 1 << 3,    /* written by the compiler */
    FUNCTION_STARTUP = 1 << 4,       /* runs before or after main() without being called */
};

/* Hashes of a function's type, for matching indirect calls with their possible targets. */
struct signature {
    uint32_t exact;  /* tells pointers to different structures apart */
    uint32_t coarse; /* survives the usual casts */
};

struct map_function {
    uint64_t key;    /* what calls name it by: its symbol, and its file if it is static */
    uint32_t symbol; /* string */
    uint32_t name;   /* string: as in the source, with its scope but no parameters */
    uint32_t file;   /* string */
    uint32_t first_line, last_line;
    uint32_t flags;
    struct signature signature;
    struct range blocks; /* the first is the entry */
    struct range hooks;
    struct range counters;
    /* Filled in by the reader. */
    uint32_t module;
    uint64_t record; /* address in the module; hook N of the function points at record + N */
};

enum block_exit {
    EXIT_FLOW,      /* goes on to its first successor; any others are for exceptions and longjmp */
    EXIT_CONDITION, /* successor 0 if true, 1 if false */
    EXIT_SWITCH,    /* successor 0 is the default */
    EXIT_JUMP,      /* to any successor: asm goto, computed goto, choice of an exception handler */
    EXIT_RETURN,
    EXIT_NEVER, /* a call that does not return, or a throw; successors are for exceptions */
    EXIT_KINDS,
};

enum block_flag {
    BLOCK_EMPTY = 1 << 0,   /* stands for an edge: it has no statement of its own */
    BLOCK_ERROR = 1 << 1,   /* it lies in a branch that handles an error */
    BLOCK_PATCHED = 1 << 2, /* the patch map that the plugin was given names it */
};

struct place {
    uint32_t file; /* string */
    uint32_t line; /* 0 if unknown */
};

/*
 * Every successor of a condition or a switch has that one predecessor and a counter, so counters
 * on blocks count edges. A block without a counter runs whenever a block that flows into it does,
 * or, if it is an entry, whenever a block that calls it does.
 */
struct map_block {
    uint32_t function;
    uint32_t counter; /* or NONE */
    uint8_t exit;
    uint8_t flags;
    uint32_t fingerprint;    /* of operations, constants and user names; blind to lines */
    uint32_t digest;         /* of all that, and of types, layouts, callees and lifetimes */
    struct place exit_place; /* of the condition or switch */
    struct range lines, successors, refs, hooks;
};

struct map_line {
    struct place place;
    bool in_macro; /* a line in the body of a macro that the block expands */
};

enum ref_kind {
    REF_CALL,          /* key: the callee's; name: its symbol */
    REF_INDIRECT_CALL, /* key: the signature, exact in the high half */
    REF_ADDRESS,       /* of a function; as REF_CALL */
    REF_ALIAS,         /* on an entry block, another key of its function */
    REF_GLOBAL_READ,   /* name: the variable's; taking the address counts as reading */
    REF_GLOBAL_WRITE,
    REF_FIELD_READ, /* name: "structure.field" */
    REF_FIELD_WRITE,
    REF_STRING,     /* name: the bytes of a literal */
    REF_ENUMERATOR, /* that the block's exit tests for; key: its value */
    /*
     * name: a command-line option, such as "-v" or "--size VALUE". With a key of 0, its block runs
     * when it is given. Any other is the hash of the name of the variable that getopt_long() sets.
     */
    REF_OPTION,
    REF_LOCAL_READ, /* only in a function that has options; name: "function:variable" */
    REF_LOCAL_WRITE,
    REF_KINDS,
};

struct map_ref {
    uint8_t kind;
    uint32_t name; /* string */
    uint64_t key;
    /* Of a call: its line, and how many of the block's lines have run if it never returns. */
    uint32_t line, lines_so_far;
};

/* What the two or three operands of a hook are. */
enum hook_kind {
    HOOK_COMPARE,       /* two integers, or one if HOOK_CONSTANT */
    HOOK_SWITCH,        /* an integer */
    HOOK_INDIRECT_CALL, /* the address called */
    HOOK_MEMORY,        /* two pointers and a length: memcmp() */
    HOOK_STRINGS,       /* two C strings: strcmp() */
    HOOK_PREFIXES,      /* two C strings and a bound: strncmp() */
    HOOK_SEARCH,        /* a C string to search and one to find: strstr() */
    HOOK_MEMORY_SEARCH, /* memory to search, memory to find and the latter's length: memmem() */
    HOOK_STD_STRING,    /* a std::string and a C string */
    HOOK_STD_STRINGS,   /* two std::string */
    HOOK_MAYBE_STRINGS, /* two character pointers passed to an unknown function */
    HOOK_REALS,         /* the bits of two floats or doubles, or of one if HOOK_CONSTANT */
    /* These come before a use of memory, and only under ASan. */
    HOOK_ACCESS, /* a pointer, and an offset unless HOOK_CONSTANT; `constant` bytes there are used
                  */
    HOOK_INDEX,  /* an index into `constant` elements, or a size to allocate if that is 0 */
    HOOK_KINDS,
};

enum relation {
    RELATION_EQ,
    RELATION_NE,
    RELATION_LT,
    RELATION_LE,
    RELATION_GT,
    RELATION_GE,
    RELATION_KINDS,
};

enum hook_flag {
    HOOK_SIGNED = 1 << 0,
    HOOK_CONSTANT = 1 << 1,   /* the right operand is `constant` */
    HOOK_DECIDES = 1 << 2,    /* it is the block's exit, not a value computed on the way there */
    HOOK_UPPER_HALF = 1 << 3, /* of 128 bits; the hook before it has the lower */
};

struct map_hook {
    uint32_t block;
    uint32_t line; /* in the file of the block's lines */
    uint8_t kind, flags, relation;
    uint8_t width;     /* of integer operands, in bytes */
    uint64_t constant; /* zero-extended, like every value of a hook */
    uint64_t bias;     /* what the program added to the left operand, as in (c - '0') <= 9 */
    struct range cases;
};

struct map_case {
    uint64_t low, high;
    uint32_t successor; /* position among the block's successors */
};

struct map {
    struct interned strings;
    ARRAY(struct map_function) functions;
    ARRAY(struct map_block) blocks;
    ARRAY(struct map_line) lines;
    index_array successors;
    ARRAY(struct map_ref) refs;
    ARRAY(struct map_hook) hooks;
    ARRAY(struct map_case) cases;
    bool lacks_digests; /* some record has format 1 */
};

/* Where a module's sections lie, and what its counters are numbered from. */
struct map_origin {
    uint32_t module;
    uint64_t map_address, counter_address;
    uint32_t first_counter, counter_count;
};

/* Appends the body of the record for a map that holds just one function. */
void map_write(const struct map *map, struct buffer *body);
/* Adds every record of a section. After an error the map is good only for map_free(). */
int map_read(struct map *map, struct bytes section, const struct map_origin *origin,
             struct error *error);
void map_free(struct map *map);

static inline const char *map_text(const struct map *map, uint32_t string)
{
    return (const char *)map->strings.strings.items[string].data;
}

static inline const struct map_function *map_function_of(const struct map *map, uint32_t block)
{
    return &map->functions.items[map->blocks.items[block].function];
}

static inline uint32_t map_successor(const struct map *map, const struct map_block *block,
                                     uint32_t position)
{
    return map->successors.items[block->successors.first + position];
}

static inline bool map_hook_compares_bytes(uint8_t kind)
{
    return kind >= HOOK_MEMORY && kind <= HOOK_MAYBE_STRINGS;
}

static inline bool map_hook_is_access(uint8_t kind)
{
    return kind == HOOK_ACCESS || kind == HOOK_INDEX;
}

static inline bool map_ref_is_call(uint8_t kind)
{
    return kind <= REF_INDIRECT_CALL;
}

static inline bool map_ref_has_key(uint8_t kind)
{
    return kind <= REF_ALIAS || kind == REF_ENUMERATOR || kind == REF_OPTION;
}

#endif
