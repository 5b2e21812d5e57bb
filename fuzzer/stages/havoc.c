/* Random mutants. The target makes them itself, with runtime/mutate/. */
#include "fuzzer/stages/stage.h"

static int choose_families(void *self, struct turn *turn, struct error *error)
{
    /* In the order of the bits of enum mutation_family. */
    static const char *const names[] = {"splicing", "anchored-splicing", "words", "tokens", "ends",
                                        "groups"};

    (void)self, (void)error;
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        turn->hints->families_off |= (uint32_t)!search_uses(turn->search, names[i]) << i;
    return 0;
}

static uint32_t size_limit(struct search *search, uint32_t size)
{
    static const uint32_t growths[] = {GROWTHS};

    if (search->target->handshake.has_custom_mutator || !search_uses(search, "gradual-growth"))
        return search->max_size;
    return MIN(search->max_size,
               size + size / 4 + growths[rng_below(&search->rng, COUNT_OF(growths))]);
}

static int mutate(void *self, struct turn *turn, struct error *error)
{
    struct search *search = turn->search;
    struct request *request = &turn->request;
    struct run run;

    (void)self;
    if (turn->is_brief || !search_uses(search, "havoc"))
        return 0;
    request->command = COMMAND_MUTATE;
    request->max_size = size_limit(search, (uint32_t)request->test.input.size);
    request->runs =
        search_runs_left(search, search_counts_runs(search) ? COUNTED_RUNS : UINT32_MAX);
    turn_allow(turn, turn->length);
    for (; request->runs && turn_has_time(turn);
         request->runs = search_runs_left(search, request->runs - run.runs))
        if (turn_run_batch(turn, &run, error) < 0)
            return -1;
    return 0;
}

const struct stage stage_havoc = {
    .switches = "havoc,gradual-growth,splicing,anchored-splicing,words,tokens,ends,groups",
    .open = choose_families,
    .run = mutate,
};
