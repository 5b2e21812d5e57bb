/* One scenario as the body of a function, with its checks and its clean-up. */
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "harness/lifetimes.h"
#include "harness/names.h"
#include "harness/write.h"

enum {
    REPEAT_LIMIT = 1000
};

struct cleanup {
    const char *variable;
    char *statement;
    bool is_jumped_to;
};

struct writer {
    const struct api *api;
    const struct scenario *scenario;
    bool reports_statuses;
    struct needs *needs;
    struct buffer *out;
    struct interned names;
    const char *products[CALL_LIMIT]; /* the variable of each call, by position */
    ARRAY(struct cleanup) cleanups;
    unsigned depth;
};

/* The forms of the input that need setting up. */
static const struct resource {
    uint32_t origins;
    const char *variable, *declaration, *failure, *then, *cleanup;
} resources[] = {
    {1U << FROM_TEXT, "text", "char *text = strndup((const char *)data, size);", "!text", NULL,
     "free(text);"},
    {1U << FROM_COPY, "copy", "void *copy = malloc(size);", "!copy", "memcpy(copy, data, size);",
     "free(copy);"},
    {1U << FROM_PATH | 1U << FROM_DESCRIPTOR, "fd", "int fd = open_input(data, size);", "fd < 0",
     NULL, "close(fd);"},
    {1U << FROM_PATH, "path", "char path[32];", NULL,
     "snprintf(path, sizeof path, \"/proc/self/fd/%d\", fd);", NULL},
    {1U << FROM_STREAM, "file", "FILE *file = fmemopen((void *)data, size, \"rb\");", "!file", NULL,
     "fclose(file);"},
    {1U << FROM_SINK, "sink", "FILE *sink = fmemopen(NULL, 1 << 16, \"w+\");", "!sink", NULL,
     "fclose(sink);"},
    {1U << FROM_READER, "unread", "unread = data;", NULL, "unread_size = size;", NULL},
};

static bool is_reserved(const struct api *api, const char *name)
{
    if (name_has(name, "data size choice output void char int long short double float free"))
        return true;
    array_each(function, &api->functions)
        if (strcmp(function->name, name) == 0)
            return true;
    array_each(type, &api->types.all)
        if ((*type)->spelling && strcmp((*type)->spelling, name) == 0)
            return true;
    return false;
}

/* What the headers call a parameter that takes such a handle. */
static const char *usual_name(const struct api *api, const char *handle)
{
    array_each(function, &api->functions)
        parameters_each(parameter, function)
            if (*parameter->name && type_handle(parameter->type) == handle)
                return parameter->name;
    return "object";
}

static const char *new_variable(struct writer *writer, const char *wanted)
{
    char *name = is_reserved(writer->api, wanted) || intern_find(&writer->names, wanted) != NONE
                     ? string_format("%s2", wanted)
                     : string_copy(wanted);

    for (unsigned n = 3; intern_find(&writer->names, name) != NONE; n++) {
        free(name);
        name = string_format("%s%u", wanted, n);
    }

    uint32_t index = intern_text(&writer->names, name);

    free(name);
    return (const char *)writer->names.strings.items[index].data;
}

/* Names a handle after its type, and anything else after the parameter in `hint`. */
static const char *name_variable(struct writer *writer, const struct type *type, const char *hint)
{
    const char *handle = type->kind == TYPE_STRUCT ? type->identity : type_handle(type);
    char *noun = handle                       ? name_noun(handle)
                 : strlen(hint) > 1           ? name_in_snake_case(hint)
                 : type->kind == TYPE_POINTER ? string_copy("result")
                                              : string_copy("value");
    const char *name = new_variable(
        writer, handle && is_reserved(writer->api, noun) ? usual_name(writer->api, handle) : noun);

    free(noun);
    return name;
}

static void declare(struct writer *writer, const struct type *type, const char *name,
                    const char *value)
{
    struct buffer declaration = {0};

    append_declaration(&declaration, type, name);
    write_line(writer->out, writer->depth, "%s = %s;", buffer_text(&declaration), value);
    buffer_free(&declaration);
}

static void leave_if(struct writer *writer, const char *condition)
{
    write_line(writer->out, writer->depth, "if (%s)", condition);
    if (writer->depth > 1) {
        write_line(writer->out, writer->depth + 1, "break;");
    } else if (writer->cleanups.count) {
        struct cleanup *cleanup = &writer->cleanups.items[writer->cleanups.count - 1];

        cleanup->is_jumped_to = true;
        write_line(writer->out, 2, "goto release_%s;", cleanup->variable);
    } else {
        write_line(writer->out, 2, "return;");
    }
}

