#include "ci/proof.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "ci/hidden.h"
#include "ci/route.h"
#include "ci/same_call.h"
#include "fuzzer/triage/minimize.h"

#define MINIMIZE_TIME (3 * SECOND)

enum {
    DEPTH_TOLERANCE = 4,
    NEIGHBOURS_TRIED = 256,
};

/* One symptom of the head, while other test cases are tried for it. */
struct inquiry {
    struct trial *trial;
    const struct symptom *symptom;
    bool spares_base; /* a candidate will do only if the base does not fail alike */
};

/* What one test case did. */
struct reaction {
    bool on_head, on_base; /* it failed there by the symptom's route */
};

static void settle(struct symptom *symptom, uint32_t proof)
{
    symptom->proof = proof;
    symptom->is_old = true;
}

/* A machine's speed varies, so what takes half the time limit there is the same hang. */
static bool is_slow_on_base(const struct trial *trial, const struct symptom *symptom)
{
    return symptom->outcome == OUTCOME_TIMEOUT &&
           trial->base.replayer.run.duration >= target_time_limit(trial->base.target) / 2;
}

/*
 * One run can leak many objects. A leak of the base has not moved to the symptom's route if the
 * head still has it by its own. Returns 1 if the base's symptom is the head's, for one test case.
 */
static int is_counterpart(struct trial *trial, const struct symptom *symptom,
                          const struct symptom *before, struct error *error)
{
    if (!same_failure(symptom, before, &trial->change))
        return 0;
    if (symptom->outcome != OUTCOME_LEAK || same_route(symptom, before, &trial->change))
        return 1;

    symptom_array shown = {0};
    int status = side_replay(&trial->head, case_view(&symptom->test), &shown, error);
    bool is_taken = false;

    array_each(other, &shown)
        is_taken |= same_route(other, before, &trial->change);
    symptoms_free(&shown);
    return status < 0 ? -1 : !is_taken;
}

int proof_by_same_case(struct trial *trial, struct symptom *symptom, struct error *error)
{
    uint32_t first = trial->on_base.count;

    if (trial->is_same)
        settle(symptom, NONE);
    if (!trial->base.target || symptom->was_tried || symptom->is_old)
        return 0;
    symptom->was_tried = true;
    if (side_replay(&trial->base, case_view(&symptom->test), &trial->on_base, error) < 0)
        return -1;
    for (uint32_t i = first; i < trial->on_base.count && !symptom->is_old; i++) {
        int matches = is_counterpart(trial, symptom, &trial->on_base.items[i], error);

        if (matches < 0)
            return -1;
        if (matches)
            settle(symptom, i);
    }
    symptom->kills_base = trial->base.replayer.run.outcome == OUTCOME_CRASH;
    if (first == trial->on_base.count && is_slow_on_base(trial, symptom))
        settle(symptom, NONE);

    int found = symptom->is_old ? 0 : same_call_fails_on_base(trial, symptom, error);

    if (found > 0)
        settle(symptom, trial->on_base.count - 1);
    if (found == 0 && !symptom->is_old && symptom->kills_base)
        return hidden_examine(trial, symptom, error);
    return MIN(found, 0);
}

bool proof_is_in_sight(const struct trial *trial, const struct symptom *symptom)
{
    array_each(before, &trial->on_base)
        if (same_route(symptom, before, &trial->change))
            return true;
    return false;
}

/* Returns 1 if the test case fails on that side by the symptom's route. */
static int fails_on(const struct inquiry *inquiry, struct side *side, struct test_case test,
                    struct error *error)
{
    const struct change *change =
        side == &inquiry->trial->base ? &inquiry->trial->change : &(struct change){0};
    symptom_array shown = {0};
    int status = side_replay(side, test, &shown, error);
    bool found = false;

    array_each(other, &shown)
        found |= same_route(inquiry->symptom, other, change);
    symptoms_free(&shown);
    return status < 0 ? -1 : found;
}

