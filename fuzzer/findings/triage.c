#include "fuzzer/findings/triage.h"

#include <stdlib.h>

#include "fuzzer/findings/minimize.h"
#include "fuzzer/findings/replay.h"
#include "fuzzer/findings/witness.h"

/* The time for runs that prove harmless or known: this share of the campaign, and a little to
 * start. */
#define CHECK_SHARE 20
#define CHECK_ALLOWANCE (100 * MILLISECOND)
#define SETTLED (NONE - 1)

struct triage {
    struct executor *executor;
    const struct store *store;
    struct triage_listener listener;
    uint64_t minimize_time;
    struct replayer replayer;
    struct fault glimpse; /* as the fuzzing process showed it */
    struct buffer input, hints;
    struct table sightings; /* by the glimpse's variant: how many, or SETTLED */
    struct table bugs;
    uint64_t started, checking_time;
};

struct triage *triage_create(struct target *target, struct executor *executor,
                             const struct store *store, struct triage_listener listener,
                             uint64_t minimize_time, struct error *error)
{
    struct triage *triage = memory_zeroed(1, sizeof *triage);

    *triage = (struct triage){executor, store, listener, minimize_time, .started = clock_now()};
    if (replayer_open(&triage->replayer, target, error) == 0)
        return triage;
    triage_free(triage);
    return NULL;
}

void triage_free(struct triage *triage)
{
    if (!triage)
        return;
    replayer_close(&triage->replayer);
    fault_free(&triage->glimpse);
    buffer_free(&triage->input);
    buffer_free(&triage->hints);
    table_free(&triage->sightings);
    table_free(&triage->bugs);
    free(triage);
}

static int gather_hints(struct triage *triage, struct error *error)
{
    buffer_clear(&triage->hints);
    return witness_append_hints(triage->replayer.target, triage->listener.states,
                                buffer_bytes(&triage->input), &triage->hints, error);
}

/* The quiet executor is much the faster, but cannot see leaks; the result is confirmed either way.
 */
static int shrink(struct triage *triage, struct error *error)
{
    struct replayer *replayer = &triage->replayer;
    bool leak = replayer->fault.outcome == OUTCOME_LEAK;
    uint64_t variant = replayer->fault.variant;
    size_t size = triage->input.size;

    if (minimize_failure(leak ? replayer->executor : triage->executor, replayer->examiner,
                         &triage->input, triage->minimize_time, error) < 0)
        return -1;

    int failed =
        triage->input.size < size ? replay(replayer, buffer_bytes(&triage->input), error) : 0;

    if (failed <= 0 || replayer->fault.variant != variant)
        return MIN(failed, 0);
    if (gather_hints(triage, error) < 0)
        return -1;
    return finding_save_smaller(triage->store,
                                &(struct finding){&replayer->fault, buffer_bytes(&triage->input),
                                                  true, replayer->target,
                                                  buffer_bytes(&triage->hints)},
                                error);
}

static int record(struct triage *triage, const struct fault *fault, bool reproduced,
                  struct error *error)
{
    if (gather_hints(triage, error) < 0)
        return -1;

    struct finding finding = {fault, buffer_bytes(&triage->input), reproduced,
                              triage->replayer.target, buffer_bytes(&triage->hints)};
    int written = finding_save(triage->store, &finding, error);

    if (written < 0 ||
        (!written && reproduced && finding_save_variant(triage->store, &finding, error) < 0))
        return -1;
    if (table_add(&triage->bugs, fault->bug) && triage->listener.found &&
        triage->listener.found(triage->listener.context, &finding, written, error) < 0)
        return -1;
    /* Each test of a hang would take the whole timeout. */
    if (!written || !reproduced || fault->outcome >= OUTCOME_TIMEOUT || !triage->minimize_time)
        return 0;
    return shrink(triage, error);
}

static int confirm(struct triage *triage, struct error *error)
{
    uint64_t start = clock_now();
    int failed = replay(&triage->replayer, buffer_bytes(&triage->input), error);

    if (failed <= 0 || table_get(&triage->bugs, triage->replayer.fault.bug) != NONE)
        triage->checking_time += clock_now() - start;
    if (failed > 0 && record(triage, &triage->replayer.fault, true, error) < 0)
        return -1;
    return failed;
}

bool triage_is_unknown(struct triage *triage, const struct executor *executor,
                       const struct run *run, uint64_t *variant)
{
    struct run bare = *run;

    bare.output = (struct bytes){0};
    fault_examine(&triage->glimpse, triage->replayer.examiner, executor, &bare);
    *variant = triage->glimpse.variant;
    return table_get(&triage->sightings, *variant) != SETTLED;
}

int triage_failure(struct triage *triage, const struct executor *executor, const struct run *run,
                   struct error *error)
{
    struct fault *glimpse = &triage->glimpse;
    uint64_t variant;

    if (!triage_is_unknown(triage, executor, run, &variant))
        return 0;

    uint32_t seen = table_get(&triage->sightings, variant);
    uint32_t count = seen == NONE ? 1 : seen + 1;
    bool needs_repeat = run->outcome >= OUTCOME_TIMEOUT || run_was_killed(run);

    table_put(&triage->sightings, variant, count);
    /* What did not reproduce gets further chances, ever more rarely if time is short. */
    if (__builtin_popcount(count) != 1 && !triage_has_time(triage))
        return 0;
    buffer_assign(&triage->input, run->input);

    int failed = confirm(triage, error);

    /* Without a stack, different bugs look alike here. */
    if (failed > 0 && glimpse->site != NONE)
        table_put(&triage->sightings, variant, SETTLED);
    if (failed)
        return MIN(failed, 0);
    /* A breach of a limit that does not recur came from a busy machine or from earlier runs, and
       such a kill came from outside. */
    if (needs_repeat)
        return !triage->replayer.run.is_void;
    return record(triage, glimpse, false, error);
}

int triage_suspect(struct triage *triage, struct bytes input, struct error *error)
{
    buffer_assign(&triage->input, input);
    return confirm(triage, error);
}

int triage_settle(struct triage *triage, struct bytes input, uint64_t variant, struct error *error)
{
    /* The caller keeps a budget of its own. */
    uint64_t checking_time = triage->checking_time;
    int failed = triage_suspect(triage, input, error);

    triage->checking_time = checking_time;
    if (failed > 0)
        table_put(&triage->sightings, variant, SETTLED);
    return failed;
}

bool triage_has_time(const struct triage *triage)
{
    return triage->checking_time < CHECK_ALLOWANCE + (clock_now() - triage->started) / CHECK_SHARE;
}

uint32_t triage_bug_count(const struct triage *triage)
{
    return triage->bugs.count;
}
