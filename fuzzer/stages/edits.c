#include "fuzzer/stages/edits.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "runtime/mutate/length_fields.h"

static const struct bytes nothing = {(const uint8_t *)"", 0};

void editor_begin(struct editor *editor, struct bytes input, uint32_t max_size, struct edit *edits)
{
    uint32_t next[256];

    editor->input = input;
    editor->max_size = max_size;
    editor->edits = edits;
    editor->count = 0;
    table_clear(&editor->proposed);
    while (editor->offsets.count < input.size)
        array_push(&editor->offsets, 0);
    memset(editor->starts, 0, sizeof editor->starts);
    for (size_t i = 0; i < input.size; i++)
        editor->starts[input.data[i] + 1]++;
    for (size_t value = 0; value < 256; value++) {
        next[value] = editor->starts[value];
        editor->starts[value + 1] += editor->starts[value];
    }
    for (uint32_t i = 0; i < input.size; i++)
        editor->offsets.items[next[input.data[i]]++] = i;
}

void editor_free(struct editor *editor)
{
    array_free(&editor->offsets);
    table_free(&editor->proposed);
}

void editor_propose(struct editor *editor, struct range replaced, struct bytes bytes,
                    uint32_t padding)
{
    uint64_t key = hash_combine(hash_bytes(bytes.data, bytes.size), replaced.first);

    key = hash_combine(key, (uint64_t)replaced.count << 32 | padding);
    if (editor->count >= editor->limit || bytes.size > EDIT_SIZE ||
        !table_add(&editor->proposed, key))
        return;

    struct edit *edit = &editor->edits[editor->count++];

    edit->offset = replaced.first;
    edit->removed = replaced.count;
    edit->padding = padding;
    edit->size = (uint8_t)bytes.size;
    memcpy(edit->bytes, bytes.data, bytes.size);
}

static uint32_t occurrences(const struct editor *editor, uint8_t value)
{
    return editor->starts[value + 1] - editor->starts[value];
}

/* Replaces `removed` bytes at places where the pattern stands. Returns whether there was one. */
static bool replace(struct editor *editor, struct bytes pattern, size_t removed,
                    struct bytes wanted)
{
    const uint64_t prime_stride = 2654435761U;
    struct bytes input = editor->input;
    uint32_t rarest = 0, found = 0;

    for (uint32_t i = 1; i < pattern.size; i++)
        if (occurrences(editor, pattern.data[i]) < occurrences(editor, pattern.data[rarest]))
            rarest = i;

    uint32_t count = pattern.size ? occurrences(editor, pattern.data[rarest]) : 0;
    /* When there are too many, a scattered choice differs from one visit to the next. */
    uint64_t step = count > editor->places ? rng_below(editor->rng, count) : 0;

    for (uint32_t i = 0; i < MIN(count, 4096) && found < editor->places;
         i++, step += prime_stride) {
        uint32_t at =
            editor->offsets.items[editor->starts[pattern.data[rarest]] + step % count] - rarest;

        if (at > input.size || pattern.size > input.size - at ||
            memcmp(input.data + at, pattern.data, pattern.size) != 0)
            continue;
        editor_propose(editor, (struct range){at, (uint32_t)removed}, wanted, 0);
        found++;
    }
    return found != 0;
}

/* Whether a narrower field, read as signed or as unsigned, could hold the value. */
static bool fits(uint64_t value, uint8_t width, uint8_t narrower)
{
    uint64_t sign_and_above = value >> (8 * narrower - 1);

    return sign_and_above <= 1 ||
           sign_and_above == (UINT64_MAX >> (64 - 8 * width)) >> (8 * narrower - 1);
}

static struct bytes encode(uint8_t *bytes, uint64_t value, uint8_t size, bool big_endian)
{
    number_write(bytes, size, big_endian, value);
    return (struct bytes){bytes, size};
}

bool editor_replace_field(struct editor *editor, uint64_t seen, uint64_t wanted, uint8_t size)
{
    uint8_t from[8], to[8];
    bool found = false;

    for (int big = 0; big <= (size > 1); big++)
        found |=
            replace(editor, encode(from, seen, size, big), size, encode(to, wanted, size, big));
    return found;
}

/* Only the narrowest field that holds the result is proposed, since the wider ones are the same. */
void editor_adjust(struct editor *editor, uint32_t at, uint64_t added, uint64_t flipped)
{
    for (int big = 0; big < 2; big++) {
        for (uint8_t size = 1, to[8]; size <= 8; size *= 2) {
            uint32_t start = big ? at + 1 - size : at;

            if (start > at || start + size > editor->input.size)
                break;

            uint64_t value = (number_read(editor->input.data + start, size, big) + added) ^ flipped;
            bool is_whole = size == 8 || !(value >> 8 * size);

            /* The program's own sum may have wrapped. */
            if (is_whole || (fits(added, 8, size) && fits(flipped, 8, size)))
                editor_propose(editor, (struct range){start, size}, encode(to, value, size, big),
                               0);
            if (is_whole)
                break;
        }
    }
}

