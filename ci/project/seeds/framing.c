#include "ci/project/seeds/framing.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/definitions.h"
#include "ci/project/tree/kinds.h"
#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/rng.h"
#include "common/base/string_set.h"
#include "graph/program.h"

enum {
    /* Digits pass for text, and as a length field each is well under this. */
    MARK_SIZE = 112,
    LEAST_MATCH = 12,
    LONGEST_OPTIONS = 32, /* bytes before or after a buffer; any more is another part */
    MOST_SINKS = 10,
    MOST_CALLEES = 12,
    TRIAL_LENGTH = 21,
};

#define BYTES(literal)                                                                             \
    {                                                                                              \
        (const uint8_t *)(literal), sizeof(literal) - 1                                            \
    }

/* What harnesses commonly want around their data before they hand any of it on. */
static const struct surrounding {
    struct bytes before, after;
} surroundings[] = {
    {BYTES(""), BYTES("")},
    {BYTES("\0\0\0\0\0\0\0\0\0\0\0\0"), BYTES("\0\0\0\0")},
    {BYTES("000000000000"), BYTES("\0")},
    {BYTES("\1\1\1\1\1\1\1\1\1\1\1\1"), BYTES("\1\1\1\1")},
    /* A name first, ended as FuzzedDataProvider ends a string. */
    {BYTES("\0\0\0\0\0\0\0\0a\\\n"), BYTES("")},
};

struct experiment {
    struct job job;
    char *path; /* of the input */
    struct buffer input;
    size_t mark_at;
    struct error *error;
    bool has_failed;
};

static size_t common_length(const uint8_t *view, const struct buffer *input, size_t offset)
{
    size_t length = 0;

    while (length < SPY_VIEW_SIZE - 1 && offset + length < input->size &&
           view[length] == input->data[offset + length])
        length++;
    return length;
}

/* Returns how much of the input a view starts with, or 0 if that has too little of the mark. */
static size_t locate(const struct experiment *experiment, const struct spy_view *view,
                     uint32_t *offset)
{
    for (*offset = 0; *offset < experiment->input.size; ++*offset) {
        size_t length = common_length(view->bytes, &experiment->input, *offset);

        if (length >= LEAST_MATCH && *offset + length >= experiment->mark_at + LEAST_MATCH)
            return length;
    }
    return 0;
}

/* The argument that best tells the extent of `length` bytes at argument `pointer`. */
static void find_bound(const struct spy_call *call, size_t length, struct sink *sink)
{
    const uint8_t pointer = sink->watch.pointer;

    for (uint8_t i = 0; i < (uint8_t)SPY_ARGUMENTS; i++) {
        uint64_t distance = call->arguments[i] - call->arguments[pointer];
        bool is_end = distance >= LEAST_MATCH && distance <= length;
        uint32_t size = (uint32_t)(is_end ? distance : call->arguments[i]);
        bool is_next = i == pointer + 1;

        if (size < LEAST_MATCH || size > length || (!is_next && size + LONGEST_OPTIONS < length) ||
            (!is_next && size <= sink->size))
            continue;
        sink->watch.extent = is_end ? EXTENT_END : EXTENT_LENGTH;
        sink->watch.bound = i;
        sink->size = size;
        if (is_next)
            return;
    }
}

static bool read_argument(const struct experiment *experiment, const struct spy_call *call,
                          uint8_t index, struct sink *sink)
{
    const struct spy_view *direct = &call->direct[index];
    uint64_t span[2];

    *sink = (struct sink){.watch.pointer = index};
    memcpy(sink->watch.function, call->function, SPY_NAME_SIZE);
    memcpy(span, direct->bytes, sizeof span);

    size_t length = locate(experiment, direct, &sink->offset);
    size_t text_length = strnlen((const char *)direct->bytes, SPY_VIEW_SIZE);

    if (length)
        find_bound(call, length, sink);
    if (length && !sink->size && text_length >= LEAST_MATCH && text_length <= length) {
        sink->watch.extent = EXTENT_STRING;
        sink->size = (uint32_t)text_length;
    }
    if (!length && span[1] >= LEAST_MATCH &&
        span[1] <= locate(experiment, &call->indirect[index], &sink->offset)) {
        sink->watch.extent = EXTENT_SPAN;
        sink->size = (uint32_t)span[1];
    }
    return sink->size;
}

