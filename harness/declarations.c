/*
 * What the public headers declare. GCC does the parsing: -aux-info lists the functions, and the
 * debug information of a pointer to each gives its type. That lacks the names of parameters, so
 * those and the macros are picked out of the preprocessor's output.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "harness/api.h"
#include "harness/names.h"
#include "harness/write.h"

#define PROBE_PREFIX "gimlet_probe_"

struct reader {
    struct api *api;
    struct workshop *workshop;
    struct interned names;  /* of the public functions */
    struct buffer prologue; /* includes the headers */
    struct buffer text;     /* what the compiler last wrote */
};

/* The headers that were named are public, and so are those of the project that they include. */
static bool is_public(const struct reader *reader, const char *path, size_t length)
{
    char *copy = memory_copy(path, length);
    bool found =
        path[0] == '/' && !path_below(copy, "/usr/include") && !path_below(copy, "/usr/lib");

    array_each(header, &reader->workshop->headers)
        found |= strcmp(*header, copy) == 0;
    free(copy);
    return found;
}

/* A line is a comment with the file, the line and two letters, and then the prototype. */
static void list_function(struct reader *reader, const char *line)
{
    const char *end = strstr(line, " */ ");

    if (!end || end - line < 8)
        return;

    const char *colon = memrchr(line, ':', (size_t)(end - 3 - line));
    struct bytes rest = text_bytes(end), word;

    if (!colon || !is_public(reader, line + 3, (size_t)(colon - line - 3)))
        return;
    while (next_identifier(&rest, &word)) {
        const char *after = (const char *)rest.data;

        if (!text_starts_with(after, " (") || after[2] == '*')
            continue;

        const char *name = types_keep(&reader->api->types, word);

        if (name[0] != '_' && (text_starts_with(end, " */ static ")
                                   ? end[-1] == 'F'
                                   : intern_find(&reader->workshop->defined, name) != NONE))
            intern_text(&reader->names, name);
        return;
    }
}

static int compile_headers(struct reader *reader, struct error *error)
{
    static const char *const flags[] = {"-fsyntax-only", "-w", "-aux-info", "functions", NULL};

    buffer_clear(&reader->prologue);
    write_includes(reader->workshop, false, &reader->prologue);
    return workshop_compile(reader->workshop, buffer_text(&reader->prologue), flags,
                            "the headers do not compile as C\n"
                            "Add the -I and -D that they need. Of a C++ library, name a header "
                            "that C can\ninclude: only extern \"C\" functions are drafted for. "
                            "GCC said:",
                            error);
}

/* The header whose #include led to GCC's first error, or NONE. They end the prologue. */
static uint32_t find_bad_header(const struct reader *reader)
{
    const char *place = strstr(buffer_text(&reader->workshop->said), "draft.c:");
    uint32_t count = reader->workshop->headers.count, lines = 0;

    for (const char *at = buffer_text(&reader->prologue); (at = strchr(at, '\n')); at++)
        lines++;

    unsigned long index = place ? strtoul(place + strlen("draft.c:"), NULL, 10) + count - lines : 0;

    return place && index < count ? (uint32_t)index : NONE;
}

/* A header may need another before it, so one that fails gets a second try at the end. */
static int compile_good_headers(struct reader *reader, struct error *error)
{
    string_array *headers = &reader->workshop->headers;
    uint32_t unmoved = headers->count;

    while (compile_headers(reader, error) < 0) {
        uint32_t bad = find_bad_header(reader);

        if (!reader->workshop->options->guesses_headers || bad == NONE || headers->count == 1 ||
            workshop_is_past(reader->workshop, 100))
            return -1;

        char *header = headers->items[bad];

        memmove(headers->items + bad, headers->items + bad + 1,
                (--headers->count - bad) * sizeof header);
        if (bad < unmoved)
            array_push(headers, header);
        else
            free(header);
        unmoved -= bad < unmoved;
    }
    return 0;
}