static int react(const struct inquiry *inquiry, struct test_case test, struct reaction *reaction,
                 struct error *error)
{
    int head = fails_on(inquiry, &inquiry->trial->head, test, error);
    int base = head < 0 ? -1 : fails_on(inquiry, &inquiry->trial->base, test, error);

    *reaction = (struct reaction){head > 0, base > 0};
    return MIN(base, 0);
}

static int still_fails(void *context, struct bytes candidate, struct error *error)
{
    const struct inquiry *inquiry = context;
    struct test_case test = {candidate, &inquiry->symptom->test.extras};
    int head = fails_on(inquiry, &inquiry->trial->head, test, error);

    if (head <= 0 || !inquiry->spares_base)
        return head;

    int base = fails_on(inquiry, &inquiry->trial->base, test, error);

    return base < 0 ? -1 : !base;
}

/* Makes the test case smaller, and lists what it then hits. */
static int shrink(struct inquiry *inquiry, bool spares_base, struct owned_case *test,
                  index_array *hit, struct error *error)
{
    struct minimizer minimizer = {still_fails, inquiry, clock_now() + MINIMIZE_TIME, UINT64_MAX};

    inquiry->spares_base = spares_base;
    return minimize(&minimizer, &test->input, error) < 0
               ? -1
               : trial_list_hits(inquiry->trial, case_view(test), hit, error);
}

/*
 * An input may use a new feature on its way to an old bug. Then the least input that the base
 * accepts can be made smaller still, runs less of the change for it, and fails on the base too.
 */
static int prove_by_dropping(struct inquiry *inquiry, struct symptom *symptom, struct error *error)
{
    struct trial *trial = inquiry->trial;
    index_array with = {0}, without = {0};
    struct owned_case test = {0};
    uint32_t first = trial->on_base.count;

    case_assign(&test, case_view(&symptom->test));

    bool failed = shrink(inquiry, true, &test, &with, error) < 0 ||
                  shrink(inquiry, false, &test, &without, error) < 0 ||
                  side_replay(&trial->base, case_view(&test), &trial->on_base, error) < 0;

    for (uint32_t i = first; i < trial->on_base.count && hits_lack_any(&without, &with); i++)
        if (same_route(symptom, &trial->on_base.items[i], &trial->change))
            settle(symptom, i);
    array_free(&with);
    array_free(&without);
    case_free(&test);
    return failed ? -1 : 0;
}

/*
 * Whether a stray access is caught depends on what lies where it lands, so an old bug can show for
 * other inputs after any edit. Returns 1 if an input near the symptom's shows it on the base alone.
 */
static int is_luck(const struct inquiry *inquiry, struct error *error)
{
    static const int8_t steps[] = {1, -1, 4, -4, 8, -8, 16, -16, 32, -32, 64, -64};
    const struct symptom *symptom = inquiry->symptom;
    size_t tries = MIN(symptom->test.input.size * COUNT_OF(steps), (size_t)NEIGHBOURS_TRIED);
    uint64_t deadline = clock_now() + MINIMIZE_TIME;
    struct reaction reaction = {0};
    struct owned_case test = {0};
    int status = 0;

    if (!strstr(symptom->kind, "buffer-") && strcmp(symptom->kind, "SEGV") != 0)
        return 0;
    for (size_t i = 0; i < tries && status == 0 && clock_now() < deadline; i++) {
        case_assign(&test, case_view(&symptom->test));
        test.input.data[i / COUNT_OF(steps)] += (uint8_t)steps[i % COUNT_OF(steps)];
        status = react(inquiry, case_view(&test), &reaction, error) < 0
                     ? -1
                     : reaction.on_base && !reaction.on_head;
    }
    case_free(&test);
    return status;
}

/*
 * Where a stack ends depends on the size of its frames, which any edit can change. Returns 1 if the
 * symptom's test case overflows a smaller stack on the base.
 */
