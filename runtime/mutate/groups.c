/*
 * Mutations of text that respect its brackets and its numbering. What stands between a pair of
 * brackets is mostly a whole phrase, and so may take the place of another without a syntax error.
 */
#include <string.h>

#include "runtime/mutate/mutant.h"

enum {
    LONGEST_SEARCH = 256,
    LONGEST_PIECE = 128,
    MOST_DIGITS = 9,
};

static uint8_t closer_of(uint8_t byte)
{
    return byte == '(' ? ')' : byte == '[' ? ']' : byte == '{' ? '}' : 0;
}

/* The next group from `at` on, with its brackets. It opens with `opener`, unless that is 0. */
static bool find_group(struct bytes in, uint32_t at, uint8_t opener, struct range *group)
{
    uint32_t limit = MIN((uint32_t)in.size, at + LONGEST_SEARCH), depth = 0;

    while (at < limit && !(opener ? in.data[at] == opener : closer_of(in.data[at]) != 0))
        at++;
    for (uint32_t end = at; at < limit && end < MIN(in.size, at + LONGEST_SEARCH); end++) {
        depth += in.data[end] == in.data[at];
        depth -= in.data[end] == closer_of(in.data[at]);
        if (!depth) {
            *group = (struct range){at, end + 1 - at};
            return true;
        }
    }
    return false;
}

static bool pick_group(struct mutant *mutant, struct range *group)
{
    return mutant_is_text(mutant) && find_group((struct bytes){mutant->data, mutant->size},
                                                mutant_place(mutant, 1), 0, group);
}

/* Takes in the name before a group, as in a call. */
static struct range with_name(const uint8_t *text, struct range group)
{
    for (int i = 0; i < 32 && group.first && is_word_byte(text[group.first - 1]); i++)
        group = (struct range){group.first - 1, group.count + 1};
    return group;
}

static struct range inside(struct range group)
{
    return (struct range){group.first + 1, group.count - 2};
}

bool splice_group(struct mutant *mutant)
{
    struct range own, other;

    if (!pick_group(mutant, &own))
        return false;

    struct bytes donor = mutant_donor(mutant);
    uint32_t form = below(mutant, 3);

    if (!donor.size || !find_group(donor, below(mutant, (uint32_t)donor.size),
                                   form ? 0 : mutant->data[own.first], &other))
        return false;
    if (form) {
        own = form == 1 ? inside(own) : with_name(mutant->data, own);
        other = one_in(mutant, 2) ? inside(other) : with_name(donor.data, other);
    }
    mutant_replace(mutant, own.first, own.count,
                   (struct bytes){donor.data + other.first, other.count});
    return true;
}

/* Puts a group inside copies of itself: in the place of a group that it holds, or of its content.
 */
bool nest_group(struct mutant *mutant)
{
    struct range outer, inner;

    if (!pick_group(mutant, &outer))
        return false;

    uint32_t end = outer.first + outer.count;

    if (one_in(mutant, 2) ||
        !find_group((struct bytes){mutant->data, end - 1}, outer.first + 1, 0, &inner))
        inner = inside(outer);
    if (one_in(mutant, 2))
        outer = with_name(mutant->data, outer);

    uint32_t inner_end = inner.first + inner.count;
    uint32_t copies = mutant_copies(mutant, outer.count - inner.count);

    mutant_repeat_times(mutant, (struct range){inner_end, end - inner_end}, copies);
    mutant_repeat_times(mutant, (struct range){outer.first, inner.first - outer.first}, copies);
    return true;
}

/* Copies a piece with `step` added to each of its numbers. Returns the size of the copy. */
static uint32_t renumber(uint8_t *to, struct bytes piece, uint32_t step)
{
    uint32_t size = 0;

    for (uint32_t at = 0; at < piece.size;) {
        uint32_t value = 0, start = at, digits = 1;

        for (; at < piece.size && at - start < MOST_DIGITS && is_digit(piece.data[at]); at++)
            value = value * 10 + (piece.data[at] - (uint32_t)'0');
        if (at == start) {
            to[size++] = piece.data[at++];
            continue;
        }
        value += step;
        for (uint32_t rest = value; rest >= 10; rest /= 10)
            digits++;
        size += digits;
        for (uint32_t i = 1; i <= digits; i++, value /= 10)
            to[size - i] = (uint8_t)('0' + value % 10);
    }
    return size;
}

/* From a delimiter to its next place, if a digit lies between. */
static bool pick_numbered(struct mutant *mutant, struct range *piece)
{
    uint32_t at = mutant_place(mutant, 1);
    bool has_digit = false;

    while (at + 1 < mutant->size && at < mutant->last + 16 && is_word_byte(mutant->data[at]))
        at++;
    for (uint32_t end = at + 1; end < MIN(mutant->size, at + LONGEST_PIECE); end++) {
        if (has_digit && mutant->data[end] == mutant->data[at]) {
            *piece = (struct range){at, end - at};
            return true;
        }
        has_digit |= is_digit(mutant->data[end]);
    }
    return false;
}

/* Tables fill up only with names that differ, and chains form only if each link names the next. */
bool repeat_numbered(struct mutant *mutant)
{
    uint8_t copy[LONGEST_PIECE * (MOST_DIGITS + 1)];
    struct range piece;

    if (!mutant_is_text(mutant) || !pick_numbered(mutant, &piece))
        return false;

    struct bytes original = {mutant->data + piece.first, piece.count};
    uint32_t at = piece.first + piece.count, copies = mutant_copies(mutant, piece.count);

    for (uint32_t step = 1; step <= copies; step++) {
        uint32_t size = renumber(copy, original, step);

        if (size > mutant->max_size - mutant->size)
            break;
        mutant_replace(mutant, at, 0, (struct bytes){copy, size});
        at += size;
    }
    return true;
}
