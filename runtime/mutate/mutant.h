/* An input while it is being mutated: what the single mutations share. */
#ifndef GIMLET_RUNTIME_MUTATE_MUTANT_H
#define GIMLET_RUNTIME_MUTATE_MUTANT_H

#include "common/base/buffer.h"
#include "runtime/mutate/mutate.h"

struct mutant {
    struct rng rng;
    const struct pool *pool;
    const struct hints *hints;
    uint8_t *data;
    uint32_t size, max_size;
    uint32_t last;                /* where the previous mutation of the stack was, or NONE */
    uint32_t copies;              /* for a mutation that repeats a piece; 0 leaves that to chance */
    struct length_fields *layout; /* the length fields to keep right, or NULL */
};

static inline uint32_t below(struct mutant *mutant, uint32_t limit)
{
    return rng_below(&mutant->rng, limit);
}

static inline bool one_in(struct mutant *mutant, uint32_t odds)
{
    return rng_one_in(&mutant->rng, odds);
}

static inline bool mutant_uses(const struct mutant *mutant, unsigned family)
{
    return !mutant->hints || !(mutant->hints->families_off & family);
}

static inline bool mutant_is_text(const struct mutant *mutant)
{
    return mutant->size && !(mutant->hints && mutant->hints->is_binary);
}

/* A place for `width` bytes, which must be no more than the size. Width 0 may yield the end. */
uint32_t mutant_place(struct mutant *mutant, uint32_t width);
/* From 1 to `limit`, and mostly short; 0 if the limit is. */
uint32_t mutant_length(struct mutant *mutant, uint32_t limit);
/* Any byte, with a leaning to text and to those that the input has. */
uint8_t mutant_byte(struct mutant *mutant);

/* Puts a gap of up to `size` bytes in place of `removed` bytes at `at`. Returns the gap's size. */
uint32_t mutant_make_gap(struct mutant *mutant, uint32_t at, uint32_t removed, uint32_t size);
/* As mutant_make_gap(), and fills the gap from `bytes`, which must lie outside the mutant. */
void mutant_replace(struct mutant *mutant, uint32_t at, uint32_t removed, struct bytes bytes);

/* Follows a piece, which must not be empty, with some copies of itself. */
void mutant_repeat(struct mutant *mutant, struct range piece);
/* As mutant_repeat(), for a given number of copies or as many as fit. */
void mutant_repeat_times(struct mutant *mutant, struct range piece, uint32_t copies);
/* How many copies to make of `size` bytes, which must not be 0. They fit. */
uint32_t mutant_copies(struct mutant *mutant, uint32_t size);
void mutant_edit(struct mutant *mutant, const struct edit *edit);
/* Any input of the corpus. Empty if there is none. */
struct bytes mutant_donor(struct mutant *mutant);

static inline bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_word_byte(uint8_t byte)
{
    return (uint8_t)((byte | 0x20) - 'a') < 26 || (uint8_t)(byte - '0') < 10 || byte == '_';
}

/* A mutation returns false if it does not apply to this input, which it then leaves alone. */
typedef bool mutation(struct mutant *mutant);

/* values.c */
mutation flip_bit, set_byte, add_to_number, set_number, change_decimal;
/* blocks.c */
mutation erase_block, insert_bytes, fill_block, copy_block, clone_block, repeat_block, swap_blocks,
    cut_tail, resize_span;
/* phrases.c */
mutation repeat_phrase, repeat_chained;
/* groups.c */
mutation splice_group, nest_group, repeat_numbered;
/* splice.c */
mutation splice_insert, splice_overwrite, splice_tail, splice_anchored, erase_anchored,
    repeat_anchored, embed_input;
/* tokens.c */
mutation insert_token, overwrite_token, replace_word, splice_after_word, stretch_word, use_edit;

#endif
