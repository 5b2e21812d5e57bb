#include "fuzzer/compare/records.h"

enum encoding {
    LITTLE_END_FIRST,
    BIG_END_FIRST,
    BER,    /* one byte below 128, or else 128 plus the number of bytes that follow */
    VARINT, /* seven bits to a byte, lowest first */
};

enum {
    LONGEST_FIELD = 5,
    LONGEST_PREFIX = 16, /* a file's signature, or a record's own type */
};

struct layout {
    enum encoding encoding;
    uint8_t width;         /* of the length, if that is fixed */
    uint8_t before, after; /* bytes of the header around the length */
    uint8_t trailer;
    bool counts_header;
};

static const struct layout layouts[] = {
    {BER, 0, .before = 1},
    {VARINT, 0, .before = 1},
    {LITTLE_END_FIRST, 4, .before = 4},
    {BIG_END_FIRST, 4, .before = 4},
    {BIG_END_FIRST, 4, 0, 4, .counts_header = true},
    {BIG_END_FIRST, 4, 0, 4, .trailer = 4},
    {LITTLE_END_FIRST, 4, .before = 0},
    {BIG_END_FIRST, 4, .before = 0},
    {LITTLE_END_FIRST, 4, .before = 1},
    {BIG_END_FIRST, 4, .before = 1},
    {LITTLE_END_FIRST, 2, .before = 2},
    {BIG_END_FIRST, 2, .before = 2},
    {LITTLE_END_FIRST, 2, .before = 1},
    {BIG_END_FIRST, 2, .before = 1},
    {LITTLE_END_FIRST, 2, .before = 0},
    {BIG_END_FIRST, 2, .before = 0},
    {BIG_END_FIRST, 1, .before = 1},
};

struct record {
    struct range whole, content;
    struct record_length length;
};

static uint64_t read_fixed(const uint8_t *data, uint32_t width, bool is_big)
{
    uint64_t value = 0;

    for (uint32_t i = 0; i < width; i++)
        value = value << 8 | data[is_big ? i : width - 1 - i];
    return value;
}

/* Returns its width, or 0 if it does not fit in `room`. */
static uint32_t read_length(const struct layout *layout, const uint8_t *data, uint32_t room,
                            uint64_t *value)
{
    uint32_t width = layout->width;

    room = MIN(room, (uint32_t)LONGEST_FIELD);
    if (layout->encoding == VARINT) {
        for (*value = 0; width < room; width++) {
            *value |= (uint64_t)(data[width] & 0x7f) << 7 * width;
            if (data[width] < 0x80)
                return width + 1;
        }
        return 0;
    }

    uint32_t marker = layout->encoding == BER && *data >= 0x80;

    if (layout->encoding == BER)
        width = marker ? *data - 0x80U : 1;
    if (!width || marker + width > room)
        return 0;
    *value = read_fixed(data + marker, width, layout->encoding != LITTLE_END_FIRST);
    return marker + width;
}

/* Returns its width, or 0 if the value is too large. */
static uint32_t write_length(const struct layout *layout, uint64_t value, uint8_t *data)
{
    uint32_t width = layout->width, marker = layout->encoding == BER && value >= 0x80;

    if (layout->encoding == VARINT) {
        for (; value >= 0x80; value >>= 7)
            data[width++] = (uint8_t)(value | 0x80);
        data[width] = (uint8_t)value;
        return width + 1;
    }
    if (layout->encoding == BER)
        for (width = 1; value >> 8 * width;)
            width++;
    if (value >> 8 * width)
        return 0;
    *data = (uint8_t)(0x80 + width);
    for (uint32_t i = 0; i < width; i++, value >>= 8)
        data[marker + (layout->encoding == LITTLE_END_FIRST ? i : width - 1 - i)] = (uint8_t)value;
    return marker + width;
}

