/*
 * Mutations that take bytes from another input of the corpus.
 *
 * The anchored ones cut at equal bytes. Formats mark their parts with delimiters and tags, so a
 * piece that runs from one '<' to another, put in before a '<', is often well formed. That gives
 * much of what a grammar would, with no knowledge of the format.
 */
#include <string.h>

#include "runtime/mutate/mutant.h"

static struct bytes pick_piece(struct mutant *mutant, struct bytes donor, uint32_t limit)
{
    uint32_t length = mutant_length(mutant, MIN((uint32_t)donor.size, limit));

    return (struct bytes){donor.data + below(mutant, (uint32_t)donor.size - length + 1), length};
}

bool splice_insert(struct mutant *mutant)
{
    struct bytes donor = mutant_donor(mutant);

    if (!donor.size || mutant->size == mutant->max_size)
        return false;

    struct bytes piece = pick_piece(mutant, donor, mutant->max_size - mutant->size);

    mutant_replace(mutant, mutant_place(mutant, 0), 0, piece);
    return true;
}

bool splice_overwrite(struct mutant *mutant)
{
    struct bytes donor = mutant_donor(mutant);

    if (!donor.size || !mutant->size)
        return false;

    struct bytes piece = pick_piece(mutant, donor, mutant->size);
    uint32_t at = (uint32_t)(piece.data - donor.data);

    /* In a binary format the same offset is often the same field. */
    if (at + piece.size > mutant->size || one_in(mutant, 2))
        at = mutant_place(mutant, (uint32_t)piece.size);
    memcpy(mutant->data + at, piece.data, piece.size);
    return true;
}

bool splice_tail(struct mutant *mutant)
{
    struct bytes donor = mutant_donor(mutant);

    if (!donor.size)
        return false;

    uint32_t at = mutant_place(mutant, 0);
    uint32_t from = at < donor.size && one_in(mutant, 2) ? at : below(mutant, (uint32_t)donor.size);

    mutant_replace(mutant, at, mutant->size, (struct bytes){donor.data + from, donor.size - from});
    return true;
}

/* Moves on from the middle of a word, where a cut means little. */
static uint32_t pick_anchor(struct mutant *mutant)
{
    uint32_t at = mutant_place(mutant, 1);

    for (int steps = 0; steps < 16 && at + 1 < mutant->size && is_word_byte(mutant->data[at]);
         steps++)
        at++;
    return at;
}

/* The offset of `byte` at or after `from`, or NONE. */
static uint32_t find_byte(struct bytes in, uint32_t from, uint8_t byte)
{
    const uint8_t *found = from < in.size ? memchr(in.data + from, byte, in.size - from) : NULL;

    return found ? (uint32_t)(found - in.data) : NONE;
}

/* A later place of the byte at `start`: mostly the next, sometimes one further on. */
static uint32_t find_again(struct mutant *mutant, struct bytes in, uint32_t start, uint8_t byte)
{
    uint32_t end = find_byte(in, start + 1, byte);

    for (uint32_t next; end != NONE && one_in(mutant, 2); end = next)
        if ((next = find_byte(in, end + 1, byte)) == NONE)
            break;
    return end;
}

static struct bytes own_bytes(const struct mutant *mutant)
{
    return (struct bytes){mutant->data, mutant->size};
}

bool splice_anchored(struct mutant *mutant)
{
    struct bytes donor = mutant_donor(mutant);

    if (!donor.size || !mutant->size)
        return false;

    uint32_t at = pick_anchor(mutant), removed = 0;
    uint8_t anchor = mutant->data[at];
    uint32_t start = find_byte(donor, below(mutant, (uint32_t)donor.size), anchor);

    if (start == NONE && (start = find_byte(donor, 0, anchor)) == NONE)
        return false;
    /* Either add a piece, or exchange one that ends at a second anchor. */
    if (at + 1 < mutant->size && one_in(mutant, 2)) {
        removed = mutant_length(mutant, mutant->size - at - 1);
        while (at + removed + 1 < mutant->size && is_word_byte(mutant->data[at + removed]))
            removed++;
    }

    uint32_t end = find_again(mutant, donor, start, mutant->data[at + removed]);

    if (end == NONE)
        end = (uint32_t)donor.size;
    mutant_replace(mutant, at, removed, (struct bytes){donor.data + start, end - start});
    return true;
}

static bool pick_anchored_piece(struct mutant *mutant, struct range *piece)
{
    if (!mutant->size)
        return false;

    uint32_t at = pick_anchor(mutant);
    uint32_t end = find_again(mutant, own_bytes(mutant), at, mutant->data[at]);

    *piece = (struct range){at, end - at};
    return end != NONE;
}

bool erase_anchored(struct mutant *mutant)
{
    struct range piece;

    if (!pick_anchored_piece(mutant, &piece))
        return false;
    mutant_make_gap(mutant, piece.first, piece.count, 0);
    return true;
}

bool repeat_anchored(struct mutant *mutant)
{
    struct range piece;

    if (!pick_anchored_piece(mutant, &piece))
        return false;
    mutant_repeat(mutant, piece);
    return true;
}

/* The first entries are the seeds, which are the likeliest to be well formed. */
static struct bytes early_donor(struct mutant *mutant)
{
    const struct pool *pool = mutant->pool;
    uint32_t count = 4U << 2 * below(mutant, 4);

    if (!pool || !pool->input_count)
        return (struct bytes){NULL, 0};

    struct range input = pool->inputs[below(mutant, MIN(count, pool->input_count))];

    return (struct bytes){pool->bytes + input.first, input.count};
}

/* In a language that nests, a whole document may stand where an element, value or statement does.
 */
bool embed_input(struct mutant *mutant)
{
    if (!mutant_is_text(mutant))
        return false;

    struct bytes donor = early_donor(mutant);

    if (!donor.size || donor.size > mutant->max_size - mutant->size)
        return false;

    bool is_statement = is_word_byte(donor.data[0]);
    uint32_t at =
        find_byte(own_bytes(mutant), mutant_place(mutant, 1), is_statement ? '\n' : donor.data[0]);

    if (at != NONE)
        mutant_replace(mutant, at + is_statement, 0, donor);
    return at != NONE;
}
