#include "harness/scenario.h"

#include <string.h>

const struct function plain_free = {.name = "free"};

const struct type *call_product_type(const struct call *call)
{
    if (call->product == NONE)
        return NULL;
    if (call->product == RETURNED)
        return call->function->type->target;

    const struct parameter *parameter = &call->function->parameters[call->product];

    return parameter->purpose == FOR_HANDLE ? parameter->type : parameter->type->target;
}

bool call_passes_null(const struct call *call)
{
    for (uint32_t i = 0; i < call->function->parameter_count; i++)
        if (call->arguments[i].literal && strcmp(call->arguments[i].literal, "NULL") == 0)
            return true;
    return false;
}

const struct call *scenario_maker(const struct scenario *scenario, uint32_t count,
                                  const char *handle)
{
    for (const struct call *call = scenario->calls; handle && call < scenario->calls + count;
         call++) {
        if (call->product != NONE && !call->repeats &&
            type_handle(call_product_type(call)) == handle)
            return call;
    }
    return NULL;
}

static bool call_uses(const struct call *user, uint32_t id)
{
    for (uint32_t i = 0; i < user->function->parameter_count; i++)
        if (user->arguments[i].origin == FROM_CALL && user->arguments[i].index == id)
            return true;
    return false;
}

bool scenario_uses(const struct scenario *scenario, const struct call *call)
{
    calls_each(user, scenario)
        if (call_uses(user, call->id))
            return true;
    return false;
}

const struct call *scenario_step(const struct scenario *scenario, uint32_t step)
{
    const struct call *found = NULL;

    calls_each(call, scenario)
        if (call->step == step)
            found = call;
    return found;
}

void scenario_remove_step(struct scenario *scenario, uint32_t step)
{
    for (const struct call *call; (call = scenario_step(scenario, step));) {
        uint32_t id = call->id, position = (uint32_t)(call - scenario->calls);

        memmove(&scenario->calls[position], call + 1,
                (--scenario->count - position) * sizeof *call);
        for (uint32_t i = scenario->count; i--;)
            if (i < scenario->count && call_uses(&scenario->calls[i], id))
                scenario_remove_step(scenario, scenario->calls[i].step);
    }
}

uint64_t scenario_changes(const struct scenario *scenario)
{
    uint64_t changes = 0;

    calls_each(call, scenario)
        changes |= call->function->changes;
    return changes;
}