static const struct sink *find_sink(const struct framing *framing, const char *function)
{
    array_each(sink, &framing->sinks)
        if (strcmp(sink->watch.function, function) == 0)
            return sink;
    return NULL;
}

static void read_call(const struct experiment *experiment, const struct spy_call *call,
                      struct framing *framing)
{
    struct sink sink;

    if (framing->callees.count < MOST_CALLEES)
        strings_add(&framing->callees, call->function);
    for (uint8_t i = 0; i < (uint8_t)SPY_ARGUMENTS; i++)
        if (!find_sink(framing, call->function) && read_argument(experiment, call, i, &sink))
            array_push(&framing->sinks, sink);
}

/* Runs the input, and fills an empty framing with the sinks and callees. */
static void observe(struct experiment *experiment, struct framing *framing)
{
    struct observations seen = {0};
    bool has_entered = false;

    experiment->has_failed = experiment->has_failed ||
                             file_replace(experiment->path, NULL, buffer_bytes(&experiment->input),
                                          experiment->error) < 0 ||
                             spy_on(experiment->job, NULL, &seen, experiment->error) < 0;
    array_each(observation, &seen.all) {
        struct spy_call call;

        if (observation->record.kind != SPY_CALL)
            continue;
        memcpy(&call, observation->body.data, sizeof call);
        if (has_entered)
            read_call(experiment, &call, framing);
        has_entered |= strcmp(call.function, HARNESS_FUNCTION) == 0;
    }
    observations_free(&seen);
}

/* How much of the input arrives now at the place where `wanted` got its part. */
static uint32_t size_arriving(struct experiment *experiment, const struct sink *wanted)
{
    struct framing again = {0};

    observe(experiment, &again);

    const struct sink *sink = find_sink(&again, wanted->watch.function);
    uint32_t size = sink && sink->offset == wanted->offset ? sink->size : 0;

    framing_free(&again);
    return size;
}

static void mark(struct experiment *experiment, const struct surrounding *surrounding)
{
    struct rng rng = {1};

    buffer_assign(&experiment->input, surrounding->before);
    experiment->mark_at = experiment->input.size;
    for (int i = 0; i < MARK_SIZE; i++)
        buffer_append_byte(&experiment->input, (uint8_t)('0' + rng_below(&rng, 10)));
    buffer_append(&experiment->input, surrounding->after.data, surrounding->after.size);
}

/* Where a byte of the prefix and suffix, counted together, lies in the input. */
static uint8_t *option_byte(const struct buffer *input, const struct input_frame *frame,
                            size_t index)
{
    size_t options = frame->prefix.size + frame->suffix.size;

    return input->data + (index < frame->prefix.size ? index : input->size - (options - index));
}

static void cut_frame(const struct buffer *input, size_t prefix_size, size_t suffix_size,
                      struct input_frame *frame)
{
    buffer_assign(&frame->prefix, (struct bytes){input->data, prefix_size});
    buffer_assign(&frame->suffix,
                  (struct bytes){input->data + input->size - suffix_size, suffix_size});
}

static uint32_t find_length_byte(struct experiment *experiment, const struct sink *sink,
                                 const struct input_frame *frame)
{
    uint32_t found = NONE;

    for (uint32_t i = 0; found == NONE && i < frame->prefix.size + frame->suffix.size; i++) {
        uint8_t *byte = option_byte(&experiment->input, frame, i), old = *byte;

        if (old != sink->size)
            continue;
        *byte = TRIAL_LENGTH;
        found = size_arriving(experiment, sink) == TRIAL_LENGTH ? i : NONE;
        *byte = old;
    }
    return found;
}

/* Zeros mostly mean the default options, but can as well mean that nothing is to be done. */
static void add_frames(struct experiment *experiment, struct framing *framing, struct sink sink)
{
    const size_t after = experiment->input.size - sink.offset - sink.size, usual_suffix = 4;
    struct input_frame marked = {.has_rest = after > LONGEST_OPTIONS, .length_at = NONE},
                       zeroed = marked;
    bool is_altered = false;

    cut_frame(&experiment->input, sink.offset, marked.has_rest ? usual_suffix : after, &marked);
    if (marked.has_rest)
        zeroed.length_at = marked.length_at = find_length_byte(experiment, &sink, &marked);
    if (marked.has_rest && (marked.length_at == NONE || marked.length_at < sink.offset))
        buffer_clear(&marked.suffix);
    for (uint32_t i = 0; i < marked.prefix.size + marked.suffix.size; i++) {
        uint8_t *byte = option_byte(&experiment->input, &marked, i);

        is_altered |= i != marked.length_at && *byte;
        *byte = i == marked.length_at ? *byte : 0;
    }
    if (is_altered && size_arriving(experiment, &sink) == sink.size) {
        cut_frame(&experiment->input, marked.prefix.size, marked.suffix.size, &zeroed);
        array_push(&framing->frames, zeroed);
    }
    array_push(&framing->frames, marked);
}

