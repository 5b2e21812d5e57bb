/*
 * Runs the entry's input with other options. What is kept has its input mutated by the other stages
 * in its own turns, so the search alternates between the two, as in ZigZagFuzz.
 */
#include "fuzzer/stages/allowed_options.h"
#include "fuzzer/stages/stage.h"

enum {
    MUTANTS_PER_TURN = 24,
    SOLUTIONS_PER_TURN = 48,
    /* Until so many turns have passed, there are more mutants: options open more code than bytes.
     */
    EARLY_TURNS = 16,
    EARLY_FACTOR = 8,
    MOST_CHOSEN = 8,
    REDRAWS = 4,
    USUALLY_CHOSEN = 4,
    CHOICES_PER_TURN = 12,
    RUNS_PER_CHOICE = 8,
};

struct options_stage {
    allowed_option_array allowed;
    struct choice parent;
    struct table solved; /* by hook and value: what has been tried */
    uint64_t turns;
};

static int stage_open(void *self, struct turn *turn, struct error *error)
{
    struct options_stage *stage = self;

    return allowed_options_parse(&stage->allowed, &turn->search->options->allowed_options, error);
}

static void stage_close(void *self)
{
    struct options_stage *stage = self;

    allowed_options_free(&stage->allowed);
    table_free(&stage->solved);
}

/* Mostly small, since a large size or count is either refused or makes a run slow. */
static int64_t draw_number(struct rng *rng)
{
    static const int64_t limits[] = {-1, 0, 127, 255, 256, 32767, 65535, 65536, INT32_MAX};

    if (rng_one_in(rng, 12))
        return limits[rng_below(rng, COUNT_OF(limits))];
    return rng_below(rng, 2U << rng_below(rng, 9));
}

static void add_option(struct choice *choice, uint32_t option, struct rng *rng)
{
    uint32_t place = rng_below(rng, choice->count + 1);

    choice->items[choice->count++] = choice->items[place];
    choice->items[place].option = option;
    for (size_t i = 0; i < OPTION_NUMBER_LIMIT; i++)
        choice->items[place].numbers[i] = draw_number(rng);
}

static bool is_chosen(const struct choice *choice, uint32_t option)
{
    for (uint32_t i = 0; i < choice->count; i++)
        if (choice->items[i].option == option)
            return true;
    return false;
}

/* A repeat seldom does more than raise the counts in the loop that reads the options. */
static uint32_t draw_option(const struct choice *choice, uint32_t count, struct rng *rng)
{
    uint32_t option = rng_below(rng, count);

    for (int left = REDRAWS; left && is_chosen(choice, option); left--)
        option = rng_below(rng, count);
    return option;
}

static void mutate_choice(struct choice *choice, const allowed_option_array *allowed,
                          struct rng *rng)
{
    struct chosen_option *chosen = &choice->items[rng_below(rng, MAX(choice->count, 1U))];
    uint32_t numbers = choice->count ? allowed->items[chosen->option].number_count : 0;

    if (numbers && rng_one_in(rng, 2))
        chosen->numbers[rng_below(rng, numbers)] = draw_number(rng);
    else if (choice->count >= MOST_CHOSEN || (choice->count && rng_one_in(rng, 4)))
        *chosen = choice->items[--choice->count];
    else
        add_option(choice, draw_option(choice, allowed->count, rng), rng);
}

/* As a batch of one edit that changes nothing, which costs far less than a measured run. */
static int try_choice(const struct options_stage *stage, const struct choice *choice,
                      struct turn *turn, struct error *error)
{
    struct test_case test = turn->request.test;
    struct extras extras = test.extras ? *test.extras : (struct extras){0};
    struct request request = {COMMAND_EDIT,
                              {test.input, &extras},
                              .runs = 1,
                              .max_size = turn->search->max_size,
                              .time_limit = turn->request.time_limit};
    struct edit first_edit = turn->hints->edits[0];
    struct run run;

    choice_write(choice, &stage->allowed, &extras);
    turn->hints->edits[0] = (struct edit){0};

    int status = evaluator_run_batch(turn->evaluator, &request, &run, error);

    turn->hints->edits[0] = first_edit;
    return MIN(status, 0);
}

