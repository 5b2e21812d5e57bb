#include "runtime/mutate/length_fields.h"

uint64_t number_read(const uint8_t *bytes, uint32_t width, bool big_endian)
{
    uint64_t value = 0;

    for (uint32_t i = 0; i < width; i++)
        value |= (uint64_t)bytes[big_endian ? width - 1 - i : i] << 8 * i;
    return value;
}

void number_write(uint8_t *bytes, uint32_t width, bool big_endian, uint64_t value)
{
    for (uint32_t i = 0; i < width; i++)
        bytes[big_endian ? width - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static bool mend_field(struct length_field *field, struct range replaced, uint32_t added,
                       uint8_t *data)
{
    uint32_t end = replaced.first + replaced.count, growth = added - replaced.count;
    struct range *span = &field->span;

    if (field->offset >= end)
        field->offset += growth;
    else if (field->offset + field->width > replaced.first)
        return false;
    if (replaced.first >= span->first && end <= span->first + span->count) {
        span->count += growth;
        if (data) {
            uint8_t *bytes = data + field->offset;
            uint64_t value = number_read(bytes, field->width, field->big_endian);

            number_write(bytes, field->width, field->big_endian, value + added - replaced.count);
        }
        return true;
    }
    if (span->first < end)
        return replaced.first >= span->first + span->count;
    span->first += growth;
    return true;
}

void length_fields_mend(struct length_fields *layout, struct range replaced, uint32_t added,
                        uint8_t *data)
{
    for (uint32_t i = layout->count; i--;)
        if (!mend_field(&layout->fields[i], replaced, added, data))
            layout->fields[i] = layout->fields[--layout->count];
}

void length_fields_check(struct length_fields *layout, struct bytes input)
{
    for (uint32_t i = layout->count; i--;) {
        struct length_field *field = &layout->fields[i];

        if (MAX(field->offset + field->width, field->span.first + field->span.count) > input.size ||
            number_read(input.data + field->offset, field->width, field->big_endian) !=
                field->span.count)
            *field = layout->fields[--layout->count];
    }
}