static void write_resources(struct writer *writer)
{
    uint32_t origins = 0;

    calls_each(call, writer->scenario)
        for (uint32_t i = 0; i < call->function->parameter_count; i++)
            origins |= 1U << call->arguments[i].origin;
    writer->needs->origins |= origins;
    for (const struct resource *r = resources; r < resources + COUNT_OF(resources); r++) {
        if (!(origins & r->origins))
            continue;
        intern_text(&writer->names, r->variable);
        write_line(writer->out, 1, "%s", r->declaration);
        if (r->failure)
            leave_if(writer, r->failure);
        if (r->then)
            write_line(writer->out, 1, "%s", r->then);
        if (r->cleanup)
            array_push(&writer->cleanups, {r->variable, string_copy(r->cleanup), false});
    }
}

static bool is_declared_in_place(const struct call *maker)
{
    return maker->product != RETURNED &&
           maker->function->parameters[maker->product].purpose == FOR_HANDLE;
}

static void append_product(const struct writer *writer, const struct call *maker,
                           struct buffer *out)
{
    buffer_printf(out, "%s%s", is_declared_in_place(maker) ? "&" : "",
                  writer->products[maker - writer->scenario->calls]);
}

/* Such a structure is refused unless it holds the macro of that name, as PNG_IMAGE_VERSION. */
static const char *version_of(const struct api *api, const struct type *type)
{
    size_t length = strlen(type->spelling);

    array_each(macro, &api->macros)
        if (type->has_version && strncasecmp(macro->name, type->spelling, length) == 0 &&
            strcmp(macro->name + length, "_VERSION") == 0)
            return macro->name;
    return NULL;
}

static const char *declare_local(struct writer *writer, const struct parameter *parameter,
                                 const char *value)
{
    const struct type *type = parameter->type->target;
    const char *name = name_variable(writer, type, parameter->name);
    const char *version = type->spelling ? version_of(writer->api, type) : NULL;
    char *fields = version ? string_format("{.version = %s}", version) : string_copy("{0}");

    declare(writer, type, name,
            type->kind == TYPE_STRUCT    ? fields
            : type->kind == TYPE_POINTER ? "NULL"
                                         : value);
    free(fields);
    return name;
}

static const char *spelling_of_value(const struct type *type)
{
    const char *spelling = type->spelling ?: "int";

    return spelling +
           (type->is_const && type->kind != TYPE_POINTER && text_starts_with(spelling, "const ")
                ? strlen("const ")
                : 0);
}

static void append_choice(struct writer *writer, const struct parameter *parameter, uint32_t index,
                          struct buffer *out)
{
    struct buffer list = {0};

    array_each(constant, &parameter->choices)
        buffer_printf(&list, "%s%s",
                      !list.size                       ? ""
                      : parameter->purpose == FOR_ENUM ? ", "
                                                       : " | ",
                      constant->name);
    if (!list.size) {
        buffer_printf(out, "choice[%u] %% %d", index, name_has(parameter->name, "level") ? 10 : 2);
    } else if (parameter->purpose == FOR_FLAGS) {
        buffer_printf(out, "choice[%u] & (%s)", index, buffer_text(&list));
    } else {
        char *noun = name_noun(*parameter->name ? parameter->name : "value");
        char *plural = string_format("%s_values", noun);
        const char *name = new_variable(writer, plural);

        write_line(writer->out, writer->depth, "static const %s %s[] = {%s};",
                   spelling_of_value(parameter->type), name, buffer_text(&list));
        buffer_printf(out, "%s[choice[%u] %% %u]", name, index, parameter->choices.count);
        free(plural);
        free(noun);
    }
    buffer_free(&list);
}

/* Appends a buffer or a length, with a cast unless it has the parameter's type already. */
static void append_cast(const struct type *type, const char *natural, const char *value,
                        struct buffer *out)
{
    const struct type *target = type->target;
    bool fits = !target
                    ? type->size == sizeof(size_t) && strstr(type->spelling, "size_t")
                    : target->kind == TYPE_VOID ||
                          (target->size == 1 && target->is_plain_char == !strcmp(natural, "char") &&
                           (target->is_plain_char || strstr(target->spelling, "unsigned") ||
                            strstr(target->spelling, "uint8")));

    if (!fits)
        buffer_printf(out, "(%s)", spelling_of_value(type));
    buffer_append_text(out, value);
}

