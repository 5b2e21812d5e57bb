/* Mutations that repeat a phrase of a text: a tag, a line, an item of a list or a statement. */
#include <string.h>

#include "runtime/mutate/mutant.h"

enum {
    LONGEST_PHRASE = 128,
    MOST_NAMES = 8,
    NAME_SIZE = 4,
    NAME_COUNT = 26 * 36 * 36 * 36,
};

/* A copy of the definition, and two names in it, in the order in which they stand. */
struct link {
    uint8_t text[LONGEST_PHRASE];
    uint32_t size;
    struct range names[2];
};

/* From the last opener before `at` to the next closer. The input's start opens a line too. */
static bool find_phrase(const struct mutant *mutant, uint32_t at, const char bounds[2],
                        struct range *piece)
{
    uint32_t before = MIN(at, LONGEST_PHRASE / 2U);
    const uint8_t *start = memrchr(mutant->data + at - before, bounds[0], before);
    const uint8_t *end =
        memchr(mutant->data + at, bounds[1], MIN(mutant->size - at, LONGEST_PHRASE / 2U));

    if (!end || (!start && (before != at || bounds[0] != '\n')))
        return false;
    piece->first = start ? (uint32_t)(start - mutant->data) + (bounds[0] == bounds[1]) : 0;
    piece->count = (uint32_t)(end + 1 - mutant->data) - piece->first;
    return true;
}

static bool pick_phrase(struct mutant *mutant, struct range *piece)
{
    static const char bounds[][3] = {"<>", "{}", "\n\n", ",,", ";;"};

    if (!mutant_is_text(mutant))
        return false;

    uint32_t at = mutant_place(mutant, 1);

    for (size_t tries = 0; tries < COUNT_OF(bounds); tries++)
        if (find_phrase(mutant, at, bounds[below(mutant, COUNT_OF(bounds))], piece))
            return true;
    return false;
}

bool repeat_phrase(struct mutant *mutant)
{
    struct range piece;

    if (!pick_phrase(mutant, &piece))
        return false;
    mutant_repeat(mutant, piece);
    return true;
}

static bool stands_outside(const struct mutant *mutant, struct range word, struct range piece)
{
    const uint8_t *name = mutant->data + word.first;
    uint32_t end = piece.first + piece.count;

    return memmem(mutant->data, piece.first, name, word.count) ||
           memmem(mutant->data + end, mutant->size - end, name, word.count);
}

/* Two words of the piece that the rest of the input has too. */
static bool pick_names(struct mutant *mutant, struct range piece, struct link *link)
{
    struct range names[MOST_NAMES];
    uint32_t count = 0;

    for (uint32_t at = 0; at < piece.count && count < MOST_NAMES; at++) {
        uint32_t start = at;

        while (at < piece.count && is_word_byte(mutant->data[piece.first + at]))
            at++;
        if (at > start &&
            stands_outside(mutant, (struct range){piece.first + start, at - start}, piece))
            names[count++] = (struct range){start, at - start};
    }
    if (count < 2)
        return false;

    uint32_t one = below(mutant, count), other = (one + 1 + below(mutant, count - 1)) % count;

    link->names[0] = names[MIN(one, other)];
    link->names[1] = names[MAX(one, other)];
    return true;
}

/* Short, so that many links fit, and with a capital, so that it is seldom a keyword. */
static void write_name(uint8_t *to, uint32_t number)
{
    for (int i = NAME_SIZE - 1; i > 0; i--, number /= 36)
        to[i] = (uint8_t) "0123456789abcdefghijklmnopqrstuvwxyz"[number % 36];
    to[0] = (uint8_t)('A' + number % 26);
}

/* A name whose number is NONE stays as it is. Returns the size. */
static uint32_t write_link(uint8_t *to, const struct link *link, const uint32_t numbers[2])
{
    uint32_t size = 0, from = 0;

    for (int i = 0; i < 2; i++) {
        if (numbers[i] == NONE)
            continue;
        memcpy(to + size, link->text + from, link->names[i].first - from);
        size += link->names[i].first - from;
        write_name(to + size, numbers[i]);
        size += NAME_SIZE;
        from = link->names[i].first + link->names[i].count;
    }
    memcpy(to + size, link->text + from, link->size - from);
    return size + link->size - from;
}

/*
 * Makes a chain out of a definition that uses another: "a = b" becomes "a = x", "x = y", "y = b".
 * Programs follow entities, includes, aliases and references by recursion. Plain copies never drive
 * that deeper, since each link needs a name of its own.
 */
bool repeat_chained(struct mutant *mutant)
{
    uint8_t text[LONGEST_PHRASE + 2 * NAME_SIZE];
    struct range piece;
    struct link link;

    if (!pick_phrase(mutant, &piece) || !pick_names(mutant, piece, &link))
        return false;
    link.size = piece.count;
    memcpy(link.text, mutant->data + piece.first, piece.count);

    /* The two ends together are as long as the piece and one inner link. */
    uint32_t added = mutant_copies(mutant, write_link(text, &link, (uint32_t[]){0, 0}));
    uint32_t first = below(mutant, NAME_COUNT), at = piece.first;

    for (uint32_t i = 0; added && i <= added; i++) {
        uint32_t numbers[] = {i ? first + i - 1 : NONE, i < added ? first + i : NONE};
        uint32_t size = write_link(text, &link, numbers);

        mutant_replace(mutant, at, i ? 0 : piece.count, (struct bytes){text, size});
        at += size;
    }
    return added != 0;
}
