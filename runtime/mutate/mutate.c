#include "runtime/mutate/mutant.h"

#define TWICE(mutation) mutation, mutation
#define THRICE(mutation) mutation, mutation, mutation

/* Each is drawn as often as it stands here. */
static mutation *const mutations[] = {
    THRICE(flip_bit),
    THRICE(set_byte),
    TWICE(set_byte),
    THRICE(add_to_number),
    THRICE(set_number),
    change_decimal,
    THRICE(erase_block),
    THRICE(insert_bytes),
    fill_block,
    TWICE(copy_block),
    TWICE(clone_block),
    repeat_block,
    swap_blocks,
    cut_tail,
    THRICE(splice_insert),
    TWICE(splice_overwrite),
    splice_tail,
    THRICE(splice_anchored),
    THRICE(splice_anchored),
    erase_anchored,
    repeat_anchored,
    THRICE(insert_token),
    TWICE(overwrite_token),
    TWICE(replace_word),
    stretch_word,
    THRICE(use_edit),
};

/* These move no byte, so lengths and offsets stay true. */
static mutation *const in_place[] = {flip_bit, set_byte, add_to_number, set_number};

static uint32_t stack_height(struct mutant *mutant)
{
    static const uint8_t heights[] = {1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8, 12};

    return heights[below(mutant, COUNT_OF(heights))];
}

static void apply_stack(struct mutant *mutant, mutation *const *choices, uint32_t count,
                        uint32_t height)
{
    for (uint32_t tries = 0; height && tries < 64; tries++)
        height -= choices[below(mutant, count)](mutant);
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
