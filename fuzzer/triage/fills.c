#include "fuzzer/triage/fills.h"

#include "fuzzer/exec/checking.h"
#include "fuzzer/exec/observations.h"

enum {
    /* Text seldom has it, and it is positive, so a wider type adds only zeros. */
    RARE_BYTE = 0x1d,
    SUGGESTION_LIMIT = 32,
};

struct executor *fills_tracer(struct replayer *replayer, struct error *error)
{
    if (!replayer->fill_tracer)
        replayer->fill_tracer = executor_create_for_fills(replayer->target, true, error);
    return replayer->fill_tracer;
}

static uint64_t mask_of(unsigned width)
{
    return UINT64_MAX >> (64 - 8 * width);
}

/* The size of the variable that this value came from, or 0 if the value is not the fill. */
static unsigned filled_width(uint64_t value)
{
    for (unsigned width = 1; width <= sizeof value; width *= 2)
        if (value == (FILL_OF(RARE_BYTE) & mask_of(width)))
            return width;
    return 0;
}

static void suggest(fill_array *fills, uint64_t word)
{
    array_each(fill, fills)
        if (*fill == word)
            return;
    if (word && fills->count < SUGGESTION_LIMIT)
        array_push(fills, word);
}

static void suggest_number(fill_array *fills, uint64_t seen, uint64_t wanted)
{
    unsigned width = filled_width(seen);

    if (width && seen != wanted)
        suggest(fills, (wanted & mask_of(width)) * (UINT64_MAX / mask_of(width)));
}

static void suggest_for_numbers(fill_array *fills, const struct map *map,
                                const struct logged_numbers *logged)
{
    const struct map_hook *hook = &map->hooks.items[logged->hook];

    if (hook->kind != HOOK_COMPARE && hook->kind != HOOK_SWITCH)
        return;

    uint64_t left = (logged->values[0] - hook->bias) & mask_of(hook->width);
    uint64_t right = logged->values[1];
    bool must_exceed = hook->relation == RELATION_GT || hook->relation == RELATION_LE;

    if (hook->kind == HOOK_SWITCH) {
        range_each(i, hook->cases)
            suggest_number(fills, left, map->cases.items[i].low - hook->bias);
        return;
    }
    suggest_number(fills, left, right - hook->bias + must_exceed);
    suggest_number(fills, right, left);
}

/* As when a signature is looked for after a short read. Buffers mostly start on a word. */
static void suggest_for_bytes(fill_array *fills, const struct logged_bytes *logged, int side)
{
    const uint8_t *seen = logged->bytes[side], *wanted = logged->bytes[!side];
    uint64_t word = 0;

    for (size_t i = 0; i < logged->sizes[0] && i < logged->sizes[1]; i++) {
        if (seen[i] != wanted[i] && seen[i] != RARE_BYTE)
            return;
        if (seen[i] != wanted[i])
            word |= (uint64_t)wanted[i] << 8 * (i % sizeof word);
    }
    suggest(fills, word);
}

int fills_suggest(struct replayer *replayer, struct test_case test, fill_array *fills,
                  struct error *error)
{
    struct request request = {COMMAND_RUN, test, .fill = fill_all(FILL_OF(RARE_BYTE))};
    struct executor *tracer = fills_tracer(replayer, error);
    struct cmplog log = {0};
    struct run run;

    fills->count = 0;
    if (!tracer || executor_run(tracer, &request, &run, error) < 0)
        return -1;
    if (!run.is_void)
        executor_cmplog(tracer, &log);
    array_each(logged, &log.numbers)
        suggest_for_numbers(fills, &replayer->target->program.map, logged);
    array_each(logged, &log.bytes)
        for (int side = 0; side < 2; side++)
            suggest_for_bytes(fills, logged, side);
    cmplog_free(&log);
    return 0;
}