static int goes_as_deep(const struct inquiry *inquiry, struct error *error)
{
    struct side *base = &inquiry->trial->base;
    struct rlimit usual;

    if (getrlimit(RLIMIT_STACK, &usual) < 0 || usual.rlim_cur == RLIM_INFINITY)
        return 0;
    /* The base inherits the limit as it starts again. */
    setrlimit(RLIMIT_STACK, &(struct rlimit){usual.rlim_cur / DEPTH_TOLERANCE, usual.rlim_max});
    executor_stop(base->replayer.executor);

    int overflows = fails_on(inquiry, base, case_view(&inquiry->symptom->test), error);

    setrlimit(RLIMIT_STACK, &usual);
    executor_stop(base->replayer.executor);
    return overflows;
}

/* Returns 1 if a symptom of the base, by the same route, accounts for the head's. */
static int accounts_for(const struct inquiry *inquiry, const struct symptom *before,
                        struct error *error)
{
    const struct symptom *symptom = inquiry->symptom;

    /* Neither run can be repeated, so the route is all that there is to go by. */
    if (!symptom->is_reproduced)
        return 1;
    if (symptom->outcome == OUTCOME_CRASH && symptom_wanders(symptom))
        return goes_as_deep(inquiry, error);
    /* The way to a leak or a hang is not in its stack, and new lines may be a new way. */
    if (symptom->outcome >= OUTCOME_LEAK && route_has_grown(symptom, &inquiry->trial->change))
        return 0;

    /* The head fails on no more than the base for it, since the base fails on it too. */
    if (symptom->kills_base && !symptom->is_recovered)
        return 1;

    /* If the old inputs still fail, the head fails on more than the base. If not, the bug has moved
       with the format of its input. */
    int on_head = fails_on(inquiry, &inquiry->trial->head, case_view(&before->test), error);

    return on_head < 0 ? -1 : !on_head && before->is_reproduced;
}

/*
 * What the user's own input shows on the head alone is a regression, whatever other inputs do. Only
 * the layout of memory excuses it, and then only if it runs none of the change.
 */
static int excuse_seed(const struct inquiry *inquiry, struct symptom *symptom, struct error *error)
{
    struct trial *trial = inquiry->trial;
    index_array hit = {0};
    int status = trial_list_hits(trial, case_view(&symptom->test), &hit, error);

    if (status == 0 && !hit.count && (status = is_luck(inquiry, error)) > 0)
        settle(symptom, NONE);
    array_free(&hit);
    return MIN(status, 0);
}

int proof_by_other_case(struct trial *trial, struct symptom *symptom, struct error *error)
{
    struct inquiry inquiry = {trial, .symptom = symptom};
    uint32_t alike = NONE;
    int status = 0;

    if (symptom->is_seed && strcmp(symptom->kind, "stack-overflow") != 0)
        return excuse_seed(&inquiry, symptom, error);
    for (uint32_t i = 0; i < trial->on_base.count && !symptom->is_old && status == 0; i++) {
        if (!same_route(symptom, &trial->on_base.items[i], &trial->change))
            continue;
        alike = i;
        if ((status = accounts_for(&inquiry, &trial->on_base.items[i], error)) > 0)
            settle(symptom, i);
    }
    /* The base can take that route, and so a crash in an earlier pass may have kept it from it. */
    symptom->was_hidden |= symptom->follows_mend && alike != NONE;
    /* A smaller input may leak the same object for quite another reason. */
    if (symptom->is_old || symptom->was_hidden || status < 0 || alike == NONE ||
        symptom_wanders(symptom) || symptom->outcome == OUTCOME_LEAK)
        return MIN(status, 0);
    if ((status = is_luck(&inquiry, error)) > 0)
        settle(symptom, alike);
    return status ? MIN(status, 0) : prove_by_dropping(&inquiry, symptom, error);
}
