#include "fuzzer/compare/growth.h"

#include <ctype.h>
#include <string.h>

enum {
    NAME_SIZE = 4,
    LONGEST_PIECE = 32,
    BRACKET_DRAWS = 8,
    LONGEST_REACH = 3, /* of the bytes around a bracket that may belong to it, as in "![" */
};

static const char openers[] = "([{<", closers[] = ")]}>";

static struct range between(uint32_t first, uint32_t end)
{
    return (struct range){first, end - first};
}

/* Short ones are likelier. */
static struct range any_piece(struct rng *rng, uint32_t first, uint32_t end)
{
    uint32_t start = first + rng_below(rng, end - first);
    uint32_t longest = MIN(end - start, 1 + rng_below(rng, LONGEST_PIECE));

    return (struct range){start, 1 + rng_below(rng, longest)};
}

/* From a separator up to its like, as a line or an item of a list is. */
static bool choose_item(struct rng *rng, struct bytes input, struct growth *growth)
{
    uint32_t start = rng_below(rng, (uint32_t)input.size);

    while (start < input.size && isalnum(input.data[start]))
        start++;
    if (start + 1 >= input.size)
        return false;

    const uint8_t *next = memchr(input.data + start + 1, input.data[start], input.size - start - 1);

    growth->opener = between(start, (uint32_t)(next ? (size_t)(next - input.data) : input.size));
    return true;
}

static bool opens(struct bytes input, uint32_t at)
{
    return at < input.size && memchr(openers, input.data[at], sizeof openers - 1);
}

/* Just past the bracket that closes the one at `start`, or 0. */
static uint32_t end_of_brackets(struct bytes input, uint32_t start)
{
    uint8_t opener = input.data[start],
            closer = (uint8_t)closers[strchr(openers, opener) - openers];
    uint32_t depth = 0;

    for (uint32_t at = start; at < input.size; at++) {
        depth += input.data[at] == opener;
        if (input.data[at] == closer && --depth == 0)
            return at + 1;
    }
    return 0;
}

/* Each of those from `first` on is as likely. Returns NONE if there is none. */
static uint32_t any_bracket(struct rng *rng, struct bytes input, uint32_t first)
{
    uint32_t chosen = NONE, count = 0;

    for (uint32_t at = first; at < input.size; at++)
        if (opens(input, at) && rng_one_in(rng, ++count))
            chosen = at;
    return chosen;
}

/* As [[x]], {"a":{"a":x}} or ![![x](a)](a). */
static void nest_inside(struct rng *rng, struct bytes input, struct range whole,
                        struct growth *growth)
{
    uint32_t start = whole.first, end = start + whole.count, inner = start + 1;

    if (rng_one_in(rng, 3))
        inner += rng_below(rng, MIN(whole.count - 1, (uint32_t)LONGEST_PIECE));
    while (start && whole.first - start < LONGEST_REACH - 1 &&
           rng_one_in(rng, ispunct(input.data[start - 1]) ? 2 : 4))
        start--;
    growth->opener = between(start, inner);
    growth->closer = between(end - 1, end);
    if (opens(input, end) && end_of_brackets(input, end) && !rng_one_in(rng, 4))
        growth->closer = between(end - 1, end_of_brackets(input, end));
    else if (rng_one_in(rng, 3))
        growth->closer.count += rng_below(rng, MIN((uint32_t)input.size - end, LONGEST_REACH) + 1);
}

static bool choose_brackets(struct rng *rng, struct bytes input, struct growth *growth)
{
    uint32_t start = 0, end = 0;

    /* Mutants have many that are never closed. */
    for (int i = 0; i < BRACKET_DRAWS && !end && (start = any_bracket(rng, input, 0)) != NONE; i++)
        end = end_of_brackets(input, start);
    if (!end)
        return false;
    if (!rng_one_in(rng, 3)) {
        nest_inside(rng, input, between(start, end), growth);
        return true;
    }

    /* As <a/><a/>, or <a><a>x</a></a>. */
    uint32_t later = rng_one_in(rng, 2) ? any_bracket(rng, input, end) : NONE;

    growth->opener = between(start, end);
    if (later != NONE && end_of_brackets(input, later))
        growth->closer = between(later, end_of_brackets(input, later));
    return true;
}

static void choose_pieces(struct rng *rng, uint32_t size, struct growth *growth)
{
    growth->opener =
        rng_one_in(rng, 8) ? between(rng_below(rng, MIN(size, 9U)), size) : any_piece(rng, 0, size);

    uint32_t end = growth->opener.first + growth->opener.count;

    if (end < size && rng_one_in(rng, 4))
        growth->closer = any_piece(rng, end, size);
}

static bool is_mostly_text(struct bytes input)
{
    size_t printable = 0;

    for (size_t i = 0; i < input.size; i++)
        printable += isprint(input.data[i]) || isspace(input.data[i]);
    return printable > input.size / 2;
}

struct growth growth_choose(struct rng *rng, struct bytes input)
{
    struct growth growth = {0};
    /* Some layout of records fits many a text by chance. */
    bool tries_records = is_mostly_text(input) ? rng_one_in(rng, 4) : !rng_one_in(rng, 3);

    if (tries_records && records_choose(rng, input, &growth.opener, &growth.enclosure))
        return growth;
    if (!(rng_one_in(rng, 2) && choose_brackets(rng, input, &growth)) &&
        !(rng_one_in(rng, 3) && choose_item(rng, input, &growth)))
        choose_pieces(rng, (uint32_t)input.size, &growth);

    /* A table of names stays small if all the names are one. */
    uint32_t at = rng_below(rng, growth.opener.count);

    if (isalpha(input.data[growth.opener.first + at]) && rng_one_in(rng, 3))
        growth.named_at = at + 1;
    return growth;
}

static void append_copies(struct buffer *grown, struct bytes input, struct range part,
                          uint32_t named_at, uint32_t copies)
{
    for (uint32_t copy = 0; copy < copies && part.count; copy++) {
        buffer_append(grown, input.data + part.first, named_at);
        for (uint32_t i = 0, rest = copy; named_at && i < NAME_SIZE; i++, rest /= 26)
            buffer_append_byte(grown, (uint8_t)('a' + rest % 26));
        buffer_append(grown, input.data + part.first + named_at, part.count - named_at);
    }
}

bool growth_apply(const struct growth *growth, struct bytes input, uint32_t copies, size_t limit,
                  struct buffer *grown)
{
    struct range opener = growth->opener, closer = growth->closer;
    uint64_t added =
        (uint64_t)copies * (opener.count + closer.count + (growth->named_at ? NAME_SIZE : 0));
    uint32_t middle_end = closer.count ? closer.first : opener.first;

    buffer_clear(grown);
    if (input.size + added > limit ||
        !records_lengthen(&growth->enclosure, (struct bytes){input.data, opener.first}, added,
                          grown))
        return false;
    append_copies(grown, input, opener, growth->named_at, copies);
    buffer_append(grown, input.data + opener.first, middle_end - opener.first);
    append_copies(grown, input, closer, 0, copies);
    buffer_append(grown, input.data + middle_end, input.size - middle_end);
    return grown->size <= limit;
}
