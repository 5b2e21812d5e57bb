/*
 * What the public headers declare. GCC does the parsing: -aux-info lists the functions, and the
 * debug information of a pointer to each gives its type. That lacks the names of parameters, so
 * those and the macros are picked out of the preprocessor's output.
 */
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "harness/listings.h"
#include "harness/write.h"

#define PROBE_PREFIX "gimlet_probe_"

struct reader {
    struct api *api;
    struct workshop *workshop;
    struct interned names;  /* of the public functions */
    struct buffer prologue; /* includes the headers */
    struct buffer text;     /* what the compiler last wrote */
};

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
    listing_read_functions(reader->api, reader->workshop, (char *)reader->text.data,
                           &reader->names);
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

static int read_preprocessed(struct reader *reader, struct error *error)
{
    static const char *const flags[] = {"-E", "-dD", "-o", "preprocessed", NULL};

    if (workshop_compile(reader->workshop, buffer_text(&reader->prologue), flags,
                         "cannot preprocess the headers:", error) < 0 ||
        workshop_read(reader->workshop, "preprocessed", &reader->text, error) < 0)
        return -1;
    listing_read_preprocessed(reader->api, reader->workshop, (char *)reader->text.data);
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
