#include "runtime/mutate/mutant.h"

struct choice {
    mutation *apply;
    unsigned family;
};

/* clang-format off */
#define ONCE(...) {__VA_ARGS__}
#define TWICE(...) {__VA_ARGS__}, {__VA_ARGS__}
#define THRICE(...) {__VA_ARGS__}, {__VA_ARGS__}, {__VA_ARGS__}
/* clang-format on */

/* Each is drawn as often as it stands here. */
static const struct choice mutations[] = {
    THRICE(flip_bit, 0),
    THRICE(set_byte, 0),
    TWICE(set_byte, 0),
    THRICE(add_to_number, 0),
    THRICE(set_number, 0),
    ONCE(change_decimal, 0),
    THRICE(erase_block, 0),
    THRICE(insert_bytes, 0),
    ONCE(fill_block, 0),
    TWICE(copy_block, 0),
    TWICE(clone_block, 0),
    ONCE(repeat_block, 0),
    ONCE(swap_blocks, 0),
    ONCE(cut_tail, 0),
    THRICE(splice_insert, MUTATE_SPLICING),
    TWICE(splice_overwrite, MUTATE_SPLICING),
    ONCE(splice_tail, MUTATE_SPLICING),
    THRICE(splice_anchored, MUTATE_ANCHORED),
    THRICE(splice_anchored, MUTATE_ANCHORED),
    ONCE(erase_anchored, MUTATE_ANCHORED),
    ONCE(repeat_anchored, MUTATE_ANCHORED),
    THRICE(insert_token, MUTATE_TOKENS),
    TWICE(overwrite_token, MUTATE_TOKENS),
    TWICE(replace_word, MUTATE_WORDS),
    ONCE(stretch_word, MUTATE_WORDS),
    THRICE(use_edit, 0),
};

/* These move no byte, so lengths and offsets stay true. */
static const struct choice in_place[] = {
    {flip_bit, 0}, {set_byte, 0}, {add_to_number, 0}, {set_number, 0}};

static uint32_t stack_height(struct mutant *mutant)
{
    static const uint8_t heights[] = {1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12};

    return heights[below(mutant, COUNT_OF(heights))];
}

static void apply_stack(struct mutant *mutant, const struct choice *choices, uint32_t count,
                        uint32_t height)
{
    for (uint32_t tries = 0; height && tries < 64; tries++) {
        const struct choice *choice = &choices[below(mutant, count)];

        height -= mutant_uses(mutant, choice->family) && choice->apply(mutant);
    }
}

uint32_t mutate(struct mutator *mutator, uint8_t *data, uint32_t size, uint32_t max_size)
{
    struct mutant mutant = {mutator->rng, mutator->pool, mutator->hints, data, size,
                            max_size,     NONE};

    if (mutant.hints && mutant.hints->is_binary && below(&mutant, 5) < 2)
        apply_stack(&mutant, in_place, COUNT_OF(in_place), 1U << below(&mutant, 4));
    else
        apply_stack(&mutant, mutations, COUNT_OF(mutations), stack_height(&mutant));
    mutator->rng = mutant.rng;
    return mutant.size;
}

uint32_t edit_apply(const struct edit *edit, uint8_t *data, uint32_t size, uint32_t max_size)
{
    struct mutant mutant = {.data = data, .size = size, .max_size = max_size};
    uint32_t at = MIN(edit->offset, size);
    uint32_t gap = mutant_make_gap(&mutant, at, edit->removed, edit->size + edit->padding);

    /* Varied padding lets later comparisons be traced back to their place in it. */
    for (uint32_t i = 0; i < gap; i++)
        data[at + i] = i < edit->size ? edit->bytes[i] : (uint8_t)rng_next(&mutant.rng);
    return mutant.size;
}