static void append_length(struct writer *writer, const struct call *call, uint32_t index,
                          struct buffer *out)
{
    const struct parameter *parameter = &call->function->parameters[index];
    const struct type *item = call->function->parameters[parameter->partner].type->target;
    bool is_pointer = parameter->type->kind == TYPE_POINTER;
    struct buffer value = {0};

    if (parameter->is_end) {
        append_cast(parameter->type, "uint8_t", "data + size", out);
        return;
    }

    if (call->arguments[index].origin == FROM_SIZE)
        append_cast(is_pointer ? parameter->type->target : parameter->type, "", "size", &value);
    else if (item->size > 1)
        buffer_printf(&value, "sizeof output / sizeof(%s)", item->spelling);
    else
        buffer_append_text(&value, "sizeof output");
    if (is_pointer)
        buffer_printf(out, "&%s", declare_local(writer, parameter, buffer_text(&value)));
    else
        buffer_append_text(out, buffer_text(&value));
    buffer_free(&value);
}

static void append_argument(struct writer *writer, const struct call *call, uint32_t index,
                            struct buffer *out)
{
    static const char *const variables[] = {
        [FROM_COPY] = "copy",   [FROM_PATH] = "path", [FROM_DESCRIPTOR] = "fd",
        [FROM_STREAM] = "file", [FROM_SINK] = "sink",
    };
    const struct parameter *parameter = &call->function->parameters[index];
    const struct argument *argument = &call->arguments[index];
    enum origin origin = argument->origin;

    if (origin == FROM_TEXT || (origin == FROM_LITERAL && argument->literal[0] == '"')) {
        append_cast(parameter->type, "char", argument->literal ?: "text", out);
    } else if (origin == FROM_LITERAL) {
        buffer_append_text(out, argument->literal);
    } else if (origin == FROM_DATA || origin == FROM_SPACE) {
        append_cast(parameter->type, "uint8_t", origin == FROM_DATA ? "data" : "output", out);
    } else if (origin == FROM_SIZE || origin == FROM_SPACE_SIZE) {
        append_length(writer, call, index, out);
    } else if (origin == FROM_READER || origin == FROM_STUB) {
        buffer_append_text(out,
                           write_callback(writer->api, call->function, parameter, writer->needs));
    } else if (origin == FROM_CHOICE) {
        append_choice(writer, parameter, argument->index, out);
    } else if (origin == FROM_LOCAL) {
        const char *name = declare_local(writer, parameter, "0");

        if (call->product == index)
            writer->products[call - writer->scenario->calls] = name;
        buffer_printf(out, "&%s", name);
    } else if (origin == FROM_CALL) {
        calls_each(maker, writer->scenario)
            if (maker->id == argument->index)
                append_product(writer, maker, out);
    } else {
        buffer_append_text(out, variables[origin]);
    }
}

static bool returns_status(const struct call *call)
{
    enum type_kind kind = call->function->type->target->kind;

    return kind == TYPE_INTEGER || kind == TYPE_ENUM || kind == TYPE_BOOLEAN;
}

/* Declares the variables that the call needs, and returns the call. */
static char *call_expression(struct writer *writer, const struct call *call)
{
    bool reports = writer->reports_statuses && returns_status(call) && !call->repeats;
    struct buffer text = {0};

    if (reports)
        buffer_printf(&text, "STATUS(%u, ", call->id);
    buffer_printf(&text, "%s(", call->function->name);
    for (uint32_t i = 0; i < call->function->parameter_count; i++) {
        buffer_append_text(&text, i ? ", " : "");
        append_argument(writer, call, i, &text);
    }
    buffer_append_text(&text, reports ? "))" : ")");
    return (char *)text.data;
}

/* A release gets the product, any older handles that it asks for, and otherwise zeros. */
static char *release_statement(const struct writer *writer, const struct call *call)
{
    const struct function *release = call->release;
    uint32_t position = (uint32_t)(call - writer->scenario->calls);
    uint32_t released = released_parameter(release, call_product_type(call));
    struct buffer text = {0};

    buffer_printf(&text, "%s(", release->name);
    if (release == &plain_free)
        append_product(writer, call, &text);
    for (uint32_t i = 0; i < release->parameter_count; i++) {
        const struct parameter *parameter = &release->parameters[i];
        const struct call *maker = i == released ? call
                                                 : scenario_maker(writer->scenario, position,
                                                                  type_handle(parameter->type));

        buffer_printf(&text, "%s%s", i ? ", " : "",
                      maker && parameter->purpose == FOR_NEW_HANDLE ? "&" : "");
        if (maker && writer->products[maker - writer->scenario->calls])
            append_product(writer, maker, &text);
        else
            buffer_append_text(&text, parameter->type->kind == TYPE_POINTER ? "NULL" : "0");
    }
    buffer_append_text(&text, ");");
    return (char *)text.data;
}

