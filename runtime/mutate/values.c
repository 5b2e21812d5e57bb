/* Mutations of single bytes and numbers. */
#include "runtime/mutate/length_fields.h"
#include "runtime/mutate/mutant.h"

/* An integer somewhere in the input. */
struct field {
    uint8_t *bytes;
    uint32_t width;
    bool big_endian;
};

bool flip_bit(struct mutant *mutant)
{
    if (!mutant->size)
        return false;

    uint32_t at = mutant_place(mutant, 1);

    mutant->data[at] ^= (uint8_t)(1 << below(mutant, 8));
    return true;
}

bool set_byte(struct mutant *mutant)
{
    if (!mutant->size)
        return false;

    uint32_t at = mutant_place(mutant, 1);

    mutant->data[at] = mutant_byte(mutant);
    return true;
}

static bool pick_field(struct mutant *mutant, struct field *field)
{
    static const uint8_t widths[] = {1, 1, 1, 2, 2, 4, 4, 8};

    field->width = widths[below(mutant, COUNT_OF(widths))];
    field->big_endian = one_in(mutant, 2);
    if (field->width > mutant->size)
        return false;
    field->bytes = mutant->data + mutant_place(mutant, field->width);
    return true;
}

static uint64_t field_read(const struct field *field)
{
    return number_read(field->bytes, field->width, field->big_endian);
}

static void field_write(const struct field *field, uint64_t value)
{
    number_write(field->bytes, field->width, field->big_endian, value);
}

static uint64_t nudged(struct mutant *mutant, uint64_t value)
{
    uint32_t step = 1 + below(mutant, one_in(mutant, 2) ? 4 : 32);

    switch (below(mutant, 8)) {
    case 0:
        return value * 2;
    case 1:
        return value / 2;
    default:
        return one_in(mutant, 2) ? value + step : value - step;
    }
}

/* Where limits and sizes tend to lie. */
static uint64_t boundary(struct mutant *mutant, uint32_t bits)
{
    uint64_t power = UINT64_C(1) << (one_in(mutant, 4) ? bits - 1 : below(mutant, bits));

    switch (below(mutant, 8)) {
    case 0:
        return 0;
    case 1:
    case 2:
        return below(mutant, 17);
    case 3:
        return UINT64_MAX - below(mutant, one_in(mutant, 2) ? 1 : 16);
    case 4:
        return below(mutant, mutant->size + 2);
    default:
        return power + below(mutant, 3) - 1;
    }
}

/* Where a sum wraps around. Other mutations reach these in one byte, but hardly ever in several. */
static uint64_t extreme(struct mutant *mutant, uint32_t bits)
{
    return one_in(mutant, 4) ? (UINT64_C(1) << (bits - 1)) - below(mutant, 2) : UINT64_MAX;
}

bool add_to_number(struct mutant *mutant)
{
    struct field field;

    if (!pick_field(mutant, &field))
        return false;
    field_write(&field, nudged(mutant, field_read(&field)));
    return true;
}

bool set_number(struct mutant *mutant)
{
    struct field field;

    if (!pick_field(mutant, &field))
        return false;
    field_write(&field, field.width > 1 && one_in(mutant, 3) ? extreme(mutant, 8 * field.width)
                                                             : boundary(mutant, 8 * field.width));
    return true;
}

bool change_decimal(struct mutant *mutant)
{
    uint32_t start = mutant_place(mutant, 0), limit = MIN(mutant->size, start + 256), end;
    uint8_t digits[24], *first = digits + sizeof digits;
    uint64_t value = 0;

    while (start < limit && !is_digit(mutant->data[start]))
        start++;
    for (end = start; end < limit && is_digit(mutant->data[end]); end++)
        value = value * 10 + (mutant->data[end] - (uint64_t)'0');
    if (start == end)
        return false;
    value = one_in(mutant, 2) ? nudged(mutant, value) : boundary(mutant, 8U << below(mutant, 4));

    bool negative = (int64_t)value < 0 && !one_in(mutant, 4);

    for (value = negative ? -value : value; value || first == digits + sizeof digits; value /= 10)
        *--first = (uint8_t)('0' + value % 10);
    if (negative)
        *--first = '-';
    mutant_replace(mutant, start, end - start,
                   (struct bytes){first, (size_t)(digits + sizeof digits - first)});
    return true;
}
