/*
 * ASan takes about a second for each gigabyte that is allocated, used or not. The first input to
 * get past a size field mostly has a random size there, and its mutants inherit that. So this looks
 * for the field in the input, and swaps the entry for one with a small size that covers as much.
 */
#include <ctype.h>
#include <stdlib.h>

#include "fuzzer/exec/observations.h"
#include "fuzzer/stages/stage.h"

enum {
    MOST_DIGITS = 19, /* that always fit in 64 bits */
};

struct lighten {
    struct table sizes; /* that have been looked for in vain */
    uint64_t size;
    uint32_t tries;
    index_array rated;
    struct buffer input;
};

struct field {
    size_t at, width;
    enum {
        LITTLE_ENDIAN_BYTES,
        BIG_ENDIAN_BYTES,
        DECIMAL_DIGITS
    } form;
};

static void lighten_close(void *self)
{
    struct lighten *lighten = self;

    table_free(&lighten->sizes);
    array_free(&lighten->rated);
    buffer_free(&lighten->input);
}

/* Of the digit with that weight, from the least. */
static size_t place_of(struct field field, size_t digit)
{
    return field.at + (field.form == LITTLE_ENDIAN_BYTES ? digit : field.width - 1 - digit);
}

static uint64_t field_read(struct field field, const uint8_t *data)
{
    uint64_t value = 0;

    for (size_t digit = field.width; digit--;)
        value = field.form == DECIMAL_DIGITS ? value * 10 + data[place_of(field, digit)] - '0'
                                             : value << 8 | data[place_of(field, digit)];
    return value;
}

/* Zeroes all but the lowest digits. */
static void field_cut(struct field field, size_t kept, uint8_t *data)
{
    for (size_t digit = kept; digit < field.width; digit++)
        data[place_of(field, digit)] = field.form == DECIMAL_DIGITS ? '0' : 0;
}

static bool covers_rated_edges(const struct lighten *lighten, const struct executor *executor)
{
    array_each(feature, &lighten->rated)
        if (FEATURE_SLOT(*feature) < COUNTER_LIMIT &&
            !executor_counts(executor)[FEATURE_SLOT(*feature)])
            return false;
    return true;
}

/* Returns 1 if the entry is now the lighter input. The heavy one stays in the corpus folder. */
static int try_input(struct lighten *lighten, struct turn *turn, struct error *error)
{
    struct search *search = turn->search;
    const struct trace *trace = &turn->evaluator->trace;
    struct test_case test = {buffer_bytes(&lighten->input), turn_entry(turn)->extras};
    struct request request = {COMMAND_RUN, test, .time_limit = turn->request.time_limit};
    struct run run;

    lighten->tries++;
    if (!search_counts_runs(search))
        request.time_limit = MAX(LEAST_TIMEOUT, request.time_limit / TIMEOUT_IN_RUNS);
    if (executor_run(search->executor, &request, &run, error) < 0)
        return -1;
    if (run.outcome == OUTCOME_CRASH)
        return evaluator_examine(turn->evaluator, run, test, error);
    if (run.is_void || run.stopped_early || executor_largest_block(search->executor) >= HEAVY_BLOCK)
        return 0;

    bool covers = covers_rated_edges(lighten, search->executor);

    if (keep_if_interesting(turn->evaluator, test, FROM_MUTATION, error) < 0)
        return -1;
    if (!covers || !trace->features.count || trace->seen_map != turn->parent.seen_map)
        return 0;
    corpus_shorten(&search->corpus, turn->entry, test.input, trace);
    turn_entry(turn)->spent = 0;
    return recorder_save_case(turn->evaluator->recorder, test, error) < 0 ? -1 : 1;
}

static int try_field(struct lighten *lighten, struct turn *turn, struct field field,
                     struct error *error)
{
    struct bytes input = turn->request.test.input;
    uint64_t value = field.at + field.width <= input.size ? field_read(field, input.data) : 0;
    size_t step = field.form == DECIMAL_DIGITS ? 2 : 1;
    int status = 0;

    if (value < LEAST_HEAVY_FIELD || value > lighten->size + BLOCK_SLACK ||
        (lighten->size + BLOCK_SLACK) % value > 2 * BLOCK_SLACK)
        return 0;
    for (size_t kept = step; status == 0 && kept < field.width && kept <= 2 * step; kept += step) {
        if (lighten->tries == LIGHTENING_TRIES || !turn_may_run(turn))
            break;
        buffer_assign(&lighten->input, input);
        field_cut(field, kept, lighten->input.data);
        status = try_input(lighten, turn, error);
    }
    return status;
}

/* The whole number that starts there, which may have no digits. */
static struct field number_at(struct bytes input, size_t at)
{
    struct field field = {at, 0, DECIMAL_DIGITS};

    while ((!at || !isdigit(input.data[at - 1])) && field.width < MOST_DIGITS &&
           at + field.width < input.size && isdigit(input.data[at + field.width]))
        field.width++;
    return field;
}

/* Narrow fields come last, since many of them match by chance. */
static int try_fields(struct lighten *lighten, struct turn *turn, struct error *error)
{
    struct bytes input = turn->request.test.input;
    int status = 0;

    for (size_t at = 0; status == 0 && at < input.size; at++)
        status = try_field(lighten, turn, number_at(input, at), error);
    for (size_t width = 4; width >= 2; width /= 2)
        for (size_t i = 0; status == 0 && i < 2 * input.size; i++)
            status = try_field(
                lighten, turn,
                (struct field){i / 2, width, i % 2 ? BIG_ENDIAN_BYTES : LITTLE_ENDIAN_BYTES},
                error);
    return status;
}

/* It follows the entry's calibration, and repeats that for the lighter input. */
static int lighten_entry(void *self, struct turn *turn, struct error *error)
{
    extern const struct stage stage_calibrate;
    struct lighten *lighten = self;
    struct search *search = turn->search;

    lighten->size = executor_largest_block(search->executor);
    if (lighten->size < HEAVY_BLOCK || !turn->parent.features.count ||
        !turn_may_edit(turn, "lightening") || table_get(&lighten->sizes, lighten->size) != NONE)
        return 0;
    lighten->tries = 0;
    corpus_list_rated(&search->corpus, turn->entry, &turn->parent, &lighten->rated);

    int status = try_fields(lighten, turn, error);

    if (status == 0)
        table_add(&lighten->sizes, lighten->size);
    if (status <= 0)
        return status;
    turn->request.test = corpus_case(&search->corpus, turn->entry);
    return stage_calibrate.run(NULL, turn, error);
}

const struct stage stage_lighten = {
    .switches = "lightening",
    .size = sizeof(struct lighten),
    .close = lighten_close,
    .run = lighten_entry,
};
