/* What surrounds the scenarios: includes, helpers, callbacks and the entry point. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "harness/names.h"
#include "harness/write.h"

#define SIGNATURE "(const uint8_t *data, size_t size)"

enum {
    LINE_WIDTH = 100
};

static const char choice_helper[] =
    "/* The input's size and last bytes choose the options, so that plain files serve as seeds. "
    "*/\n"
    "static uint32_t choice[%u];\n\n"
    "static void make_choices" SIGNATURE "\n{\n"
    "    uint64_t state = size;\n\n"
    "    for (size_t i = size > 4 ? size - 4 : 0; i < size; i++)\n"
    "        state = state * 257 + data[i];\n"
    "    for (size_t i = 0; i < sizeof choice / sizeof *choice; i++) {\n"
    "        state = (state ^ state >> 29) * 6364136223846793005U + 1;\n"
    "        choice[i] = (uint32_t)(state >> 32);\n"
    "    }\n}\n\n";

static const char file_helper[] =
    "/* Returns a descriptor of a file in memory that holds the input, or -1. */\n"
    "static int open_input" SIGNATURE "\n{\n"
    "    int fd = memfd_create(\"input\", 0);\n\n"
    "    if (fd >= 0 && pwrite(fd, data, size, 0) != (ssize_t)size) {\n"
    "        close(fd);\n"
    "        return -1;\n"
    "    }\n"
    "    return fd;\n}\n\n";

/* The last space within `width` that follows a comma or a bar, or 0. */
static size_t find_break(const char *text, size_t width)
{
    for (size_t at = width; at > 1; at--)
        if (text[at] == ' ' && strchr(",|", text[at - 1]))
            return at;
    return 0;
}

void write_line(struct buffer *out, unsigned depth, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);

    const char *rest = text;
    size_t indent = 4 * (size_t)depth;

    for (size_t at;
         indent + strlen(rest) > LINE_WIDTH && (at = find_break(rest, LINE_WIDTH - indent));
         rest += at + 1, indent = 4 * (size_t)(depth + 2))
        buffer_printf(out, "%*s%.*s\n", (int)indent, "", (int)at, rest);
    buffer_printf(out, "%*s%s\n", (int)indent, "", rest);
    free(text);
}

void write_includes(const struct workshop *workshop, bool for_files, struct buffer *out)
{
    buffer_append_text(out,
                       "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n#include <stdint.h>\n"
                       "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n");
    if (for_files)
        buffer_append_text(out, "#include <sys/mman.h>\n#include <unistd.h>\n");
    buffer_append_byte(out, '\n');
    workshop_append_includes(workshop, out);
    buffer_append_byte(out, '\n');
}

/* Gives a name that the set did not have. */
static const char *add_name(struct interned *names, const char *wanted)
{
    char *name = string_copy(wanted);

    for (unsigned n = 2; intern_find(names, name) != NONE; n++) {
        free(name);
        name = string_format("%s_%u", wanted, n);
    }

    uint32_t index = intern_text(names, name);

    free(name);
    return (const char *)names->strings.items[index].data;
}

static const char *reader_word(struct reader_shape shape, uint32_t position)
{
    if (position == shape.buffer)
        return "to";
    if (shape.has_items && position == shape.buffer + 1)
        return "item_size";
    return position == shape.buffer + 1 + shape.has_items ? "room" : "context";
}

static void write_reading(const struct type *callback, struct reader_shape shape,
                          struct buffer *out)
{
    const char *room = shape.has_items ? "(size_t)room * item_size" : "(size_t)room";

    write_line(out, 1, "size_t count = %s < unread_size ? %s : unread_size;\n", room, room);
    if (callback->parts.count > 2)
        write_line(out, 1, "(void)context;");
    buffer_append_text(out, "    memcpy(to, unread, count);\n    unread += count;\n"
                            "    unread_size -= count;\n");
    write_line(out, 1, "return (%s)%s;", callback->target->spelling,
               shape.has_items ? "(count ? count / item_size : 0)" : "count");
}

static void define_callback(const struct api *api, const struct type *callback, const char *name,
                            bool reads, struct buffer *out)
{
    const struct type *const *types = api->types.parameters.items + callback->parts.first;
    struct buffer head = {0}, unused = {0};
    struct reader_shape shape;

    reads = reads && reader_shape_of(api, callback, &shape);
    append_declaration(&head, callback->target, name);
    buffer_append_text(&head, callback->parts.count ? "(" : "(void");
    for (uint32_t i = 0; i < callback->parts.count; i++) {
        char letter[] = {(char)('a' + i % 26), 0};

        buffer_append_text(&head, i ? ", " : "");
        append_declaration(&head, types[i], reads ? reader_word(shape, i) : letter);
        buffer_printf(&unused, "%s(void)%s", i ? ", " : "", letter);
    }
    write_line(out, 0, "static %s%s)\n{", buffer_text(&head), callback->is_variadic ? ", ..." : "");
    if (reads)
        write_reading(callback, shape, out);
    else if (unused.size)
        write_line(out, 1, "%s;", buffer_text(&unused));
    if (!reads && callback->target->kind != TYPE_VOID)
        write_line(out, 1, "return 0;");
    buffer_append_text(out, "}\n\n");
    buffer_free(&head);
    buffer_free(&unused);
}

