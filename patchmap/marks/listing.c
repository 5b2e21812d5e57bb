#include "patchmap/marks/listing.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "graph/cxx_names.h"

struct row {
    const char *function_file, *function;
    const struct mark *mark;
};

typedef ARRAY(struct row) row_array;

static int compare_functions(const struct row *a, const struct row *b)
{
    int order = strcmp(a->function_file, b->function_file);

    return order ? order : strcmp(a->function, b->function);
}

static int by_place(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    int order = compare_functions(a, b);

    if (!order)
        order = strcmp(a->mark->file, b->mark->file);
    return order ? order : ORDER(a->mark->line, b->mark->line);
}

/* Overloads, a template's instances and the copies of a static function share one name. */
static row_array sorted_rows(const struct marks *marks, const struct map *map)
{
    row_array rows = {0};

    array_each(mark, &marks->list) {
        const struct map_function *function = map_function_of(map, mark->block);

        array_push(&rows,
                   {marks_file_of(marks, map, function), map_text(map, function->name), mark});
    }
    array_sort(&rows, by_place);
    return rows;
}

json_t *listing_json(const struct marks *marks, const struct map *map)
{
    json_t *functions = json_array(), *blocks = json_array();
    row_array rows = sorted_rows(marks, map);

    array_each(row, &rows) {
        if (row == rows.items || compare_functions(row - 1, row))
            json_array_append_new(functions,
                                  json_pack("{s:o, s:o}", "file", json_text(row->function_file),
                                            "name", json_text(row->function)));
        json_array_append_new(
            blocks, json_pack("{s:o, s:I, s:o}", "file", json_text(row->mark->file), "line",
                              (json_int_t)row->mark->line, "function", json_text(row->function)));
    }
    array_free(&rows);
    return json_pack("{s:o, s:o}", "functions", functions, "blocks", blocks);
}

static void append_function(struct buffer *out, const struct row *rows, uint32_t count)
{
    char *name = cxx_name_shorten(rows->function);

    buffer_printf(out, "%s: %s: %u block%s, at", rows->function_file, name, count,
                  count == 1 ? "" : "s");
    free(name);
    for (uint32_t i = 0; i < count; i++)
        if (!i || rows[i].mark->line != rows[i - 1].mark->line)
            buffer_printf(out, " %u", rows[i].mark->line);
    buffer_append_byte(out, '\n');
}

void listing_text(const struct marks *marks, const struct map *map, struct buffer *out)
{
    row_array rows = sorted_rows(marks, map);
    struct buffer raw = {0};

    for (uint32_t first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count && !compare_functions(&rows.items[first], &rows.items[end]))
            end++;
        append_function(&raw, &rows.items[first], end - first);
    }
    text_append_printable(out, buffer_bytes(&raw));
    buffer_free(&raw);
    array_free(&rows);
}
