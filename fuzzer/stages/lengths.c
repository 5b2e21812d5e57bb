/*
 * Finds the entry's length fields, so that the mutators can keep them right. A number is one if
 * raising it loses coverage, and inserting as many bytes at the end of some span wins that back.
 * Fields that are known already are kept right meanwhile, which uncovers the ones nested in them.
 * The method is FrameShift's.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzzer/stages/stage.h"
#include "runtime/mutate/length_fields.h"
#include "runtime/mutate/mutate.h"

enum {
    SPAN_STARTS = 8
};

struct analysis {
    struct length_fields *layout; /* or NULL */
    bool is_done;
};

/* A byte that may be the lowest of a length, and the edges that raising it loses. */
struct suspect {
    uint32_t at, loss;
};

struct lengths {
    ARRAY(struct analysis) entries;
    ARRAY(struct suspect) suspects;
    struct buffer probe;
    bool big_endian; /* the entry that is being analysed */
    struct share share;
};

static void lengths_close(void *self)
{
    struct lengths *lengths = self;

    array_each(analysis, &lengths->entries)
        free(analysis->layout);
    array_free(&lengths->entries);
    array_free(&lengths->suspects);
    buffer_free(&lengths->probe);
}

static struct analysis *analysis_of(struct lengths *lengths, uint32_t entry)
{
    while (lengths->entries.count <= entry)
        array_push(&lengths->entries, {0});
    return &lengths->entries.items[entry];
}

static void store(struct analysis *analysis, const struct length_fields *layout)
{
    free(analysis->layout);
    analysis->layout = layout->count ? memory_copy(layout, sizeof *layout) : NULL;
}

/* Reads the number whose lowest byte is at `at`. Returns whether it could be a length. */
static bool read_field(struct bytes input, uint32_t at, struct length_field *field)
{
    field->offset = field->big_endian ? at + 1 - field->width : at;
    if (field->offset > at || field->offset + field->width > input.size)
        return false;

    uint64_t value = number_read(input.data + field->offset, field->width, field->big_endian);

    field->span.count = (uint32_t)value;
    return value && value <= input.size;
}

/* Counts the entry's edges that the probe does not take. */
static int measure_loss(struct lengths *lengths, struct turn *turn, uint32_t *loss,
                        struct error *error)
{
    const index_array *taken = &turn->evaluator->trace.features;
    struct test_case probe = {buffer_bytes(&lengths->probe), turn->request.test.extras};
    uint32_t at = 0;

    if (evaluator_try_mutant(turn->evaluator, probe, turn->request.time_limit, error) < 0)
        return -1;
    *loss = 0;
    array_each(feature, &turn->parent.features) {
        uint32_t slot = FEATURE_SLOT(*feature);

        while (at < taken->count && FEATURE_SLOT(taken->items[at]) < slot)
            at++;
        *loss +=
            slot < COUNTER_LIMIT && (at == taken->count || FEATURE_SLOT(taken->items[at]) != slot);
    }
    return 0;
}

static bool is_known(const struct length_fields *layout, uint32_t at)
{
    for (uint32_t i = 0; i < layout->count; i++)
        if (at - layout->fields[i].offset < layout->fields[i].width)
            return true;
    return false;
}

/* The widest number whose lowest byte is at `at` and that could be a length. Width 0 if none. */
static struct length_field widest_reading(struct bytes input, uint32_t at, bool big_endian)
{
    struct length_field field = {.width = 4, .big_endian = big_endian};

    while (field.width && !read_field(input, at, &field))
        field.width /= 2;
    return field;
}

/* A small number between zeros reads the same in both orders, so the input as a whole decides. */
static bool seems_big_endian(struct bytes input)
{
    int votes = 0;

    for (uint32_t at = 0; at < input.size; at++)
        if (input.data[at])
            votes += widest_reading(input, at, true).width - widest_reading(input, at, false).width;
    return votes > 0;
}

static int raise_number(struct lengths *lengths, struct turn *turn, uint32_t at,
                        struct error *error)
{
    struct suspect suspect = {at, 0};

    buffer_assign(&lengths->probe, turn->request.test.input);
    lengths->probe.data[at] += LENGTH_STEP;
    if (measure_loss(lengths, turn, &suspect.loss, error) < 0)
        return -1;
    if (suspect.loss >= LEAST_LOSS)
        array_push(&lengths->suspects, suspect);
    return 0;
}

