#include "runtime/mutate/mutant.h"

#include <string.h>

#include "runtime/mutate/length_fields.h"

/* Bytes near a change that mattered tend to matter too. */
static uint32_t likely_place(struct mutant *mutant)
{
    const struct hints *hints = mutant->hints;
    uint32_t choice = below(mutant, 8);

    if (choice < 2 && mutant->last != NONE)
        return mutant->last + below(mutant, 17) - 8;
    /* Headers stand at the start, and harnesses take their options from either end. */
    if (choice == 2 && mutant_uses(mutant, MUTATE_ENDS))
        return one_in(mutant, 2) ? below(mutant, 16) : mutant->size - 1 - below(mutant, 8);
    if (choice >= 5 && hints && hints->focus_count) {
        struct range focus = hints->focus[below(mutant, hints->focus_count)];

        return focus.first + below(mutant, focus.count);
    }
    return NONE;
}

uint32_t mutant_place(struct mutant *mutant, uint32_t width)
{
    uint32_t places = mutant->size - width + 1, place = likely_place(mutant);

    return mutant->last = place < places ? place : below(mutant, places);
}

uint32_t mutant_length(struct mutant *mutant, uint32_t limit)
{
    static const uint32_t scales[16] = {1,  2,  4,  4,  4,  8,   8,   8,
                                        16, 16, 32, 32, 64, 128, 512, INPUT_LIMIT};
    uint32_t scale = scales[below(mutant, COUNT_OF(scales))];

    return limit ? 1 + below(mutant, MIN(scale, limit)) : 0;
}

uint32_t mutant_make_gap(struct mutant *mutant, uint32_t at, uint32_t removed, uint32_t size)
{
    removed = MIN(removed, mutant->size - at);
    size = MIN(size, mutant->max_size - (mutant->size - removed));
    if (size != removed)
        memmove(mutant->data + at + size, mutant->data + at + removed, mutant->size - at - removed);
    mutant->size += size - removed;
    if (size != removed && mutant->layout)
        length_fields_mend(mutant->layout, (struct range){at, removed}, size, mutant->data);
    return size;
}

void mutant_replace(struct mutant *mutant, uint32_t at, uint32_t removed, struct bytes bytes)
{
    memcpy(mutant->data + at, bytes.data,
           mutant_make_gap(mutant, at, removed, (uint32_t)bytes.size));
}

uint8_t mutant_byte(struct mutant *mutant)
{
    switch (below(mutant, 4)) {
    case 0:
        return (uint8_t)(' ' + below(mutant, '~' - ' ' + 1));
    case 1:
        return mutant->size ? mutant->data[below(mutant, mutant->size)] : 0;
    default:
        return (uint8_t)below(mutant, 256);
    }
}

struct bytes mutant_donor(struct mutant *mutant)
{
    const struct pool *pool = mutant->pool;

    if (!pool || !pool->input_count)
        return (struct bytes){NULL, 0};

    struct range input = pool->inputs[below(mutant, pool->input_count)];

    return (struct bytes){pool->bytes + input.first, input.count};
}

void mutant_edit(struct mutant *mutant, const struct edit *edit)
{
    uint32_t at = mutant->last = MIN(edit->offset, mutant->size);
    uint32_t gap = mutant_make_gap(mutant, at, edit->removed, edit->size + edit->padding);
    struct rng padding = {0};

    /* Varied padding lets later comparisons be traced back to their place in it. */
    for (uint32_t i = 0; i < gap; i++)
        mutant->data[at + i] = i < edit->size ? edit->bytes[i] : (uint8_t)rng_next(&padding);
}

uint32_t mutant_copies(struct mutant *mutant, uint32_t size)
{
    uint32_t most = (mutant->max_size - mutant->size) / size;

    return mutant->copies ? MIN(mutant->copies, most) : mutant_length(mutant, most);
}

void mutant_repeat(struct mutant *mutant, struct range piece)
{
    mutant_repeat_times(mutant, piece, mutant_copies(mutant, piece.count));
}

void mutant_repeat_times(struct mutant *mutant, struct range piece, uint32_t copies)
{
    uint8_t *start = mutant->data + piece.first;

    copies = MIN(copies, (mutant->max_size - mutant->size) / piece.count);
    mutant_make_gap(mutant, piece.first + piece.count, 0, copies * piece.count);
    for (uint32_t have = piece.count, total = (copies + 1) * piece.count; have < total; have *= 2)
        memcpy(start + have, start, MIN(have, total - have));
}
