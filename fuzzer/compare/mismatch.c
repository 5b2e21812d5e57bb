#include "fuzzer/compare/mismatch.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"

enum {
    WORDS_OF_PLACE = 3,
    /* After this many places in one pair of runs, the whole value counts as noise. */
    NOISY_PLACES = 16,
    BYTES_SHOWN_BEFORE = 24,
    BYTES_SHOWN = 72,
};

static bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static bool is_noise(const struct matcher *matcher, uint64_t place)
{
    return table_get(&matcher->noise, place) != NONE;
}

/* Words with digits count as one, so that the parts of a time do not move each other's places. */
static uint64_t hash_word(struct bytes word)
{
    for (size_t i = 0; i < word.size; i++)
        if (isdigit(word.data[i]))
            return 0;
    return hash_bytes(word.data, word.size);
}

static uint64_t place_after(uint32_t label, const struct bytes recent[WORDS_OF_PLACE])
{
    uint64_t place = label;

    for (size_t i = 0; i < WORDS_OF_PLACE; i++)
        place = hash_combine(place, hash_word(recent[i]));
    return place;
}

static bool texts_differ(struct matcher *matcher, uint32_t label, struct mismatch *mismatch)
{
    const struct bytes whole[2] = {buffer_bytes(&matcher->texts[0]),
                                   buffer_bytes(&matcher->texts[1])};
    struct bytes rest[2] = {whole[0], whole[1]}, recent[WORDS_OF_PLACE];

    for (size_t i = 0; i < WORDS_OF_PLACE; i++)
        recent[i] = text_bytes("");
    while (rest[0].size || rest[1].size) {
        struct bytes before = {whole[1].data, whole[1].size - rest[1].size};
        struct bytes base = next_word(&rest[0]), head = next_word(&rest[1]);

        if (bytes_equal(base, head)) {
            memmove(recent, recent + 1, sizeof recent - sizeof *recent);
            recent[WORDS_OF_PLACE - 1] = head;
            continue;
        }
        mismatch->place = place_after(label, recent);
        if (!is_noise(matcher, mismatch->place) &&
            !masks_excuse(&matcher->masks, before, base, head)) {
            size_t same = 0;

            while (same < MIN(base.size, head.size) && base.data[same] == head.data[same])
                same++;
            mismatch->offsets[0] = (size_t)(base.data - whole[0].data) + same;
            mismatch->offsets[1] = before.size + same;
            return true;
        }
        /* As if it had been a number that agreed, which it is in other runs. */
        memmove(recent, recent + 1, sizeof recent - sizeof *recent);
        recent[WORDS_OF_PLACE - 1] = text_bytes("0");
    }
    return false;
}

/* A sanitizer reports each place once in a process, and its reports are findings of their own. */
static bool has_report(const struct value *value, struct bytes bytes)
{
    static const char mark[] = "runtime error:";

    return value->label == LABEL_ERRORS && memmem(bytes.data, bytes.size, mark, sizeof mark - 1);
}

/* As in log(__FILE__, __LINE__). */
static bool is_source_line(const struct matcher *matcher, const struct transcript *transcript,
                           uint32_t index)
{
    for (uint32_t near = index ? index - 1 : 0; near <= index + 1; near++)
        if (near < transcript->values.count &&
            masks_name_source(&matcher->masks,
                              value_bytes(transcript, &transcript->values.items[near])))
            return true;
    return false;
}

static bool values_differ(struct matcher *matcher, const struct transcript *base,
                          const struct transcript *head, struct mismatch *mismatch)
{
    const struct value *old = &base->values.items[mismatch->index];
    const struct value *new = &head->values.items[mismatch->index];
    struct bytes bytes[2] = {value_bytes(base, old), value_bytes(head, new)};

    mismatch->place = old->label;
    if ((old->type == new->type &&bytes_equal(bytes[0], bytes[1])) ||
        is_noise(matcher, mismatch->place))
        return false;
    if (old->type <= LOGGED_UNSIGNED && new->type <= LOGGED_UNSIGNED)
        return !is_source_line(matcher, head, mismatch->index);
    if (old->type != LOGGED_BYTES || new->type != LOGGED_BYTES)
        return true;
    if (has_report(old, bytes[0]) || has_report(new, bytes[1]))
        return false;
    masks_apply(&matcher->masks, bytes[0], &matcher->texts[0]);
    masks_apply(&matcher->masks, bytes[1], &matcher->texts[1]);
    return texts_differ(matcher, old->label, mismatch);
}

