#include "fuzzer/compare/pair.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "fuzzer/compare/written_files.h"

/* One step of a check may take many slow runs. None starts this long after the campaign's end. */
#define LATEST_RUN (6 * SECOND)

enum {
    /* In runs of the search. */
    COST_OF_FORK = 16,
    BYTES_PER_RUN = 256,
};

/* Entries are left out, so that moving code into a function of its own costs nothing. */
static bool choose_branches(const void *context, const struct site *site, struct arm *arm)
{
    const struct program *program = context;
    uint32_t block = site->is_hook ? NONE : program_block_of(program, site->index);

    arm->action = ARM_TALLY;
    arm->id = site->index;
    return block != NONE && block != map_function_of(&program->map, block)->blocks.first;
}

static int start(struct build *build, const struct shared_memory *pool, bool counts_work,
                 struct error *error)
{
    const struct crossings *crossings = &build->boundary.crossings;
    struct arming arming = {counts_work ? choose_branches : NULL, &build->target->program,
                            .others = build->boundary.arms.items,
                            .other_count = build->boundary.arms.count};

    build->executor =
        executor_create(build->target, (struct executor_plan){ROLE_SEARCH, arming, pool}, error);
    if (!build->executor)
        return -1;

    struct recording_requests *recording = executor_recording(build->executor);

    recording->counts_work = counts_work;
    recording->logs_values = !counts_work;
    for (uint32_t i = 0; i < crossings->shapes.count; i++)
        recording->shapes[i] = crossings->shapes.items[i];
    return executor_start(build->executor, error);
}

int pair_open(struct pair *pair, const struct search *search, bool counts_work, struct error *error)
{
    struct target_options options = *search->options->base;

    options.notices = (struct notices){0};
    options.keep_waiting = search->target->options.keep_waiting;
    options.context = search->target->options.context;
    pair->search = search;
    pair->head.target = search->target;
    if (!(pair->base.target = target_inspect(&options, error)))
        return -1;
    if (pair->base.target->trace != TRACE_PLUGIN || pair->head.target->trace != TRACE_PLUGIN)
        return error_set(error, "both must be built with the plugin");

    struct boundary *boundaries[] = {&pair->base.boundary, &pair->head.boundary};
    const struct program *programs[] = {&pair->base.target->program, &pair->head.target->program};
    int differs = boundaries_read(boundaries, programs, &pair->matcher.labels, error);

    if (differs < 0 || start(&pair->base, NULL, counts_work, error) < 0)
        return -1;
    pair->harness_differs = differs;
    masks_open(&pair->matcher.masks, pair->base.target, pair->head.target, search->options->change);
    return start(&pair->head, &search->corpus.memory, counts_work, error);
}

static void build_close(struct build *build)
{
    executor_free(build->executor);
    boundary_free(&build->boundary);
    transcript_free(&build->transcript);
}

void pair_close(struct pair *pair)
{
    build_close(&pair->base);
    build_close(&pair->head);
    target_close(pair->base.target);
    matcher_free(&pair->matcher);
    transcript_free(&pair->earlier);
}

void pair_log_values(struct pair *pair, bool logs_values)
{
    executor_recording(pair->base.executor)->logs_values = logs_values;
    executor_recording(pair->head.executor)->logs_values = logs_values;
}

static void add_status(struct transcript *transcript, int64_t status)
{
    transcript_add(transcript, LABEL_STATUS, LOGGED_SIGNED,
                   (struct bytes){(const uint8_t *)&status, sizeof status});
}

/* What says most comes first: a program's status, but the values behind a harness's. */
static void read_transcript(struct build *build, const struct label_set *labels,
                            struct timespec start)
{
    struct transcript *transcript = &build->transcript;
    bool is_program = build->target->handshake.style == STYLE_FORK;

    transcript_clear(transcript);
    if (is_program)
        add_status(transcript, WEXITSTATUS(build->run.wait_status));
    transcript_add_log(transcript, labels, executor_value_log(build->executor));
    if (is_program)
        written_files_add(transcript, executor_input_path(build->executor), start);
    else
        add_status(transcript, build->run.outcome == OUTCOME_REJECTED ? -1 : 0);
}

bool pair_is_out_of_time(const struct pair *pair)
{
    return pair->search->deadline && clock_now() > pair->search->deadline + LATEST_RUN;
}

int pair_run(struct pair *pair, struct build *build, struct request request, struct error *error)
{
    bool is_program = build->target->handshake.style == STYLE_FORK;
    struct timespec start = written_files_now();
    uint32_t cost = request.fresh ? RUNS_PER_CHECK : 1;

    pair->effort += (is_program ? COST_OF_FORK : cost) + request.test.input.size / BYTES_PER_RUN;
    if (pair_is_out_of_time(pair)) {
        build->run = (struct run){.is_void = true};
        return 0;
    }
    request.fresh |= is_program;
    if (executor_run(build->executor, &request, &build->run, error) < 0)
        return -1;
    if (build->run.is_void || run_failed(&build->run))
        return 0;
    if (executor_recording(build->executor)->logs_values)
        read_transcript(build, &pair->matcher.labels, start);
    return 1;
}

bool pair_has_mismatch(struct pair *pair)
{
    return mismatch_find(&pair->matcher, &pair->base.transcript, &pair->head.transcript,
                         &pair->mismatch);
}

int pair_differs(struct pair *pair, struct test_case test, bool fresh, struct error *error)
{
    struct request request = {COMMAND_RUN, test, .fresh = fresh};
    int ended = pair_run(pair, &pair->base, request, error);

    if (ended > 0)
        ended = pair_run(pair, &pair->head, request, error);
    return ended > 0 ? pair_has_mismatch(pair) : ended;
}

static int run_again(struct pair *pair, struct build *build, struct test_case test, bool disturbs,
                     struct error *error)
{
    struct transcript spare = pair->earlier;

    pair->earlier = build->transcript;
    build->transcript = spare;
    executor_recording(build->executor)->disturbs = disturbs;

    int ended = pair_run(pair, build, (struct request){COMMAND_RUN, test, .fresh = true}, error);

    executor_recording(build->executor)->disturbs = false;
    if (ended > 0)
        matcher_learn_noise(&pair->matcher, &pair->earlier, &build->transcript);
    return ended;
}

/* The base runs first and last, so a clock that ticks between any two runs shows in its own. */
int pair_really_differs(struct pair *pair, struct test_case test, unsigned rounds, bool restarts,
                        struct error *error)
{
    int differs = pair_differs(pair, test, true, error);

    for (unsigned round = 1; round <= rounds && differs > 0; round++) {
        if (restarts && round == rounds) {
            executor_stop(pair->base.executor);
            executor_stop(pair->head.executor);
        }
        differs = run_again(pair, &pair->head, test, round % 2, error);
        if (differs > 0)
            differs = run_again(pair, &pair->base, test, round % 2, error);
        if (differs > 0)
            differs = pair_has_mismatch(pair);
    }
    return differs;
}
