/*
 * Likely invariants, by function and block, and the text file that holds them. The miner writes it,
 * the plugin reads it, and a checking build carries its part of it. docs/invariants.md gives the
 * syntax. A zeroed set is empty.
 */
#ifndef GIMLET_COMMON_FORMATS_INVARIANTS_H
#define GIMLET_COMMON_FORMATS_INVARIANTS_H

#include "common/base/intern.h"
#include "common/formats/formula.h"

enum {
    INVARIANTS_FORMAT = 1,
    INVARIANTS_FILE_LIMIT = 1 << 28,
};

struct mined_function {
    uint32_t symbol, file; /* strings; the file is named as in the program map */
    uint64_t shape;        /* changes when the function's meaning does, but not with its lines */
    struct range blocks;
};

struct mined_block {
    uint32_t function;
    uint32_t ordinal; /* among the function's blocks that have values */
    uint32_t inputs;  /* how many distinct inputs ran it */
    struct range values, invariants;
};

struct mined_value {
    uint32_t name; /* string: a C expression without spaces, unique in its block */
    uint8_t type;
};

struct invariant {
    uint32_t block;
    uint32_t line;
    bool reused; /* a dominating block checks the same, so listings leave this one out */
    struct formula formula;
};

struct invariants {
    struct interned strings;
    ARRAY(struct mined_function) functions;
    ARRAY(struct mined_block) blocks;
    ARRAY(struct mined_value) values;
    ARRAY(struct invariant) all;
};

/* Both add to the set. After an error it is good only for invariants_free(). */
int invariants_load(struct invariants *set, const char *path, struct error *error);
/* `name` stands for the text in errors. */
int invariants_parse(struct invariants *set, struct bytes text, const char *name,
                     struct error *error);
void invariants_write(const struct invariants *set, struct buffer *text);
void invariants_free(struct invariants *set);

/* For building a set. Each adds to the last function or block. */
void invariants_add_function(struct invariants *set, const char *symbol, const char *file,
                             uint64_t shape);
void invariants_add_block(struct invariants *set, uint32_t ordinal, uint32_t inputs);
void invariants_add_value(struct invariants *set, const char *name, uint8_t type);
void invariants_add(struct invariants *set, uint32_t line, bool reused, struct formula formula);

/* Appends the claim, such as "len <= cap". Its names are the user's text. */
void invariant_describe(const struct invariants *set, const struct invariant *invariant,
                        struct buffer *out);

static inline const char *invariants_text(const struct invariants *set, uint32_t string)
{
    return (const char *)set->strings.strings.items[string].data;
}

static inline const char *invariant_file(const struct invariants *set,
                                         const struct invariant *invariant)
{
    return invariants_text(set,
                           set->functions.items[set->blocks.items[invariant->block].function].file);
}

static inline uint32_t invariant_inputs(const struct invariants *set,
                                        const struct invariant *invariant)
{
    return set->blocks.items[invariant->block].inputs;
}

#endif
