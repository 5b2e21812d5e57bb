#include "classifier/overrides.h"

#include <stdlib.h>
#include <string.h>

#include "classifier/lines.h"
#include "common/base/text.h"

#define FORMS "Write error or normal, and then FILE:LINE, FILE or FUNCTION()."

static int read_entry(void *context, char *line, struct error *error)
{
    struct overrides *overrides = context;
    const char *classification = lines_word(&line);
    char *colon = strrchr(line, ':');
    struct override_entry entry = {.is_error = strcmp(classification, "error") == 0,
                                   .is_function = text_ends_with(line, "()")};

    if (!entry.is_error && strcmp(classification, "normal") != 0)
        return error_set(error, "'%.40s' is no verdict\n" FORMS, classification);
    if (entry.is_function) {
        line[strlen(line) - strlen("()")] = '\0';
        line = colon ? colon + 1 : line; /* sources are matched without C++ scopes */
    } else if (colon && !strchr(colon, '/')) {
        *colon = '\0';
        entry.line = lines_number(lines_trim(colon + 1));
        if (!entry.line)
            return error_set(error, "'%.40s' is no line number\n" FORMS, colon + 1);
    }
    while (text_starts_with(line, "./"))
        line += strlen("./");
    if (!*line)
        return error_set(error, "the place is missing\n" FORMS);
    entry.name = string_copy(lines_trim(line));
    array_push(&overrides->entries, entry);
    return 0;
}

int overrides_parse(struct overrides *overrides, struct bytes text, const char *name,
                    struct error *error)
{
    return lines_each(text, name, read_entry, overrides, error);
}

int overrides_load(struct overrides *overrides, const char *path, struct error *error)
{
    struct buffer text = {0};
    int status = lines_load(path, &text, error);

    if (status == 0)
        status = overrides_parse(overrides, buffer_bytes(&text), path, error);
    buffer_free(&text);
    return status;
}

void overrides_free(struct overrides *overrides)
{
    array_each(entry, &overrides->entries)
        free(entry->name);
    array_free(&overrides->entries);
}

bool override_names_file(const struct override_entry *entry, const char *path)
{
    if (!text_ends_with(path, entry->name))
        return false;

    size_t before = strlen(path) - strlen(entry->name);

    return !before || path[before - 1] == '/';
}
