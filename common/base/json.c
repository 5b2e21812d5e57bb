#include "common/base/json.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/text.h"

enum {
    JSON_FILE_LIMIT = 1 << 28
};

json_t *json_text(const char *text)
{
    json_t *value = json_string(text);

    if (value)
        return value;

    char *printable = text_printable(text);

    value = json_string(printable);
    free(printable);
    return value;
}

static int append_piece(const char *piece, size_t size, void *out)
{
    buffer_append(out, piece, size);
    return 0;
}

void json_append(struct buffer *out, json_t *value)
{
    json_dump_callback(value, append_piece, out, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    buffer_append_byte(out, '\n');
    json_decref(value);
}

int json_save(const char *path, const char *staging, json_t *value, struct error *error)
{
    struct buffer text = {0};

    json_append(&text, value);

    int status = file_replace(path, staging, buffer_bytes(&text), error);

    buffer_free(&text);
    return status;
}

json_t *json_load_versioned(const char *path, const char *what, int newest, struct error *error)
{
    struct buffer text = {0};
    json_error_t problem;

    if (file_read(path, JSON_FILE_LIMIT, &text, error) < 0) {
        buffer_free(&text);
        return NULL;
    }
    text_decode(&text);

    json_t *value = json_loadb(buffer_text(&text), text.size, 0, &problem);
    json_int_t format = json_integer_value(json_object_get(value, "format"));

    buffer_free(&text);
    if (format >= 1 && format <= newest)
        return value;
    if (!value)
        error_format(error, "%s is not %s: line %d: %s", path, what, problem.line, problem.text);
    else if (format < 1)
        error_format(error, "%s is not %s: it has no format number", path, what);
    else
        error_format(error,
                     "%s has format %lld, and this Gimlet reads up to %d\nUse a newer Gimlet.",
                     path, format, newest);
    json_decref(value);
    return NULL;
}