/* Wide numbers come first, since nearly any single byte is small enough. */
static int find_suspects(struct lengths *lengths, struct turn *turn, struct error *error)
{
    struct bytes input = turn->request.test.input;
    uint32_t left = LENGTH_CANDIDATES;

    lengths->suspects.count = 0;
    lengths->big_endian = seems_big_endian(input);
    for (uint32_t width = 4; width; width /= 2) {
        for (uint32_t at = 0; at < input.size && left && turn_may_run(turn); at++) {
            if (!input.data[at] || widest_reading(input, at, lengths->big_endian).width != width ||
                is_known(&turn->hints->layout, at))
                continue;
            left--;
            if (raise_number(lengths, turn, at, error) < 0)
                return -1;
        }
    }
    return 0;
}

/* Runs the entry with the span of the last field made longer, and all that hold it raised. */
static int lengthen(struct lengths *lengths, struct turn *turn, const struct length_fields *layout,
                    uint32_t *loss, struct error *error)
{
    struct range span = layout->fields[layout->count - 1].span;
    const struct edit insertion = {span.first + span.count, .size = LENGTH_STEP};
    struct bytes input = turn->request.test.input;

    buffer_assign(&lengths->probe, input);
    buffer_append(&lengths->probe, insertion.bytes, LENGTH_STEP);
    edit_apply(&insertion, layout, lengths->probe.data, (uint32_t)input.size,
               (uint32_t)lengths->probe.size);
    return measure_loss(lengths, turn, loss, error);
}

/* A span starts at or after its field, or at the input's start, or where another span ends. */
static void list_starts(const struct length_fields *layout, struct length_field field,
                        uint32_t *starts)
{
    uint32_t after = field.offset + field.width, next_end = NONE;

    for (uint32_t i = 0; i < layout->count; i++) {
        uint32_t end = layout->fields[i].span.first + layout->fields[i].span.count;

        next_end = end > after ? MIN(next_end, end) : next_end;
    }
    memcpy(starts,
           (uint32_t[SPAN_STARTS]){after, field.offset, 0, next_end, after + 2, after + 4,
                                   after + 8, after + 16},
           SPAN_STARTS * sizeof *starts);
}

/* Where each record must fill the one around it exactly, no length can be proved without the rest.
 */
static void add_enclosing(const struct lengths *lengths, struct bytes input,
                          struct length_field inner, struct length_fields *layout)
{
    array_each(suspect, &lengths->suspects) {
        struct length_field field = widest_reading(input, suspect->at, lengths->big_endian);

        /* A format's lengths either all count their own bytes, or none does. */
        field.span.first = field.offset + (inner.span.first == inner.offset ? 0 : field.width);
        if (field.width >= inner.width && field.offset + field.width <= inner.offset &&
            field.span.count <= input.size - field.span.first &&
            field.span.first + field.span.count >= inner.span.first + inner.span.count &&
            layout->count + 1 < LENGTH_FIELD_LIMIT && !is_known(layout, suspect->at))
            layout->fields[layout->count++] = field;
    }
}

/* Adds the suspect to the layout if some span wins back most of its loss. */
static int find_span(struct lengths *lengths, struct turn *turn, struct suspect suspect,
                     struct error *error)
{
    struct bytes input = turn->request.test.input;
    const struct length_fields known = turn->hints->layout;
    struct length_field field = widest_reading(input, suspect.at, lengths->big_endian);
    uint32_t starts[SPAN_STARTS], least = suspect.loss / 2, loss;

    list_starts(&known, field, starts);
    /* The first start has a second try, with the suspects around it. */
    for (size_t i = 0; i <= SPAN_STARTS && least && turn_may_run(turn); i++) {
        struct length_fields layout = known;

        field.span.first = starts[i % SPAN_STARTS];
        if (field.span.first > input.size - field.span.count ||
            field.span.first + field.span.count < field.offset + field.width)
            continue;
        if (i == SPAN_STARTS)
            add_enclosing(lengths, input, field, &layout);
        layout.fields[layout.count++] = field;
        if (lengthen(lengths, turn, &layout, &loss, error) < 0)
            return -1;
        if (loss < least) {
            least = loss;
            turn->hints->layout = layout;
        }
    }
    return 0;
}