static void leave_if_failed(struct writer *writer, const struct call *call, const char *status)
{
    static const char *const tests[] = {
        [FAILS_IF_ZERO] = "",          [FAILS_UNLESS_ZERO] = " != 0",
        [FAILS_IF_NEGATIVE] = " < 0",  [FAILS_UNLESS_POSITIVE] = " <= 0",
        [FAILS_UNLESS_NAMED] = " != ",
    };
    char *condition = string_format("%s%s%s%s", call->failure == FAILS_IF_ZERO ? "!" : "", status,
                                    tests[call->failure], call->success ?: "");

    leave_if(writer, condition);
    free(condition);
}

/* What later calls use is released at the end, and anything else at once. */
static void write_ownership(struct writer *writer, const struct call *call)
{
    const char *name = writer->products[call - writer->scenario->calls];
    bool is_kept = scenario_uses(writer->scenario, call), may_be_null = !is_declared_in_place(call);

    if (is_kept && may_be_null) {
        char *condition = string_format("!%s", name);

        leave_if(writer, condition);
        free(condition);
    }
    if (!call->release)
        return;

    char *statement = release_statement(writer, call);

    if (is_kept) {
        array_push(&writer->cleanups, {name, statement, false});
        return;
    }
    may_be_null &= call->release != &plain_free;
    if (may_be_null)
        write_line(writer->out, writer->depth, "if (%s)", name);
    write_line(writer->out, writer->depth + may_be_null, "%s", statement);
    free(statement);
}

static void write_call(struct writer *writer, const struct call *call)
{
    const struct scenario *scenario = writer->scenario;
    const struct type *returned = call->function->type->target;
    char *expression = call_expression(writer, call);
    bool has_object = call->product != NONE && (call->release || scenario_uses(scenario, call));
    bool is_checked = call->failure != FAILS_UNKNOWN &&
                      (has_object || call->repeats || call + 1 < scenario->calls + scenario->count);
    const char *status = NULL;

    if (has_object && call->product == RETURNED) {
        const char *name = name_variable(writer, returned, "");

        writer->products[call - scenario->calls] = name;
        declare(writer, returned, name, expression);
    } else if (is_checked && has_object && !is_declared_in_place(call) && !call->repeats) {
        /* Some functions hand over an object even when they fail. */
        status = new_variable(writer, "status");
        declare(writer, returned, status, expression);
    } else if (is_checked) {
        leave_if_failed(writer, call, expression);
    } else {
        write_line(writer->out, writer->depth, "%s;", expression);
    }
    if (has_object)
        write_ownership(writer, call);
    if (status)
        leave_if_failed(writer, call, status);
    free(expression);
}

static void write_calls(struct writer *writer)
{
    bool must_catch = writer->scenario->catches_jumps;

    calls_each(call, writer->scenario) {
        if (must_catch && !call->is_constructor) {
            char *condition =
                string_format("setjmp(%s(%s))", writer->api->jump_macro, writer->products[0]);

            leave_if(writer, condition);
            free(condition);
            must_catch = false;
        }
        if (call->repeats)
            write_line(writer->out, writer->depth++, "for (int i = 0; i < %d; i++) {",
                       REPEAT_LIMIT);
        write_call(writer, call);
        if (call->repeats)
            write_line(writer->out, --writer->depth, "}");
    }
}

void write_body(const struct api *api, const struct scenario *scenario, bool reports_statuses,
                struct needs *needs, struct buffer *out)
{
    struct writer writer = {api, scenario, reports_statuses, needs, out, .depth = 1};

    buffer_append_text(out, "{\n");
    if (scenario->initializer)
        buffer_printf(
            out, "    static int is_ready;\n    if (!is_ready)\n        %s();\n    is_ready = 1;\n",
            scenario->initializer->name);
    write_resources(&writer);
    write_calls(&writer);
    for (uint32_t i = writer.cleanups.count; i--;) {
        const struct cleanup *cleanup = &writer.cleanups.items[i];

        if (cleanup->is_jumped_to)
            buffer_printf(out, "release_%s:\n", cleanup->variable);
        write_line(out, 1, "%s", cleanup->statement);
        free(cleanup->statement);
    }
    buffer_append_text(out, "}\n\n");
    array_free(&writer.cleanups);
    intern_free(&writer.names);
}