/* The harness's own helpers get its input before they take it apart, and no test calls them. */
static void keep_library_sinks(struct framing *framing, const string_array *own_functions,
                               size_t mark_at)
{
    uint32_t kept = 0;

    array_each(sink, &framing->sinks)
        if (kept < MOST_SINKS && !strings_have(own_functions, sink->watch.function) &&
            (kept || sink->offset <= mark_at + LONGEST_OPTIONS))
            framing->sinks.items[kept++] = *sink;
    framing->sinks.count = kept;
}

/* In the harness's file, or in its folder if that is one for harnesses. */
static bool lies_beside(const char *file, const char *harness)
{
    char *folder = path_parent(harness);
    const char *name = path_below(file, folder);
    bool is_beside =
        strcmp(file, harness) == 0 ||
        (name && !strchr(name, '/') && path_fits(path_base(folder), "*fuzz* harness* test tests"));

    free(folder);
    return is_beside;
}
static void list_own_functions(const char *path, string_array *functions)
{
    struct program program = {0};
    const struct map *map = &program.map;
    const char *home = "";

    if (program_add_module(&program, path, &(struct error){0}) == 0) {
        array_each(function, &map->functions)
            if (strcmp(map_text(map, function->symbol), HARNESS_FUNCTION) == 0)
                home = map_text(map, function->file);
        array_each(function, &map->functions)
            if (lies_beside(map_text(map, function->file), home))
                array_push(functions, string_copy(map_text(map, function->symbol)));
    }
    program_free(&program);
}

int framing_learn(struct framing *framing, struct job job, char *const *argv, struct error *error)
{
    string_array own_functions = {0};
    struct experiment experiment = {job, string_format("%s.input", job.log), .error = error};
    struct buffer command = {0};

    list_own_functions(argv[0], &own_functions);
    for (; *argv; argv++)
        command_add(&command, *argv);
    command_add(&command, experiment.path);
    experiment.job.command = buffer_text(&command);
    experiment.job.time_limit = SPY_HANG_SECONDS * SECOND;
    for (size_t i = 0; !framing->sinks.count && i < COUNT_OF(surroundings); i++) {
        mark(&experiment, &surroundings[i]);
        observe(&experiment, framing);
        keep_library_sinks(framing, &own_functions, experiment.mark_at);
    }
    if (framing->sinks.count)
        add_frames(&experiment, framing, framing->sinks.items[0]);
    folder_remove(experiment.path);
    buffer_free(&experiment.input);
    buffer_free(&command);
    string_array_free(&own_functions);
    free(experiment.path);
    return experiment.has_failed ? -1 : 0;
}

void framing_free(struct framing *framing)
{
    array_each(frame, &framing->frames) {
        buffer_free(&frame->prefix);
        buffer_free(&frame->suffix);
    }
    array_free(&framing->frames);
    array_free(&framing->sinks);
    string_array_free(&framing->callees);
}

bool framing_leads_to(const struct framing *framing, const struct sink *sink)
{
    return sink->offset == framing->sinks.items[0].offset;
}

void frame_wrap(const struct input_frame *frame, struct bytes buffer, struct bytes rest,
                struct buffer *input)
{
    /* Without a length, the likeliest split is in the middle. */
    rest = frame->length_at == NONE || !rest.size ? buffer : rest;
    buffer_assign(input, buffer_bytes(&frame->prefix));
    buffer_append(input, buffer.data, buffer.size);
    buffer_append(input, rest.data, frame->has_rest ? rest.size : 0);
    buffer_append(input, buffer_text(&frame->suffix), frame->suffix.size);
    if (frame->length_at != NONE)
        *option_byte(input, frame, frame->length_at) = (uint8_t)MIN(buffer.size, (size_t)UINT8_MAX);
}
