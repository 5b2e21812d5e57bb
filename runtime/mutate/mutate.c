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
    THRICE(splice_after_word, MUTATE_WORDS),
    TWICE(splice_after_word, MUTATE_WORDS),
    ONCE(stretch_word, MUTATE_WORDS),
    THRICE(use_edit, 0),
    THRICE(resize_span, 0),
    THRICE(splice_group, MUTATE_GROUPS),
    TWICE(embed_input, MUTATE_GROUPS),
    ONCE(nest_group, MUTATE_GROUPS),
    ONCE(repeat_numbered, MUTATE_GROUPS),
    ONCE(repeat_phrase, MUTATE_GROUPS),
    ONCE(repeat_chained, MUTATE_GROUPS),
};

static const struct choice repetitions[] = {
    ONCE(repeat_block, 0),
    ONCE(repeat_anchored, MUTATE_ANCHORED),
    THRICE(stretch_word, MUTATE_WORDS),
    ONCE(nest_group, MUTATE_GROUPS),
    ONCE(repeat_numbered, MUTATE_GROUPS),
    TWICE(repeat_phrase, MUTATE_GROUPS),
    TWICE(repeat_chained, MUTATE_GROUPS),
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

/* An input that is too long already may still change, though it cannot grow. */
static struct mutant mutant_of(struct mutator mutator, uint8_t *data, uint32_t size,
                               uint32_t max_size)
{
    return (struct mutant){mutator.rng, mutator.pool,        mutator.hints, data,
                           size,        MAX(size, max_size), .last = NONE};
}

/* `copy` is the mutant's own, since its fields move as it changes. */
static void keep_lengths(struct mutant *mutant, const struct length_fields *layout,
                         struct length_fields *copy)
{
    if (!layout || !layout->count)
        return;
    *copy = *layout;
    mutant->layout = copy;
}

uint32_t mutate(struct mutator *mutator, uint8_t *data, uint32_t size, uint32_t max_size)
{
    struct mutant mutant = mutant_of(*mutator, data, size, max_size);
    struct length_fields layout;

    /* A length that is wrong is worth trying too. */
    if (mutant.hints && mutant.hints->layout.count && !one_in(&mutant, 4))
        keep_lengths(&mutant, &mutant.hints->layout, &layout);
    if (mutant.hints && mutant.hints->is_binary && below(&mutant, 5) < 2)
        apply_stack(&mutant, in_place, COUNT_OF(in_place), 1U << below(&mutant, 4));
    else
        apply_stack(&mutant, mutations, COUNT_OF(mutations), stack_height(&mutant));
    mutator->rng = mutant.rng;
    return mutant.size;
}

uint32_t edit_apply(const struct edit *edit, const struct length_fields *layout, uint8_t *data,
                    uint32_t size, uint32_t max_size)
{
    struct mutant mutant = mutant_of((struct mutator){0}, data, size, max_size);
    struct length_fields copy;

    keep_lengths(&mutant, layout, &copy);
    mutant_edit(&mutant, edit);
    return mutant.size;
}

uint32_t mutate_repeat(struct mutator mutator, uint32_t copies, uint8_t *data, uint32_t size,
                       uint32_t max_size)
{
    struct mutant mutant = mutant_of(mutator, data, size, max_size);
    struct length_fields layout;

    mutant.copies = copies;
    keep_lengths(&mutant, mutant.hints ? &mutant.hints->layout : NULL, &layout);
    apply_stack(&mutant, repetitions, COUNT_OF(repetitions), 1);
    return mutant.size;
}
