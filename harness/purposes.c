/* What each parameter is for, going by its type, its name and its neighbours. */
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "harness/api.h"
#include "harness/names.h"

enum {
    CHOICE_LIMIT = 16,
    NEARBY = 800, /* bytes of declarations between a function and its flags */
};

static bool points_to_bytes(const struct type *type)
{
    return (type_points_to(type, TYPE_VOID) && !type_handle(type)) ||
           (type_points_to(type, TYPE_INTEGER) && type->target->size == 1);
}

static bool is_count(const struct type *type)
{
    return type->kind == TYPE_INTEGER && type->size >= 2;
}

bool reader_shape_of(const struct api *api, const struct type *callback, struct reader_shape *shape)
{
    const struct type *const *types = api->types.parameters.items + callback->parts.first;
    uint32_t count = callback->parts.count, at = count > 2 && types[1]->kind == TYPE_POINTER;

    if (count < 2 || count > 4 || !points_to_bytes(types[at]) || types[at]->target->is_const ||
        !is_count(types[at + 1]) || !is_count(callback->target))
        return false;
    *shape = (struct reader_shape){.buffer = at, .has_items = count == 4};
    return count < 4 || is_count(types[at + 2]);
}

static bool is_reader(const struct api *api, const struct function *function,
                      const struct parameter *parameter)
{
    return reader_shape_of(api, parameter->type->target, &(struct reader_shape){0}) &&
           !name_has(parameter->name, "write") && !name_has(function->name, "write dump save");
}

static enum purpose purpose_of_bytes(const struct parameter *parameter)
{
    const struct type *target = parameter->type->target;
    const char *name = parameter->name;

    if (target->kind == TYPE_VOID &&
        name_has(name, "user userdata ctx context arg opaque cookie client priv error mem"))
        return target->is_const && name_has(name, "mem") ? FOR_BYTES : FOR_POINTER;
    if (target->is_plain_char && name_has(name, "path pathname file filename fname"))
        return FOR_PATH;
    if (!target->is_const)
        return FOR_SPACE;
    if (name_has(name, "mode"))
        return FOR_MODE;
    if (name_has(name, "version ver"))
        return FOR_VERSION;
    /* Some of these name a file for the library to load, which the input must never choose. */
    return name_has(name, "encoding charset url base system href location") ? FOR_LABEL : FOR_BYTES;
}

static enum purpose purpose_of_pointer(const struct api *api, const struct function *function,
                                       const struct parameter *parameter)
{
    const struct type *type = parameter->type, *target = type->target;
    const char *handle = type_handle(type);

    if (handle && strcmp(handle, "struct _IO_FILE") == 0)
        return FOR_STREAM;
    if (handle)
        return strstr(handle, "va_list") ? FOR_UNKNOWN : FOR_HANDLE;
    if (target->kind == TYPE_FUNCTION)
        return is_reader(api, function, parameter) ? FOR_READER : FOR_HANDLER;
    if (points_to_bytes(type))
        return purpose_of_bytes(parameter);
    if (target->is_const || !target->spelling || target->kind == TYPE_OTHER)
        return FOR_POINTER;
    return type_handle(target) ? FOR_NEW_HANDLE : FOR_RESULT;
}

static enum purpose purpose_of(const struct api *api, const struct function *function,
                               const struct parameter *parameter)
{
    switch (parameter->type->kind) {
    case TYPE_POINTER:
        return purpose_of_pointer(api, function, parameter);
    case TYPE_ENUM:
        return FOR_ENUM;
    case TYPE_INTEGER:
        if (name_has(parameter->name, "fd fildes filedes descriptor") ||
            (strcasestr(function->name, "fd") && strcmp(parameter->type->spelling, "int") == 0 &&
             !name_has(parameter->name, "flags mode depth close")))
            return FOR_DESCRIPTOR;
        return name_has(parameter->name, "flags flag options opts transforms") ? FOR_FLAGS
                                                                               : FOR_NUMBER;
    case TYPE_BOOLEAN:
    case TYPE_FLOAT:
        return FOR_NUMBER;
    default:
        return FOR_UNKNOWN;
    }
}

static bool is_buffer(const struct parameter *parameter)
{
    return parameter->purpose == FOR_BYTES || parameter->purpose == FOR_SPACE;
}

