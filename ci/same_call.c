#include "ci/same_call.h"

#include <stdlib.h>

#include "ci/route.h"
#include "fuzzer/triage/failed_call.h"

enum {
    /* Of a call in a loop: this many from the start, and as many from the end. */
    CALLS_TRIED = 32
};

struct failed_call {
    const struct trial *trial;
    struct symptom on_head; /* only its stack counts */
};

static struct symptom call_as_symptom(const struct side *side, frame_array callers)
{
    struct fault fault = {.stack = callers, .site = NONE};

    return symptom_of(&fault, &side->target->program, side->root, (struct test_case){0});
}

static bool is_alike(void *context, frame_array callers)
{
    const struct failed_call *call = context;
    struct symptom on_base = call_as_symptom(&call->trial->base, callers);
    bool alike = same_inner_callers(&call->on_head, &on_base, &call->trial->change);

    symptom_free(&on_base);
    return alike;
}

static int fails_alike(struct trial *trial, const struct symptom *symptom,
                       struct injection injection, struct error *error)
{
    struct extras extras = symptom->test.extras;
    struct test_case test = {buffer_bytes(&symptom->test.input), &extras};
    symptom_array shown = {0};
    bool found = false;

    extras.injection = injection;

    int status = side_replay(&trial->base, test, &shown, error);

    array_each(before, &shown) {
        if (!found && (found = same_failure(symptom, before, &trial->change)))
            array_push(&trial->on_base, *before);
        else
            symptom_free(before);
    }
    array_free(&shown);
    return status < 0 ? -1 : found;
}

int same_call_fails_on_base(struct trial *trial, const struct symptom *symptom, struct error *error)
{
    struct test_case test = case_view(&symptom->test);
    injection_array alike = {0};

    if (!case_is_injected(test))
        return 0;
    if (replay(&trial->head.replayer, test, error) < 0)
        return -1;
    if (!trial->head.replayer.failed_call.count)
        return 0;

    struct failed_call call = {trial,
                               call_as_symptom(&trial->head, trial->head.replayer.failed_call)};
    int found = failed_call_list_alike(&trial->base.replayer, test, is_alike, &call, &alike, error);

    for (uint32_t i = 0; i < alike.count && found == 0; i++)
        if (i < CALLS_TRIED || alike.count - i <= CALLS_TRIED)
            found = fails_alike(trial, symptom, alike.items[i], error);
    symptom_free(&call.on_head);
    array_free(&alike);
    return found;
}