static int list_functions(struct reader *reader, struct error *error)
{
    if (compile_good_headers(reader, error) < 0 ||
        workshop_read(reader->workshop, "functions", &reader->text, error) < 0)
        return -1;
    for (char *rest = (char *)reader->text.data, *line; (line = strsep(&rest, "\n"));)
        list_function(reader, line);
    if (!reader->names.strings.count)
        return error_set(error, "the library defines no function that the headers declare\n"
                                "Name its own public headers. C++ functions need extern \"C\".");
    return 0;
}

static void add_function(struct api *api, const char *name, const struct type *type)
{
    struct function function = {.name = name, .type = type};

    function.parameter_count = MIN(type->parts.count, (uint32_t)PARAMETER_LIMIT);
    for (uint32_t i = 0; i < function.parameter_count; i++)
        function.parameters[i] = (struct parameter){
            .type = api->types.parameters.items[type->parts.first + i], .name = ""};
    if (type->is_variadic)
        function.obstacle = string_copy("takes a variable number of arguments");
    else if (type->parts.count > PARAMETER_LIMIT)
        function.obstacle = string_format("has more than %d parameters", PARAMETER_LIMIT);
    array_push(&api->functions, function);
}

/* The same text, linked with the library, is the survey: it pulls in every public function. */
static int probe_functions(struct reader *reader, struct error *error)
{
    static const char *const flags[] = {
        "-g",      "-fno-eliminate-unused-debug-types",
        "-w",      "-fPIC",
        "-shared", "-nostdlib",
        "-o",      "types.so",
        NULL,
    };
    struct buffer source = {0};
    char *path = path_join(reader->workshop->folder, "types.so");

    buffer_printf(&source, "%s#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n",
                  buffer_text(&reader->prologue));
    array_each(name, &reader->names.strings)
        buffer_printf(&source, "#undef %s\n__typeof__(%s) *" PROBE_PREFIX "%s = %s;\n", name->data,
                      name->data, name->data, name->data);

    int status = workshop_compile(reader->workshop, buffer_text(&source), flags,
                                  "cannot take the types of the headers' functions:", error);

    buffer_append_text(&source, "int LLVMFuzzerTestOneInput(const uint8_t *d, size_t s) "
                                "{ return 0; }\n");
    if (status == 0)
        status = types_read(&reader->api->types, path, error);
    if (status == 0)
        status = workshop_link(reader->workshop, buffer_text(&source), error);
    array_each(variable, &reader->api->types.variables)
        if (text_starts_with(variable->name, PROBE_PREFIX) &&
            type_points_to(variable->type, TYPE_FUNCTION))
            add_function(reader->api, variable->name + strlen(PROBE_PREFIX),
                         variable->type->target);
    buffer_free(&source);
    free(path);
    return status;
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

static int read_preprocessed(struct reader *reader, struct error *error)
{
    static const char *const flags[] = {"-E", "-dD", "-o", "preprocessed", NULL};
    struct buffer code = {0};
    bool in_public = false;

    if (workshop_compile(reader->workshop, buffer_text(&reader->prologue), flags,
                         "cannot preprocess the headers:", error) < 0 ||
        workshop_read(reader->workshop, "preprocessed", &reader->text, error) < 0)
        return -1;
    for (char *rest = (char *)reader->text.data, *line; (line = strsep(&rest, "\n"));) {
        const char *quote = text_starts_with(line, "# ") ? strchr(line, '"') : NULL;

        if (quote)
            in_public = is_public(reader, quote + 1, strcspn(quote + 1, "\""));
        else if (in_public && text_starts_with(line, "#define "))
            read_macro(reader->api, line + strlen("#define "), code.size);
        else if (line[0] != '#' && line[strspn(line, " \t")])
            buffer_printf(&code, "%s\n", line);
    }
    name_all_parameters(reader->api, buffer_bytes(&code));
    buffer_free(&code);
    return 0;
}

int api_read_declarations(struct api *api, struct workshop *workshop, struct error *error)
{
    struct reader reader = {.api = api, .workshop = workshop};

    bool failed = list_functions(&reader, error) < 0 || probe_functions(&reader, error) < 0 ||
                  read_preprocessed(&reader, error) < 0;

    intern_free(&reader.names);
    buffer_free(&reader.prologue);
    buffer_free(&reader.text);
    return failed ? -1 : 0;
}
