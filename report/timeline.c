#include "report/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

const char *const series_names[SERIES_COUNT] = {
    [SERIES_SECONDS] = "seconds",
    [SERIES_EDGES] = "edges",
    [SERIES_PATCH_REACHED] = "patch_reached",
    [SERIES_PATCH_HITS] = "patch_hits",
    [SERIES_FINDINGS] = "findings",
};

/* Takes the next field off a line, as a string. */
static bool next_field(struct bytes *line, struct buffer *field)
{
    if (!line->size)
        return false;

    const uint8_t *tab = memchr(line->data, '\t', line->size);
    size_t size = tab ? (size_t)(tab - line->data) : line->size, used = size + (tab != NULL);

    buffer_assign(field, text_trim((struct bytes){line->data, size}));
    *line = (struct bytes){line->data + used, line->size - used};
    return true;
}

static void read_header(struct bytes line, struct buffer *field, index_array *columns)
{
    while (next_field(&line, field)) {
        uint32_t series = 0;

        while (series < SERIES_COUNT && strcmp(buffer_text(field), series_names[series]) != 0)
            series++;
        array_push(columns, series);
    }
}

static bool read_row(struct bytes line, struct buffer *field, const index_array *columns,
                     struct timeline_row *row)
{
    *row = (struct timeline_row){0};
    array_each(series, columns) {
        char *end;

        if (!next_field(&line, field))
            return false;
        if (*series == SERIES_COUNT)
            continue;

        double value = strtod(buffer_text(field), &end);

        if (!field->size || *end || !isfinite(value) || value < 0)
            return false;
        row->values[*series] = value;
    }
    return columns->count != 0;
}

static int by_time(const void *a, const void *b)
{
    const struct timeline_row *first = a, *second = b;

    for (size_t i = 0; i < SERIES_COUNT; i++)
        if (first->values[i] != second->values[i])
            return ORDER(first->values[i], second->values[i]);
    return 0;
}

void timeline_parse(struct timeline *timeline, struct bytes text)
{
    struct buffer decoded = {0}, field = {0};
    index_array columns = {0};
    struct timeline_row row;

    buffer_assign(&decoded, text);
    text_decode(&decoded);
    for (struct bytes rest = buffer_bytes(&decoded), line; text_next_line(&rest, &line);) {
        if (!columns.count)
            read_header(line, &field, &columns);
        else if (read_row(line, &field, &columns, &row))
            array_push(&timeline->rows, row);
    }
    array_sort(&timeline->rows, by_time);
    array_free(&columns);
    buffer_free(&field);
    buffer_free(&decoded);
}