/*
 * Boxes whose lengths count their own header, as in MP4, must each fill the one around them. A
 * wrong span may win back part of an outer length's loss, and would then hide the inner ones. So
 * first a suspect is tried with all those around it, and only a probe that loses nothing counts.
 */
static int find_nest(struct lengths *lengths, struct turn *turn, struct suspect suspect,
                     struct error *error)
{
    struct bytes input = turn->request.test.input;
    struct length_fields layout = turn->hints->layout;
    struct length_field field = widest_reading(input, suspect.at, lengths->big_endian);
    uint32_t loss;

    field.span.first = field.offset;
    if (is_known(&layout, suspect.at) || field.span.count < field.width ||
        field.span.count > input.size - field.offset || !turn_may_run(turn))
        return 0;
    add_enclosing(lengths, input, field, &layout);
    if (layout.count == turn->hints->layout.count)
        return 0;
    layout.fields[layout.count++] = field;
    if (lengthen(lengths, turn, &layout, &loss, error) < 0)
        return -1;
    if (!loss)
        turn->hints->layout = layout;
    return 0;
}

static int analyse(struct lengths *lengths, struct turn *turn, struct error *error)
{
    const struct length_fields *layout = &turn->hints->layout;

    if (find_suspects(lengths, turn, error) < 0)
        return -1;
    array_each(suspect, &lengths->suspects)
        if (find_nest(lengths, turn, *suspect, error) < 0)
            return -1;
    for (uint32_t pass = 0, known = NONE; pass < LENGTH_PASSES && known != layout->count; pass++) {
        known = layout->count;
        array_each(suspect, &lengths->suspects)
            if (layout->count < LENGTH_FIELD_LIMIT && !is_known(layout, suspect->at) &&
                find_span(lengths, turn, *suspect, error) < 0)
                return -1;
    }
    return 0;
}

/* Text has no binary lengths, and the lengths of short records are control characters. */
static bool has_control_byte(struct bytes input)
{
    for (size_t i = 0; i < input.size; i++)
        if (input.data[i] < '\t')
            return true;
    return false;
}

static int set_layout(void *self, struct turn *turn, struct error *error)
{
    struct lengths *lengths = self;
    struct analysis *analysis = analysis_of(lengths, turn->entry);
    struct length_fields *layout = &turn->hints->layout;
    struct bytes input = turn->request.test.input;

    layout->count = 0;
    if (analysis->layout)
        *layout = *analysis->layout;
    length_fields_check(layout, input);
    if (analysis->is_done || !has_control_byte(input) ||
        input.size + LENGTH_STEP > turn->search->max_size ||
        !turn_affords(turn, "lengths", &lengths->share, LENGTHS_SHARE))
        return 0;

    int status = analyse(lengths, turn, error);

    analysis->is_done = true;
    store(analysis, layout);
    turn_charge(turn, &lengths->share);
    return status;
}

/* A child has those of its parent's fields that lie outside the bytes in which they differ. */
static int inherit(void *self, struct turn *turn, const struct run *run, uint32_t child,
                   struct error *error)
{
    (void)run, (void)error;
    if (child == NONE || !turn->hints->layout.count)
        return 0;

    struct length_fields layout = turn->hints->layout;
    struct bytes before = turn->request.test.input;
    struct bytes after = corpus_input(&turn->search->corpus, child);
    uint32_t shorter = (uint32_t)MIN(before.size, after.size), at = 0;

    /* One insertion or deletion is assumed, at the first difference that is not in a field. */
    while (at < shorter && (before.data[at] == after.data[at] || is_known(&layout, at)))
        at++;
    if (before.size != after.size)
        length_fields_mend(&layout, (struct range){at, (uint32_t)before.size - shorter},
                           (uint32_t)after.size - shorter, NULL);
    length_fields_check(&layout, after);
    store(analysis_of(self, child), &layout);
    return 0;
}

const struct stage stage_lengths = {
    .switches = "lengths",
    .size = sizeof(struct lengths),
    .close = lengths_close,
    .run = set_layout,
    .note_batch = inherit,
};
