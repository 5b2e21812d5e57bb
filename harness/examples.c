/* In what order the project's own tests and examples call its functions, with what constants. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "harness/api.h"
#include "harness/names.h"

enum {
    FILE_LIMIT = 400,
    SIZE_LIMIT = 1 << 20,
    DEPTH_LIMIT = 2,
};

struct reader {
    struct api *api;
    struct interned names;  /* the functions' come first */
    struct table constants; /* by the index of a name: among the macros, and then the enumerators */
    uint32_t files;
};

static void add_constants(struct reader *reader, const constant_array *constants, uint32_t first)
{
    for (uint32_t i = 0; i < constants->count; i++)
        table_put(&reader->constants, intern_text(&reader->names, constants->items[i].name),
                  first + i);
}

static void read_constant(struct reader *reader, struct parameter *parameter, struct bytes word)
{
    const struct api *api = reader->api;
    uint32_t index =
        table_get(&reader->constants, intern_bytes(&reader->names, word.data, word.size));

    if (index != NONE)
        parameter_learn(parameter, index < api->macros.count
                                       ? api->macros.items[index]
                                       : api->types.enumerators.items[index - api->macros.count]);
}

/* `rest` follows the function's name. */
static void read_arguments(struct reader *reader, struct function *function, struct bytes rest)
{
    uint32_t position = 0;
    struct bytes word;

    for (int depth = 0; rest.size && position < function->parameter_count;) {
        uint8_t byte = *rest.data;

        if (depth == 1 && isalpha(byte)) {
            next_identifier(&rest, &word);
            read_constant(reader, &function->parameters[position], word);
            continue;
        }
        depth += (byte == '(') - (byte == ')');
        position += byte == ',' && depth == 1;
        if (byte == ';' || (depth <= 0 && !isspace(byte)))
            return;
        rest = (struct bytes){rest.data + 1, rest.size - 1};
    }
}

static void read_file(struct reader *reader, const char *path)
{
    struct buffer text = {0};
    struct error ignored;

    /* Examples only rank guesses, so one that cannot be read costs nothing but that. */
    if (file_read_start(path, SIZE_LIMIT, &text, &ignored) == 0)
        reader->files++;

    struct bytes rest = buffer_bytes(&text), word;

    for (uint32_t position = 0; next_identifier(&rest, &word); position++) {
        uint32_t index = intern_bytes(&reader->names, word.data, word.size);

        if (index >= reader->api->functions.count)
            continue;

        struct function *function = &reader->api->functions.items[index];
        uint32_t count = function->mentions.count;

        read_arguments(reader, function, rest);
        if (count && function->mentions.items[count - 1].file == reader->files)
            function->mentions.items[count - 1].last = position;
        else
            array_push(&function->mentions, {reader->files, position, position});
    }
    buffer_free(&text);
}

static bool holds_examples(const char *name)
{
    return name_has(name, "test tests testing example examples sample samples demo demos");
}

/* Unless `takes_all`, only what is named like a test or an example is read. */
static void read_folder(struct reader *reader, const char *folder, bool takes_all, unsigned depth)
{
    string_array names = {0};
    struct error ignored;

    folder_list(folder, &names, &ignored);
    array_each(name, &names) {
        char *path = path_join(folder, *name);
        bool is_wanted = reader->files < FILE_LIMIT && (takes_all || holds_examples(*name));

        if (is_wanted && text_ends_with(path, ".c"))
            read_file(reader, path);
        else if (is_wanted && depth < DEPTH_LIMIT && folder_exists(path))
            read_folder(reader, path, true, depth + 1);
        free(path);
    }
    string_array_free(&names);
}

/* Looks in the header's folder, and above it for as long as that is named like a part of a tree. */
static void read_beside(struct reader *reader, const char *header)
{
    char *folder = path_parent(header);

    for (;;) {
        read_folder(reader, folder, false, 0);

        const char *name = path_base(folder);

        if (!text_starts_with(name, "lib") && !name_has(name, "include inc src source api"))
            break;

        char *parent = path_parent(folder);

        free(folder);
        folder = parent;
    }
    free(folder);
}

void api_read_examples(struct api *api, const struct workshop *workshop)
{
    struct reader reader = {.api = api};

    array_each(function, &api->functions)
        intern_text(&reader.names, function->name);
    add_constants(&reader, &api->macros, 0);
    add_constants(&reader, &api->types.enumerators, api->macros.count);
    array_each(folder, &workshop->options->example_folders)
        read_folder(&reader, *folder, true, 0);
    if (!workshop->options->example_folders.count && workshop->headers.count)
        read_beside(&reader, workshop->headers.items[0]);
    table_free(&reader.constants);
    intern_free(&reader.names);
}

uint32_t examples_with_order(const struct function *first, const struct function *second)
{
    uint32_t count = 0;

    array_each(earlier, &first->mentions)
        array_each(later, &second->mentions)
            count += earlier->file == later->file && earlier->first < later->last;
    return count;
}
