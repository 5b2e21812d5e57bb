#include "fuzzer/stages/encodings.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "fuzzer/tuning.h"

/* Text in which each character stands for some bits. */
struct code {
    const char *alphabet;
    uint32_t bits;
    bool ignores_case;
};

static const struct code codes[] = {
    {"0123456789abcdef", 4, true},
    {"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 6, false},
};

static uint32_t float_bits(double value)
{
    float narrow = (float)value;
    uint32_t bits;

    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

static uint64_t double_bits(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void replace_decimal_real(struct editor *editor, double seen, double wanted)
{
    struct bytes input = editor->input;
    char text[EDIT_SIZE], *end;

    for (uint32_t at = 0, found = 0;
         at < MIN(input.size, LONGEST_DECODED) && found < editor->places; at++) {
        if (!isdigit(input.data[at]) && input.data[at] != '-')
            continue;
        snprintf(text, sizeof text, "%.*s", (int)MIN(input.size - at, sizeof text - 1),
                 (const char *)input.data + at);

        double value = strtod(text, &end);
        struct range place = {at, (uint32_t)(end - text)};

        if (place.count && (float)value == (float)seen) {
            editor_propose(editor, place,
                           (struct bytes){(const uint8_t *)text,
                                          (size_t)snprintf(text, sizeof text, "%.17g", wanted)},
                           0);
            found++;
        }
        at += place.count;
    }
}

void encodings_replace_real(struct editor *editor, double seen, double wanted)
{
    editor_replace_field(editor, double_bits(seen), double_bits(wanted), sizeof(double));
    editor_replace_field(editor, float_bits(seen), float_bits(wanted), sizeof(float));
    replace_decimal_real(editor, seen, wanted);
}

/* A part of the program that comes before the folding may accept only one case. */
static void propose_in_each_case(struct editor *editor, struct range replaced, struct bytes wanted)
{
    uint8_t text[EDIT_SIZE];
    size_t size = MIN(wanted.size, sizeof text);

    for (int upper = 0; upper < 2; upper++) {
        for (size_t i = 0; i < size; i++)
            text[i] = (uint8_t)(upper ? toupper(wanted.data[i]) : tolower(wanted.data[i]));
        editor_propose(editor, replaced, (struct bytes){text, size}, 0);
    }
}

static bool replace_folded(struct editor *editor, struct bytes seen, struct bytes wanted)
{
    struct bytes input = editor->input;

    for (uint32_t at = 0; at + seen.size <= MIN(input.size, LONGEST_DECODED); at++) {
        size_t same = 0;

        while (same < seen.size && tolower(input.data[at + same]) == tolower(seen.data[same]))
            same++;
        if (same == seen.size) {
            propose_in_each_case(editor, (struct range){at, (uint32_t)seen.size}, wanted);
            return true;
        }
    }
    return false;
}

/* What the character at `at` stands for, or -1. */
static int value_at(const struct code *code, struct bytes input, size_t at)
{
    if (at >= input.size)
        return -1;

    const char *found =
        memchr(code->alphabet, code->ignores_case ? tolower(input.data[at]) : input.data[at],
               1U << code->bits);

    return found ? (int)(found - code->alphabet) : -1;
}

static int bit_of(struct bytes bytes, size_t bit)
{
    return bytes.data[bit / 8] >> (7 - bit % 8) & 1;
}

/* Whether the text decodes to `bytes` from that bit on, counted over all of its characters. */
static bool decodes_to(const struct code *code, struct bytes input, size_t start,
                       struct bytes bytes)
{
    for (size_t bit = start; bit < start + 8 * bytes.size; bit++) {
        int value = value_at(code, input, bit / code->bits);

        if (value < 0 ||
            (value >> (code->bits - 1 - bit % code->bits) & 1) != bit_of(bytes, bit - start))
            return false;
    }
    return true;
}

/* The first and last characters keep the bits that belong to their neighbours. */
static void encode_at(struct editor *editor, const struct code *code, size_t start,
                      size_t seen_size, struct bytes wanted)
{
    size_t first = start / code->bits, end = start + 8 * wanted.size;
    size_t size = (end + code->bits - 1) / code->bits - first;
    size_t removed = (start + 8 * seen_size + code->bits - 1) / code->bits - first;
    uint8_t text[EDIT_SIZE];

    if (size > sizeof text)
        return;
    for (size_t i = 0; i < size; i++) {
        int value = MAX(value_at(code, editor->input, first + i), 0);

        for (uint32_t position = 0; position < code->bits; position++) {
            size_t bit = (first + i) * code->bits + position;
            int mask = 1 << (code->bits - 1 - position);

            if (bit >= start && bit < end)
                value = bit_of(wanted, bit - start) ? value | mask : value & ~mask;
        }
        text[i] = (uint8_t)code->alphabet[value];
    }
    editor_propose(editor, (struct range){(uint32_t)first, (uint32_t)removed},
                   (struct bytes){text, size}, 0);
}

static bool replace_coded(struct editor *editor, const struct code *code, struct bytes seen,
                          struct bytes wanted)
{
    size_t end = MIN(editor->input.size, LONGEST_DECODED) * code->bits;

    /* A byte starts with a hexadecimal digit, and at any even bit of base64. */
    for (size_t start = 0; start < end; start += code->bits == 4 ? 4 : 2) {
        if (decodes_to(code, editor->input, start, seen)) {
            encode_at(editor, code, start, seen.size, wanted);
            return true;
        }
    }
    return false;
}

bool encodings_replace_bytes(struct editor *editor, struct bytes seen, struct bytes wanted)
{
    if (seen.size < 2)
        return false;
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (replace_coded(editor, &codes[i], seen, wanted))
            return true;
    return replace_folded(editor, seen, wanted);
}

void encodings_replace_hexadecimal(struct editor *editor, uint64_t seen, uint64_t wanted)
{
    char from[17], to[17];

    snprintf(from, sizeof from, "%" PRIx64, seen);
    snprintf(to, sizeof to, "%" PRIx64, wanted);
    replace_folded(editor, text_bytes(from), text_bytes(to));
}

/* What the program has xored with a byte of the input, or added to it, to get the byte seen. */
static uint8_t key_of(uint8_t seen, uint8_t stored, bool is_xor)
{
    return (uint8_t)(is_xor ? seen ^ stored : seen - stored);
}

static bool replace_masked_at(struct editor *editor, uint32_t at, struct bytes seen,
                              struct bytes wanted, bool is_xor)
{
    const uint8_t *stored = editor->input.data + at;
    uint8_t key = key_of(seen.data[0], stored[0], is_xor), masked[EDIT_SIZE];
    size_t size = MIN(wanted.size, sizeof masked);

    for (size_t i = 1; i < seen.size; i++)
        if (key_of(seen.data[i], stored[i], is_xor) != key)
            return false;
    for (size_t i = 0; i < size; i++)
        masked[i] = (uint8_t)(is_xor ? wanted.data[i] ^ key : wanted.data[i] - key);
    editor_propose(editor, (struct range){at, (uint32_t)seen.size}, (struct bytes){masked, size},
                   0);
    return true;
}

void encodings_replace_masked(struct editor *editor, struct bytes seen, struct bytes wanted)
{
    size_t end = MIN(editor->input.size, LONGEST_DECODED);

    /* A few bytes would match by chance, and a run of one value would match any other run. */
    if (seen.size < 4 || memcmp(seen.data, seen.data + 1, seen.size - 1) == 0)
        return;
    for (int is_xor = 0; is_xor < 2; is_xor++)
        for (uint32_t at = 0; at + seen.size <= end; at++)
            if (replace_masked_at(editor, at, seen, wanted, is_xor))
                break;
}
