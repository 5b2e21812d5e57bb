/*
 * Runs the entry's input with other options. What is kept has its input mutated by the other stages
 * in its own turns, so the search alternates between the two, as in ZigZagFuzz.
 */
#include "fuzzer/exec/allowed_options.h"
#include "fuzzer/stages/stage.h"

struct options_stage {
    allowed_option_array allowed;
    struct choice parent;
    struct table solved; /* by hook and value: what has been tried */
    uint64_t tried_alone, crashes;
    /* The mutants of this turn that are to be tried under other options. */
    index_array children;
    struct buffer crasher;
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
    array_free(&stage->children);
    buffer_free(&stage->crasher);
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

static uint32_t place_of(const struct choice *choice, uint32_t option)
{
    for (uint32_t i = 0; i < choice->count; i++)
        if (choice->items[i].option == option)
            return i;
    return NONE;
}

static void mutate_choice(struct choice *choice, const allowed_option_array *allowed,
                          struct rng *rng)
{
    struct chosen_option *chosen = &choice->items[rng_below(rng, MAX(choice->count, 1U))];
    uint32_t numbers = choice->count ? allowed->items[chosen->option].number_count : 0;
    uint32_t option = rng_below(rng, allowed->count), place = place_of(choice, option);

    if (numbers && rng_one_in(rng, 2))
        chosen->numbers[rng_below(rng, numbers)] = draw_number(rng);
    else if (place != NONE && !rng_one_in(rng, OPTION_REPEAT_ODDS))
        choice->items[place] = choice->items[--choice->count];
    else if (choice->count >= MOST_OPTIONS_CHOSEN)
        *chosen = choice->items[--choice->count];
    else
        add_option(choice, option, rng);
}

/* As a batch of one edit that changes nothing, which costs far less than a measured run. Returns 1
   if it ran out of time. */
static int try_choice(const struct options_stage *stage, const struct choice *choice,
                      struct test_case test, struct turn *turn, struct error *error)
{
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
    return status < 0 ? -1 : run.outcome == OUTCOME_TIMEOUT;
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
            if (try_choice(stage, &choice, turn->request.test, turn, error) < 0)
                return -1;
        }
    }
    return 0;
}

static void allow_time(struct turn *turn)
{
    turn_allow(turn, MAX(SHORTEST_OPTIONS_TURN, OPTIONS_TURN_LENGTHS * turn->length));
}

/* Goes through the options in rotation, from one call to the next. */
static int try_options_alone(struct options_stage *stage, struct bytes input, uint32_t runs,
                             struct turn *turn, struct error *error)
{
    for (; runs && turn_may_run(turn); runs--) {
        struct choice choice = {0};

        add_option(&choice, (uint32_t)(stage->tried_alone++ % stage->allowed.count),
                   &turn->search->rng);
        if (try_choice(stage, &choice, (struct test_case){.input = input}, turn, error) < 0)
            return -1;
    }
    return 0;
}

/* It goes on from each choice that finds an edge, since some code needs several options at once. */
static int try_mutants(const struct options_stage *stage, struct turn *turn, struct error *error)
{
    struct search *search = turn->search;
    struct choice best = stage->parent;

    allow_time(turn);
    for (uint32_t misses = 0; misses < OPTIONS_PATIENCE + stage->allowed.count &&
                              turn_may_run(turn) && turn_has_time(turn);) {
        uint32_t edges = search->stats.edges_covered;
        struct choice choice = best;

        do
            mutate_choice(&choice, &stage->allowed, &search->rng);
        while (rng_one_in(&search->rng, 2));

        int status = try_choice(stage, &choice, turn->request.test, turn, error);

        /* An input that one choice makes slow is mostly slow under others too. */
        if (status != 0)
            return MIN(status, 0);
        if (search->stats.edges_covered == edges) {
            misses++;
        } else {
            misses = 0;
            best = choice;
        }
    }
    return 0;
}

static int vary_options(void *self, struct turn *turn, struct error *error)
{
    struct options_stage *stage = self;
    struct search *search = turn->search;
    uint32_t left = OPTION_SOLUTIONS_PER_TURN;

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
    for (uint32_t i = 0; turn->log && stage->parent.count && i < turn->log->numbers.count; i++)
        if (solve_comparison(stage, &turn->log->numbers.items[i], turn, &left, error) < 0)
            return -1;
    /* Options open more code than bytes do, so none is left to chance. */
    if (!stage->tried_alone &&
        try_options_alone(stage, turn->request.test.input, stage->allowed.count, turn, error) < 0)
        return -1;
    return try_mutants(stage, turn, error);
}

static int note_batch(void *self, struct turn *turn, const struct run *run, uint32_t child,
                      struct error *error)
{
    struct options_stage *stage = self;

    (void)turn, (void)error;
    if (!stage->tried_alone)
        return 0;
    if (child != NONE)
        array_push(&stage->children, child);
    /* A known bug may strike all the time, so ever fewer of the crashes are taken. */
    if (run->outcome == OUTCOME_CRASH && __builtin_popcountll(++stage->crashes) <= 2)
        buffer_assign(&stage->crasher, run->test.input);
    return 0;
}

/*
 * What is new about an input may matter to the code of another option too. Most entries wait long
 * for a turn of their own, and an input that crashes gets none.
 */
static int try_new_inputs(void *self, struct turn *turn, struct error *error)
{
    struct options_stage *stage = self;
    uint32_t count = stage->allowed.count;
    int status = try_options_alone(stage, buffer_bytes(&stage->crasher),
                                   stage->crasher.size ? count : 0, turn, error);

    allow_time(turn);
    array_each(child, &stage->children)
        if (status == 0 && turn_has_time(turn))
            status = try_options_alone(stage, corpus_input(&turn->search->corpus, *child),
                                       MIN(count, (uint32_t)OPTIONS_PER_NEW_INPUT), turn, error);
    stage->children.count = 0;
    buffer_clear(&stage->crasher);
    return status;
}

const struct stage stage_options = {
    .switches = "options",
    .size = sizeof(struct options_stage),
    .open = stage_open,
    .close = stage_close,
    .run = vary_options,
    .note_batch = note_batch,
    .finish = try_new_inputs,
};