static struct bytes in_decimal(char text[24], uint64_t value, uint8_t width)
{
    int shift = 64 - 8 * width;
    int64_t number = width < 4 ? (int64_t)value : (int64_t)(value << shift) >> shift;

    return (struct bytes){(const uint8_t *)text, (size_t)snprintf(text, 24, "%" PRId64, number)};
}

static bool replace_decimal(struct editor *editor, uint64_t seen, uint64_t wanted, uint8_t width)
{
    char from[24], to[24];

    if (width == 1 || editor->starts['9' + 1] == editor->starts['0'])
        return false;

    struct bytes pattern = in_decimal(from, seen, width);

    return replace(editor, pattern, pattern.size, in_decimal(to, wanted, width));
}

bool editor_replace_number(struct editor *editor, uint64_t seen, uint64_t wanted, uint8_t width)
{
    bool found = false;

    /* C widens a field before it compares, so the narrowest encoding is the likeliest. */
    for (uint8_t size = 1; size <= width; size++) {
        if (!fits(seen, width, size) || !fits(wanted, width, size))
            continue;
        found |= editor_replace_field(editor, seen, wanted, size);
        /* A wider field holds the narrow one, so those edits have been made. */
        if (found && size > 1)
            break;
    }
    return replace_decimal(editor, seen, wanted, width) || found;
}

static size_t word_length(struct bytes text)
{
    size_t length = 0;

    while (length < text.size && (text.data[length] >= '0' || text.data[length] == '-') &&
           !strchr("<=>;[]{}", text.data[length]))
        length++;
    return length;
}

static bool replace_text(struct editor *editor, struct bytes pattern, struct bytes wanted)
{
    uint8_t terminated[EDIT_SIZE + 1] = {0};

    if (!replace(editor, pattern, pattern.size, wanted))
        return false;
    replace(editor, pattern, word_length(pattern), wanted);
    replace(editor, pattern, wanted.size, wanted);
    memcpy(terminated, wanted.data, MIN(wanted.size, EDIT_SIZE));
    replace(editor, pattern, wanted.size + 1, (struct bytes){terminated, wanted.size + 1});
    return true;
}

bool editor_replace_bytes(struct editor *editor, struct bytes seen, struct bytes wanted,
                          bool is_text)
{
    /* The program may have compared a padded or changed copy, so shorter starts are tried. */
    for (size_t size = seen.size; size && (size >= 4 || size == seen.size); size /= 2) {
        struct bytes pattern = {seen.data, size};

        if (is_text ? replace_text(editor, pattern, wanted)
                    : replace(editor, pattern, wanted.size, wanted))
            return true;
    }

    /* Or the input may have ended inside it. */
    struct bytes input = editor->input;

    for (size_t size = MIN(seen.size, input.size); size; size--) {
        if (memcmp(input.data + input.size - size, seen.data, size) == 0) {
            editor_propose(editor, (struct range){(uint32_t)(input.size - size), (uint32_t)size},
                           wanted, 0);
            break;
        }
    }
    return false;
}

void editor_insert(struct editor *editor, struct bytes wanted)
{
    uint32_t size = (uint32_t)editor->input.size;
    const uint32_t places[] = {0, size, rng_below(editor->rng, size + 1)};

    for (size_t i = 0; i < COUNT_OF(places) && wanted.size; i++)
        editor_propose(editor, (struct range){places[i], 0}, wanted, 0);
}

void editor_append(struct editor *editor, struct bytes wanted)
{
    const uint32_t gaps[] = {1, 2, 3 + rng_below(editor->rng, 16)};
    uint8_t spaced[EDIT_SIZE];

    for (size_t i = 0; i < COUNT_OF(gaps) && wanted.size && gaps[i] + wanted.size <= EDIT_SIZE;
         i++) {
        memset(spaced, ' ', gaps[i]);
        memcpy(spaced + gaps[i], wanted.data, wanted.size);
        editor_propose(editor, (struct range){(uint32_t)editor->input.size, 0},
                       (struct bytes){spaced, gaps[i] + wanted.size}, 0);
    }
}

void editor_resize(struct editor *editor, uint64_t seen, uint64_t wanted)
{
    const uint64_t longest_header = 64;
    uint32_t size = (uint32_t)editor->input.size;

    if (seen > size || size - seen > longest_header)
        return;
    if (wanted > seen && wanted - seen <= editor->max_size - MIN(size, editor->max_size))
        editor_propose(editor, (struct range){size, 0}, nothing, (uint32_t)(wanted - seen));
    else if (wanted < seen && seen == size)
        editor_propose(editor, (struct range){(uint32_t)wanted, size}, nothing, 0);
}

void editor_resize_spans(struct editor *editor, const struct length_fields *layout, uint64_t seen,
                         uint64_t wanted)
{
    for (uint32_t i = 0; i < layout->count && wanted <= editor->max_size; i++) {
        struct range span = layout->fields[i].span;
        uint32_t kept = (uint32_t)MIN(seen, wanted);

        if (span.count == seen)
            editor_propose(editor, (struct range){span.first + kept, span.count - kept}, nothing,
                           (uint32_t)wanted - kept);
    }
}