const char *write_callback(const struct api *api, const struct function *function,
                           const struct parameter *parameter, struct needs *needs)
{
    const struct type *callback = parameter->type->target;
    bool reads = parameter->purpose == FOR_READER;
    uint64_t key = (uintptr_t)callback + reads;
    uint32_t known = table_get(&needs->callbacks, key);

    if (known != NONE)
        return (const char *)needs->callback_names.strings.items[known].data;

    char *words = name_in_snake_case(function->name), *suffix = strstr(words, "_handler");

    if (suffix)
        *suffix = '\0';

    bool is_telling = *parameter->name && !name_has(parameter->name, "handler callback cb fn func");
    char *noun = name_noun(is_telling ? parameter->name : words);
    char *wanted = reads ? string_copy("read_input") : string_format("on_%s", noun);

    table_put(&needs->callbacks, key, needs->callback_names.strings.count);

    const char *name = add_name(&needs->callback_names, wanted);

    define_callback(api, callback, name, reads, &needs->definitions);
    free(wanted);
    free(noun);
    free(words);
    return name;
}

static bool has(const struct needs *needs, enum origin origin)
{
    return needs->origins >> origin & 1;
}

/* Appends everything up to the entry point's first statements, and frees the needs. */
static void write_start(const struct workshop *workshop, struct needs *needs, uint32_t choices,
                        const struct buffer *functions, struct buffer *out)
{
    bool for_files = has(needs, FROM_PATH) || has(needs, FROM_DESCRIPTOR);

    write_includes(workshop, for_files, out);
    if (has(needs, FROM_SPACE))
        buffer_append_text(out, "static _Alignas(16) uint8_t output[1 << 16];\n\n");
    if (has(needs, FROM_READER))
        buffer_append_text(out, "static const uint8_t *unread;\nstatic size_t unread_size;\n\n");
    if (has(needs, FROM_CHOICE))
        buffer_printf(out, choice_helper, choices);
    if (for_files)
        buffer_append_text(out, file_helper);
    buffer_printf(out, "%s%sint LLVMFuzzerTestOneInput" SIGNATURE "\n{\n",
                  buffer_text(&needs->definitions), buffer_text(functions));
    intern_free(&needs->callback_names);
    table_free(&needs->callbacks);
    buffer_free(&needs->definitions);
}

static uint32_t count_choices(const scenario_array *scenarios)
{
    uint32_t count = 0;

    array_each(scenario, scenarios)
        calls_each(call, scenario)
            for (uint32_t i = 0; i < call->function->parameter_count; i++)
                if (call->arguments[i].origin == FROM_CHOICE)
                    count = MAX(count, call->arguments[i].index + 1);
    return count;
}

void write_draft(const struct workshop *workshop, const struct api *api,
                 const scenario_array *scenarios, struct buffer *out)
{
    struct buffer functions = {0};
    struct interned names = {0};
    struct needs needs = {0};

    array_each(scenario, scenarios) {
        char *wanted = string_format("fuzz_%s", scenario_step(scenario, 0)->function->name);

        buffer_printf(&functions, "static void %s" SIGNATURE "\n", add_name(&names, wanted));
        write_body(api, scenario, false, &needs, &functions);
        free(wanted);
    }
    buffer_append_text(out, "/* A libFuzzer harness, drafted by gimlet harness. */\n");
    write_start(workshop, &needs, count_choices(scenarios), &functions, out);
    if (has(&needs, FROM_CHOICE))
        write_line(out, 1, "make_choices(data, size);");
    array_each(name, &names.strings)
        write_line(out, 1, "%s(data, size);", name->data);
    buffer_append_text(out, "    return 0;\n}\n");
    intern_free(&names);
    buffer_free(&functions);
}

void write_trial(const struct workshop *workshop, const struct api *api,
                 const struct scenario *const *scenarios, uint32_t count, struct buffer *out)
{
    struct buffer functions = {0};
    struct needs needs = {.origins = 1U << FROM_CHOICE};

    buffer_append_text(&functions, "#define STATUS(id, call) ({ __auto_type status_ = (call); \\\n"
                                   "dprintf(2, \"" STATUS_MARK
                                   "%d %ld\\n\", id, (long)status_); status_; })\n");
    for (uint32_t i = 0; i < count; i++) {
        buffer_printf(&functions,
                      "#line 1 \"" TRIAL_FILE "%u\"\nstatic void trial_%u" SIGNATURE "\n", i, i);
        if (scenarios[i])
            write_body(api, scenarios[i], !scenarios[i]->last_step, &needs, &functions);
        else
            buffer_append_text(&functions, "{}\n");
    }
    buffer_append_text(&functions,
                       "#line 1 \"draft.c\"\nstatic void (*trials[])" SIGNATURE " = {\n");
    for (uint32_t i = 0; i < count; i++)
        buffer_printf(&functions, "trial_%u,\n", i);
    buffer_append_text(&functions, "};\n");
    write_start(workshop, &needs, CHOICE_COUNT, &functions, out);
    buffer_append_text(out, "    make_choices(data + 2, size - 2);\n"
                            "    trials[data[0] | data[1] << 8](data + 2, size - 2);\n"
                            "    return 0;\n}\n");
    buffer_free(&functions);
}