/* Where one operand is a number of an option, tries the other and its neighbours in its place. */
static int solve_comparison(struct options_stage *stage, const struct logged_numbers *logged,
                            struct turn *turn, uint32_t *left, struct error *error)
{
    const struct map_hook *hook = &turn->search->target->program.map.hooks.items[logged->hook];
    const uint64_t mask = hook->width < 8 ? (UINT64_C(1) << 8 * hook->width) - 1 : UINT64_MAX;
    const uint64_t operands[] = {logged->values[0],
                                 hook->flags & HOOK_CONSTANT ? hook->constant : logged->values[1]};

    for (uint32_t at = 0;
         hook->kind == HOOK_COMPARE && at < stage->parent.count * OPTION_NUMBER_LIMIT; at++) {
        uint32_t item = at / OPTION_NUMBER_LIMIT, number = at % OPTION_NUMBER_LIMIT;
        const struct chosen_option *chosen = &stage->parent.items[item];
        uint64_t value = ((uint64_t)chosen->numbers[number] + hook->bias) & mask;
        uint64_t wanted = (operands[value == operands[0]] - hook->bias) & mask;

        if (number >= stage->allowed.items[chosen->option].number_count || *left < 3 ||
            (value != operands[0] && value != operands[1]) ||
            !table_add(&stage->solved,
                       hash_combine(hash_combine(logged->hook, wanted), chosen->option)))
            continue;
        if (hook->flags & HOOK_SIGNED && wanted > mask / 2)
            wanted |= ~mask;

        struct choice choice = stage->parent;

        for (int64_t step = -1; step <= 1 && turn_may_run(turn); step++, --*left) {
            choice.items[item].numbers[number] = (int64_t)(wanted + (uint64_t)step);
            if (try_choice(stage, &choice, turn, error) < 0)
                return -1;
        }
    }
    return 0;
}

/*
 * Mutates the bytes under several fresh options. Entries are kept for one option at a time, so the
 * code that needs a few together would otherwise see hardly any mutated input.
 */
static int mutate_under_options(const struct options_stage *stage, struct turn *turn,
                                struct error *error)
{
    struct search *search = turn->search;
    struct extras extras = {0};
    struct choice choice = {0};
    struct request request = {COMMAND_MUTATE,
                              {turn->request.test.input, &extras},
                              .runs = search_runs_left(search, RUNS_PER_CHOICE),
                              .max_size = search->max_size,
                              .seed = rng_next(&search->rng),
                              .time_limit = turn->request.time_limit};
    struct run run;

    for (uint32_t i = 0; i < stage->allowed.count && choice.count < MOST_CHOSEN; i++)
        if (rng_below(&search->rng, stage->allowed.count + 1) < USUALLY_CHOSEN)
            add_option(&choice, i, &search->rng);
    choice_write(&choice, &stage->allowed, &extras);
    return MIN(evaluator_run_batch(turn->evaluator, &request, &run, error), 0);
}

static int vary_options(void *self, struct turn *turn, struct error *error)
{
    struct options_stage *stage = self;
    struct search *search = turn->search;
    uint32_t left = SOLUTIONS_PER_TURN;

    if (!stage->allowed.count || !search_uses(search, "options"))
        return 0;
    if (!search->target->handshake.takes_arguments) {
        notice(&search->options->target.notices,
               "--option has no effect on %s, whose main() starts before its input is chosen",
               search->options->target.argv[0]);
        allowed_options_free(&stage->allowed);
        return 0;
    }
    choice_read(&stage->parent, &stage->allowed, turn->request.test.extras);
    turn_allow(turn, EARLY_FACTOR * turn->length);
    for (uint32_t i = 0; turn->log && stage->parent.count && i < turn->log->numbers.count; i++)
        if (solve_comparison(stage, &turn->log->numbers.items[i], turn, &left, error) < 0)
            return -1;
    for (left = MUTANTS_PER_TURN * (stage->turns++ < EARLY_TURNS ? EARLY_FACTOR : 1);
         left && turn_may_run(turn); left--) {
        struct choice choice = stage->parent;

        do
            mutate_choice(&choice, &stage->allowed, &search->rng);
        while (rng_one_in(&search->rng, 2));
        if (try_choice(stage, &choice, turn, error) < 0)
            return -1;
    }
    for (left = search_uses(search, "havoc") ? CHOICES_PER_TURN : 0; left && turn_may_run(turn);
         left--)
        if (mutate_under_options(stage, turn, error) < 0)
            return -1;
    return 0;
}

const struct stage stage_options = {
    .switches = "options",
    .size = sizeof(struct options_stage),
    .open = stage_open,
    .close = stage_close,
    .run = vary_options,
};