static bool is_length(const struct parameter *parameter)
{
    const struct type *type = parameter->type;
    const char *name = parameter->name;

    if (parameter->purpose == FOR_RESULT)
        type = type->target;
    else if (parameter->purpose != FOR_NUMBER)
        return false;
    /* As in num_chunks, which counts something larger than a byte. */
    if (name_has(name, "num count") && strlen(name) > strlen("count") &&
        !name_has(name, "byte bytes char chars octets"))
        return false;
    return is_count(type) &&
           (!*name || strstr(type->spelling, "size") || strcasestr(name, "len") ||
            strcasestr(name, "size") || name_has(name, "n sz cb count bytes capacity cap num"));
}

/* The parameter must not be the first. */
static bool ends_buffer(const struct parameter *parameter)
{
    return parameter[-1].purpose == FOR_BYTES && parameter->purpose == FOR_BYTES &&
           name_has(parameter->name, "end limit last");
}

static void pair(struct function *function, uint32_t buffer, uint32_t length)
{
    function->parameters[buffer].partner = length;
    function->parameters[length].partner = buffer;
    function->parameters[length].purpose = FOR_LENGTH;
}

/* Older parsers take text that is not const, and some cut it up in place. */
static bool is_text_to_parse(const struct function *function, const struct parameter *parameter)
{
    for (const struct parameter *other = function->parameters; other < parameter; other++)
        if (purpose_takes_input(other->purpose))
            return false;
    return parameter->type->target->is_plain_char &&
           name_has(function->name, "parse compile tokenize eval") &&
           !name_has(parameter->name, "out output dst dest err errbuf error result");
}

/* With as many lengths as buffers they go in order. Otherwise a length follows its buffer. */
static void pair_lengths(struct function *function)
{
    uint32_t buffers[PARAMETER_LIMIT], lengths[PARAMETER_LIMIT], buffer_count = 0, length_count = 0;

    for (uint32_t i = 0; i < function->parameter_count; i++) {
        function->parameters[i].partner = NONE;
        if (i && ends_buffer(&function->parameters[i])) {
            function->parameters[i].is_end = true;
            pair(function, i - 1, i);
            buffer_count--;
        } else if (is_buffer(&function->parameters[i])) {
            buffers[buffer_count++] = i;
        } else if (is_length(&function->parameters[i])) {
            lengths[length_count++] = i;
        }
    }
    for (uint32_t i = 0; i < length_count; i++) {
        if (buffer_count == length_count)
            pair(function, buffers[i], lengths[i]);
        else if (lengths[i] && is_buffer(&function->parameters[lengths[i] - 1]))
            pair(function, lengths[i] - 1, lengths[i]);
    }
    parameters_each(parameter, function) {
        const struct type *target = parameter->type->target;

        if (is_buffer(parameter) && parameter->partner == NONE)
            parameter->purpose = (target->kind == TYPE_INTEGER && target->is_const) ||
                                         is_text_to_parse(function, parameter)
                                     ? FOR_STRING
                                     : FOR_POINTER;
    }
}

static void offer(struct parameter *parameter, struct constant constant)
{
    if (parameter->choices.count == CHOICE_LIMIT || constant.name[0] == '_')
        return;
    array_each(known, &parameter->choices)
        if (known->value == constant.value)
            return;
    array_push(&parameter->choices, constant);
}

static bool is_bit(int64_t value)
{
    return value > 0 && (value & (value - 1)) == 0;
}

/* These mostly lift the library's limits, or send it to the network or to other files. */
static bool is_reckless(const char *name)
{
    return name_has(name, "huge unsafe unlimited include load net noent dtdvalid dtdattr");
}

static void offer_enumerators(const struct api *api, struct parameter *parameter,
                              const struct type *type, bool only_bits)
{
    range_each(i, type->parts) {
        struct constant constant = api->types.enumerators.items[i];
        bool is_bound = i + 1 == type->parts.first + type->parts.count &&
                        name_has(constant.name, "count last max num end limit sentinel");

        if (!is_bound && !is_reckless(constant.name) && (!only_bits || is_bit(constant.value)))
            offer(parameter, constant);
    }
}

