#include "harness/listings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "harness/names.h"

/* The headers that were named are public, and so are those of the project that they include. */
static bool is_public(const struct workshop *workshop, const char *path, size_t length)
{
    char *copy = memory_copy(path, length);
    bool found =
        path[0] == '/' && !path_below(copy, "/usr/include") && !path_below(copy, "/usr/lib");

    array_each(header, &workshop->headers)
        found |= strcmp(*header, copy) == 0;
    free(copy);
    return found;
}

/* A line is a comment with the file, the line and two letters, and then the prototype. */
static void list_function(struct api *api, const struct workshop *workshop, const char *line,
                          struct interned *names)
{
    const char *end = strstr(line, " */ ");

    if (!end || end - line < 8)
        return;

    const char *colon = memrchr(line + 3, ':', (size_t)(end - line - 6));
    struct bytes rest = text_bytes(end), word;

    if (!colon || !is_public(workshop, line + 3, (size_t)(colon - line - 3)))
        return;
    while (next_identifier(&rest, &word)) {
        const char *after = (const char *)rest.data;

        if (!text_starts_with(after, " (") || after[2] == '*')
            continue;

        const char *name = types_keep(&api->types, word);

        if (name[0] != '_' &&
            (text_starts_with(end, " */ static ") ? end[-1] == 'F'
                                                  : intern_find(&workshop->defined, name) != NONE))
            intern_text(names, name);
        return;
    }
}

void listing_read_functions(struct api *api, const struct workshop *workshop, char *text,
                            struct interned *names)
{
    for (char *line; (line = strsep(&text, "\n"));)
        list_function(api, workshop, line, names);
}

static bool spells(const struct type *type, const char *word)
{
    struct bytes rest = text_bytes(type->spelling ?: ""), part;

    while (next_identifier(&rest, &part))
        if (part.size == strlen(word) && memcmp(part.data, word, part.size) == 0)
            return true;
    return false;
}

/* A parameter's name is its last word outside brackets that is no part of its type. */
static void name_parameters(struct api *api, struct function *function, struct bytes rest)
{
    struct parameter *parameter = function->parameters;
    struct bytes word;

    for (int depth = 0;
         rest.size && parameter < function->parameters + function->parameter_count;) {
        uint8_t byte = *rest.data;

        if (isalpha(byte) || byte == '_') {
            bool is_callback = depth == 2 && rest.data[-1] == '*' && rest.data[-2] == '(';

            next_identifier(&rest, &word);

            const char *name = types_keep(&api->types, word);

            if ((depth == 1 || is_callback) && !spells(parameter->type, name) &&
                !text_starts_with(name, "__") &&
                !name_has(name, "const restrict unsigned int long void"))
                parameter->name = name;
            continue;
        }
        depth += (byte == '(' || byte == '[') - (byte == ')' || byte == ']');
        parameter += byte == ',' && depth == 1;
        if (byte == ';' || byte == '{' || (byte == ')' && depth == 0))
            return;
        rest = (struct bytes){rest.data + 1, rest.size - 1};
    }
}

static void name_all_parameters(struct api *api, struct bytes rest)
{
    const uint8_t *start = rest.data;
    struct interned names = {0};
    struct table seen = {0};
    struct bytes word;

    array_each(function, &api->functions)
        intern_text(&names, function->name);
    while (next_identifier(&rest, &word)) {
        uint32_t index = intern_bytes(&names, word.data, word.size);
        size_t gap = strspn((const char *)rest.data, " \t\n)");

        if (index >= api->functions.count || rest.data[gap] != '(' || !table_add(&seen, index))
            continue;
        api->functions.items[index].position = (size_t)(word.data - start);
        name_parameters(api, &api->functions.items[index],
                        (struct bytes){rest.data + gap, rest.size - gap});
    }
    table_free(&seen);
    intern_free(&names);
}

/* Takes a number or a shifted number, in any parentheses. */
static bool read_number(const char *text, int64_t *value)
{
    char *end;

    text += strspn(text, " (");
    *value = strtoll(text, &end, 0);
    if (end == text)
        return false;
    end += strspn(end, "uUlL )");
    if (text_starts_with(end, "<<"))
        *value = (int64_t)((uint64_t)*value << (strtoul(end + 2, &end, 0) & 63));
    return !end[strspn(end, "uUlL )")];
}

static void read_macro(struct api *api, const char *definition, size_t position)
{
    struct bytes rest = text_bytes(definition), word;
    int64_t value;

    next_identifier(&rest, &word);

    const char *name = types_keep(&api->types, word), *body = (const char *)rest.data;

    if (*body == '(' && name_has(name, "jmpbuf"))
        api->jump_macro = name;
    else if (text_starts_with(body, " \"") && name_has(name, "version ver") && !api->version_macro)
        api->version_macro = name;
    else if (*body == ' ' && read_number(body, &value))
        array_push(&api->macros, {name, value, position});
}

void listing_read_preprocessed(struct api *api, const struct workshop *workshop, char *text)
{
    struct buffer code = {0};
    bool in_public = false;

    for (char *line; (line = strsep(&text, "\n"));) {
        const char *quote = text_starts_with(line, "# ") ? strchr(line, '"') : NULL;

        if (quote)
            in_public = is_public(workshop, quote + 1, strcspn(quote + 1, "\""));
        else if (in_public && text_starts_with(line, "#define "))
            read_macro(api, line + strlen("#define "), code.size);
        else if (line[0] != '#' && line[strspn(line, " \t")])
            buffer_printf(&code, "%s\n", line);
    }
    name_all_parameters(api, buffer_bytes(&code));
    buffer_free(&code);
}