static uint64_t label_at(const struct transcript *transcript, uint32_t index)
{
    return index < transcript->values.count ? transcript->values.items[index].label : UINT64_MAX;
}

bool mismatch_find(struct matcher *matcher, const struct transcript *base,
                   const struct transcript *head, struct mismatch *mismatch)
{
    for (uint32_t i = 0; i < MAX(base->values.count, head->values.count); i++) {
        *mismatch = (struct mismatch){.index = i};
        /* From here on the two are out of step, so nothing more can be compared. */
        if (label_at(base, i) != label_at(head, i)) {
            mismatch->place = hash_combine(label_at(base, i - 1), 0);
            return !is_noise(matcher, mismatch->place);
        }
        if (values_differ(matcher, base, head, mismatch))
            return true;
    }
    return false;
}

void matcher_learn_noise(struct matcher *matcher, const struct transcript *first,
                         const struct transcript *second)
{
    struct mismatch mismatch;

    for (uint32_t places = 0; mismatch_find(matcher, first, second, &mismatch); places++) {
        table_add(&matcher->noise, mismatch.place);
        if (places >= NOISY_PLACES)
            table_add(&matcher->noise, label_at(first, mismatch.index));
    }
}

static void append_excerpt(struct buffer *out, struct bytes text, size_t offset)
{
    size_t start = offset > BYTES_SHOWN - BYTES_SHOWN_BEFORE ? offset - BYTES_SHOWN_BEFORE : 0;
    size_t end = MIN(text.size, start + BYTES_SHOWN);

    buffer_append_text(out, start ? "...\"" : "\"");
    for (size_t i = start; i < end; i++) {
        uint8_t byte = text.data[i];

        if (byte == '"' || byte == '\\' || byte == '\n')
            buffer_printf(out, "\\%c", byte == '\n' ? 'n' : byte);
        else
            buffer_printf(out, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    buffer_append_text(out, end < text.size ? "\"..." : "\"");
}

static void append_value(struct matcher *matcher, const struct transcript *transcript,
                         const struct value *value, size_t offset, struct buffer *out)
{
    union {
        uint64_t word;
        float narrow;
        double wide;
    } number = {value_word(transcript, value)};

    buffer_printf(out, "%s ", label_set_find(&matcher->labels, value->label)->text);
    if (value->type == LOGGED_BYTES) {
        masks_apply(&matcher->masks, value_bytes(transcript, value), &matcher->texts[0]);
        append_excerpt(out, buffer_bytes(&matcher->texts[0]), offset);
    } else if (value->type >= LOGGED_NULL) {
        buffer_append_text(out, value->type == LOGGED_NULL ? "null" : "non-null");
    } else if (value->type == LOGGED_FLOAT) {
        buffer_printf(out, "%.9g", (double)number.narrow);
    } else if (value->type == LOGGED_DOUBLE) {
        buffer_printf(out, "%.17g", number.wide);
    } else {
        buffer_printf(out, value->type == LOGGED_SIGNED ? "%" PRId64 : "%" PRIu64, number.word);
    }
}

char *mismatch_describe(struct matcher *matcher, const struct transcript *transcript,
                        uint32_t index, size_t offset)
{
    if (index >= transcript->values.count)
        return string_copy("nothing more");

    const struct value *value = &transcript->values.items[index], *whole = value;
    struct buffer text = {0};

    while (whole > transcript->values.items &&
           label_set_find(&matcher->labels, whole->label)->is_field)
        whole--;
    if (whole != value)
        buffer_printf(&text, "%s data in which ",
                      label_set_find(&matcher->labels, whole->label)->text);
    if (value->label == LABEL_FILE && index) {
        append_value(matcher, transcript, value - 1, 0, &text);
        buffer_append_byte(&text, ' ');
    }
    append_value(matcher, transcript, value, offset, &text);
    return (char *)text.data;
}

void matcher_free(struct matcher *matcher)
{
    label_set_free(&matcher->labels);
    masks_close(&matcher->masks);
    table_free(&matcher->noise);
    buffer_free(&matcher->texts[0]);
    buffer_free(&matcher->texts[1]);
}