/* Offers the bits among the macros that have `stem` in their names and share the first's prefix. */
static void offer_macros(const struct api *api, struct parameter *parameter, const char *stem)
{
    const char *first = NULL;
    size_t prefix = 0;

    array_each(macro, &api->macros) {
        const char *found = strcasestr(macro->name, stem);

        if (!found || !is_bit(macro->value) || is_reckless(macro->name) ||
            name_has(macro->name, "version supported"))
            continue;
        if (!first) {
            first = macro->name;
            prefix = (size_t)(found - first) + strlen(stem);
        }
        if (strncmp(macro->name, first, prefix) == 0)
            offer(parameter, *macro);
    }
    if (parameter->choices.count < 2)
        parameter->choices.count = 0;
}

/* The macros from this one on that are ever higher bits; none if they go on to count, as 1, 2, 3.
 */
static uint32_t count_flags(const constant_array *macros, uint32_t first)
{
    const struct constant *start = &macros->items[first], *end = macros->items + macros->count;
    const struct constant *macro = start;

    while (macro < end && macro->position == start->position && is_bit(macro->value) &&
           (macro == start || macro->value > macro[-1].value) && !name_has(macro->name, "version"))
        macro++;
    return macro > start && macro < end && macro->value == macro[-1].value + 1
               ? 0
               : (uint32_t)(macro - start);
}

/* Offers the longest list of flags shortly before the function. */
static void offer_nearby_macros(const struct api *api, const struct function *function,
                                struct parameter *parameter)
{
    struct range best = {0, 0};

    for (uint32_t i = 0; i < api->macros.count; i++) {
        size_t position = api->macros.items[i].position;
        uint32_t count = count_flags(&api->macros, i);

        if (position <= function->position && position + NEARBY > function->position &&
            count >= MAX(best.count, 2U))
            best = (struct range){i, count};
    }
    range_each(i, best)
        if (!is_reckless(api->macros.items[i].name))
            offer(parameter, api->macros.items[i]);
}

/* A header seldom says which constants go with a parameter, other than by their names and place. */
static void find_flags(const struct api *api, const struct function *function,
                       struct parameter *parameter)
{
    static const char *const stems[] = {"transform", "flag", "opt", "parse", "decode", "read"};

    for (size_t i = 0; i < COUNT_OF(stems) && !parameter->choices.count; i++) {
        if (!strcasestr(parameter->name, stems[i]) && !strcasestr(function->name, stems[i]))
            continue;
        array_each(type, &api->types.all)
            if ((*type)->kind == TYPE_ENUM && (*type)->spelling && !parameter->choices.count &&
                strcasestr((*type)->spelling, stems[i]) &&
                name_has((*type)->spelling, "option options flag flags"))
                offer_enumerators(api, parameter, *type, true);
        if (!parameter->choices.count)
            offer_macros(api, parameter, stems[i]);
    }
    if (!parameter->choices.count)
        offer_nearby_macros(api, function, parameter);
}

static void guess(const struct api *api, struct function *function)
{
    parameters_each(parameter, function)
        parameter->purpose = purpose_of(api, function, parameter);
    pair_lengths(function);
    parameters_each(parameter, function) {
        if (parameter->purpose == FOR_ENUM)
            offer_enumerators(api, parameter, parameter->type, false);
        else if (parameter->purpose == FOR_FLAGS)
            find_flags(api, function, parameter);
        else if (parameter->purpose == FOR_UNKNOWN && !function->obstacle)
            function->obstacle = string_format("takes a %s, which a draft cannot make",
                                               parameter->type->spelling ?: "value");
    }
}

static bool contradicts_guess(const struct parameter *parameter, struct constant constant)
{
    array_each(guessed, &parameter->choices)
        if (strcmp(guessed->name, constant.name) == 0)
            return false;
    return parameter->choices.count < CHOICE_LIMIT;
}

void parameter_learn(struct parameter *parameter, struct constant constant)
{
    bool is_number = parameter->purpose == FOR_NUMBER || parameter->purpose == FOR_ENUM;

    /* A draft reads, and a size that an example passes need not fit the draft's buffers. */
    if (is_reckless(constant.name) ||
        name_has(constant.name, "write rdwr create append size len length max count"))
        return;
    if (is_number && parameter->type->kind == TYPE_INTEGER)
        parameter->purpose = FOR_ENUM;
    else if (parameter->purpose != FOR_FLAGS || !is_bit(constant.value))
        return;
    if (!parameter->has_example && contradicts_guess(parameter, constant))
        parameter->choices.count = 0;
    parameter->has_example = true;
    offer(parameter, constant);
}

void api_guess_purposes(struct api *api)
{
    array_each(function, &api->functions)
        guess(api, function);
}