static bool read_record(const struct layout *layout, const uint8_t *data, uint32_t start,
                        uint32_t end, struct record *record)
{
    uint32_t at = start + layout->before;
    uint64_t value = 0;
    uint32_t width = at < end ? read_length(layout, data + at, end - at, &value) : 0;
    uint32_t content = at + width + layout->after;
    uint64_t content_end = (layout->counts_header ? start : content) + value;

    if (!width || content_end < content || content_end + layout->trailer > end)
        return false;
    *record = (struct record){{start, (uint32_t)content_end + layout->trailer - start},
                              {content, (uint32_t)content_end - content},
                              {{at, width}, value}};
    return true;
}

/* Picks one of the records that fill the range exactly, the larger the likelier. */
static bool choose_among(struct rng *rng, const struct layout *layout, const uint8_t *data,
                         struct range range, struct record *chosen)
{
    uint32_t end = range.first + range.count, wanted = range.first + rng_below(rng, range.count);
    struct record record;

    for (uint32_t at = range.first; at < end; at += record.whole.count) {
        if (!read_record(layout, data, at, end, &record))
            return false;
        if (at <= wanted)
            *chosen = record;
    }
    return range.count != 0;
}

/* As choose_among(), after none or some bytes that are no record. */
static bool choose_inside(struct rng *rng, const struct layout *layout, const uint8_t *data,
                          struct range range, struct record *chosen)
{
    /* With a narrow length, some start or other would fit any bytes. */
    uint32_t longest = layout->width == 4 ? LONGEST_PREFIX : 0;

    for (uint32_t prefix = 0; prefix <= longest && prefix < range.count; prefix++)
        if (choose_among(rng, layout, data,
                         (struct range){range.first + prefix, range.count - prefix}, chosen))
            return true;
    return false;
}

static void descend(struct rng *rng, const uint8_t *data, struct record record, struct range *part,
                    struct enclosure *enclosure)
{
    *part = record.whole;
    while (enclosure->count < ENCLOSURE_LIMIT && record.content.count && !rng_one_in(rng, 6)) {
        struct record outer = record;
        bool has_records = choose_inside(rng, enclosure->layout, data, outer.content, &record);

        if (!has_records && !rng_one_in(rng, 4))
            return;
        enclosure->fields[enclosure->count++] = outer.length;
        *part = has_records ? record.whole : outer.content;
        if (!has_records)
            return;
    }
}

bool records_choose(struct rng *rng, struct bytes input, struct range *part,
                    struct enclosure *enclosure)
{
    struct record record = {0}, chosen = {0};
    uint32_t fitting = 0;

    *enclosure = (struct enclosure){0};
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        if (!choose_inside(rng, layout, input.data, (struct range){0, (uint32_t)input.size},
                           &record) ||
            !rng_one_in(rng, ++fitting))
            continue;
        enclosure->layout = layout;
        chosen = record;
    }
    if (fitting)
        descend(rng, input.data, chosen, part, enclosure);
    return fitting;
}

bool records_lengthen(const struct enclosure *enclosure, struct bytes start, uint64_t added,
                      struct buffer *out)
{
    struct {
        uint8_t bytes[2 * sizeof added];
        uint32_t width;
    } lengths[ENCLOSURE_LIMIT];
    uint32_t done = 0;

    /* From the inside, since a length that gets wider adds to those around it. */
    for (uint32_t i = enclosure->count; i--;) {
        const struct record_length *field = &enclosure->fields[i];

        lengths[i].width = write_length(enclosure->layout, field->value + added, lengths[i].bytes);
        if (!lengths[i].width)
            return false;
        added += lengths[i].width;
        added -= field->place.count;
    }
    for (uint32_t i = 0; i < enclosure->count; i++) {
        struct range place = enclosure->fields[i].place;

        buffer_append(out, start.data + done, place.first - done);
        buffer_append(out, lengths[i].bytes, lengths[i].width);
        done = place.first + place.count;
    }
    buffer_append(out, start.data + done, start.size - done);
    return true;
}
