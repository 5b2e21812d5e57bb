/* Mutations that move, add or remove runs of the input's own bytes. */
#include <string.h>

#include "runtime/mutate/mutant.h"

static uint32_t room(const struct mutant *mutant)
{
    return mutant->max_size - mutant->size;
}

bool erase_block(struct mutant *mutant)
{
    if (mutant->size < 2)
        return false;

    uint32_t length = mutant_length(mutant, mutant->size - 1);

    mutant_make_gap(mutant, mutant_place(mutant, length), length, 0);
    return true;
}

bool cut_tail(struct mutant *mutant)
{
    if (mutant->size < 2)
        return false;
    mutant_make_gap(mutant, 1 + mutant_place(mutant, 2), mutant->size, 0);
    return true;
}

/* A record that is well formed, but shorter or longer than its reader expects. */
bool resize_span(struct mutant *mutant)
{
    if (!mutant->layout || !mutant->layout->count)
        return false;

    struct range span = mutant->layout->fields[below(mutant, mutant->layout->count)].span;
    uint32_t end = mutant->last = span.first + span.count;

    if (span.count && one_in(mutant, 2)) {
        uint32_t cut = one_in(mutant, 2) ? mutant_length(mutant, span.count)
                                         : span.count - below(mutant, MIN(span.count, 16U));

        mutant_make_gap(mutant, end - cut, cut, 0);
        return true;
    }
    for (uint32_t i = mutant_make_gap(mutant, end, 0, mutant_length(mutant, room(mutant))); i--;)
        mutant->data[end + i] = mutant_byte(mutant);
    return true;
}

static uint8_t filler(struct mutant *mutant)
{
    return one_in(mutant, 2) ? mutant_byte(mutant) : one_in(mutant, 3) ? 0xff : 0;
}

bool insert_bytes(struct mutant *mutant)
{
    if (!room(mutant))
        return false;

    bool repeated = one_in(mutant, 3);
    uint32_t at = one_in(mutant, 8) ? mutant->size : mutant_place(mutant, 0);
    uint8_t bytes[4] = {repeated ? filler(mutant) : mutant_byte(mutant)};

    if (repeated) {
        memset(mutant->data + at, bytes[0],
               mutant_make_gap(mutant, at, 0, mutant_length(mutant, room(mutant))));
        return true;
    }

    uint32_t length = one_in(mutant, 2) ? 1 : 1 + below(mutant, sizeof bytes);

    for (uint32_t i = 1; i < length; i++)
        bytes[i] = mutant_byte(mutant);
    mutant_replace(mutant, at, 0, (struct bytes){bytes, length});
    return true;
}

bool fill_block(struct mutant *mutant)
{
    uint32_t length = mutant_length(mutant, mutant->size);
    uint8_t byte = filler(mutant);

    memset(mutant->data + mutant_place(mutant, length), byte, length);
    return length != 0;
}

bool copy_block(struct mutant *mutant)
{
    if (mutant->size < 2)
        return false;

    uint32_t length = mutant_length(mutant, mutant->size - 1);
    uint32_t from = below(mutant, mutant->size - length + 1);

    memmove(mutant->data + mutant_place(mutant, length), mutant->data + from, length);
    return true;
}

bool clone_block(struct mutant *mutant)
{
    uint32_t length = mutant_length(mutant, MIN(mutant->size, room(mutant)));
    uint32_t from = below(mutant, mutant->size - length + 1), at = mutant_place(mutant, 0);
    /* The part of the block that lies before the gap stays where it is; the rest moves up. */
    uint32_t before = from < at ? MIN(length, at - from) : 0;

    mutant_make_gap(mutant, at, 0, length);
    memmove(mutant->data + at, mutant->data + from, before);
    memmove(mutant->data + at + before, mutant->data + from + before + length, length - before);
    return length != 0;
}

/* Overflows and deep recursion need one piece many times. */
bool repeat_block(struct mutant *mutant)
{
    uint32_t length = mutant_length(mutant, MIN(mutant->size, room(mutant)));

    if (length)
        mutant_repeat(mutant, (struct range){mutant_place(mutant, length), length});
    return length != 0;
}

bool swap_blocks(struct mutant *mutant)
{
    uint32_t length = mutant_length(mutant, MIN(mutant->size / 2, 64));
    uint8_t *first = mutant->data + mutant_place(mutant, length);
    uint8_t *second = mutant->data + below(mutant, mutant->size - length + 1);

    for (uint32_t i = 0; i < length; i++) {
        uint8_t byte = first[i];

        first[i] = second[i];
        second[i] = byte;
    }
    return length != 0;
}
