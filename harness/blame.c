#include "harness/blame.h"

#include <string.h>

#include "common/base/text.h"

static bool passes_through_change(const struct api *api, const struct program *program,
                                  const struct fault *fault)
{
    array_each(frame, &fault->stack) {
        uint32_t function =
            frame->own == NONE
                ? NONE
                : table_get(&api->by_key, program->map.functions.items[frame->own].key);

        if (function != NONE && api->is_changed[function])
            return true;
    }
    return false;
}

static bool is_on_stack(const struct fault *fault, const struct function *function)
{
    array_each(frame, &fault->stack)
        if (strcmp(frame->function, function->name) == 0)
            return true;
    return false;
}

/* A tail call, or a call through a null pointer, leaves no frame of the public function. */
static bool shows_call(const struct fault *fault, const struct scenario *scenario)
{
    calls_each(call, scenario)
        if (is_on_stack(fault, call->function) ||
            (call->release && is_on_stack(fault, call->release)))
            return true;
    return false;
}

/* Whether a call passes a buffer that the library may take to be longer than it is. */
static bool guesses_size(const struct call *call, bool of_local)
{
    bool has_string = false, has_number = false;

    for (uint32_t i = 0; i < call->function->parameter_count; i++) {
        enum purpose purpose = call->function->parameters[i].purpose;

        if (of_local && call->arguments[i].origin == FROM_LOCAL && purpose != FOR_HANDLE)
            return true;
        has_string |= purpose == FOR_STRING;
        has_number |= purpose == FOR_NUMBER || purpose == FOR_LENGTH;
    }
    return !of_local && has_string && has_number;
}

/* As when a function is given an object of the wrong kind, or in the wrong state. */
static bool looks_like_precondition(const struct fault *fault)
{
    return strcmp(fault->kind, "SEGV") == 0 || strcmp(fault->kind, "abort") == 0 ||
           strstr(fault->kind, "null") || strstr(buffer_text(&fault->output), "Assertion");
}

static bool arguments_explain(const struct call *call, const struct fault *fault)
{
    if (looks_like_precondition(fault))
        return call_passes_null(call);
    return strstr(fault->kind, "buffer-") &&
           guesses_size(call, text_starts_with(fault->kind, "stack"));
}

/* A step may have a precondition that its signature does not show, and is cheap to lose. */
static bool last_step_is_suspect(const struct scenario *scenario, const struct fault *fault)
{
    const struct call *call =
        scenario->last_step ? scenario_step(scenario, scenario->last_step) : NULL;

    if (!call)
        return false;
    if (fault->outcome != OUTCOME_CRASH || !is_on_stack(fault, call->function) ||
        looks_like_precondition(fault))
        return true;
    for (uint32_t i = 0; i < call->function->parameter_count; i++)
        if (call->function->parameters[i].purpose == FOR_NUMBER)
            return true;
    return false;
}

static bool releases_everything(const struct scenario *scenario)
{
    calls_each(call, scenario)
        if (call->product != NONE && !call->release)
            return false;
    return true;
}

enum blame blame_for(const struct api *api, const struct scenario *scenario,
                     const struct program *program, const struct fault *fault)
{
    bool is_explained = false, is_of_release = strstr(fault->kind, "free") != NULL;

    if (strcmp(fault->kind, "SYS") == 0)
        return BLAME_FORBIDDEN;
    /* A leak that was found by counting has no stack. */
    if (fault->outcome == OUTCOME_LEAK) {
        if (!releases_everything(scenario))
            return BLAME_DRAFT;
        return scenario_step(scenario, scenario->last_step) &&
                       scenario_step(scenario, scenario->last_step)->function->changes
                   ? BLAME_PERHAPS_CHANGE
                   : BLAME_EITHER;
    }
    calls_each(call, scenario)
        if (is_on_stack(fault, call->function) || !shows_call(fault, scenario))
            is_explained |= arguments_explain(call, fault);
    if (passes_through_change(api, program, fault))
        return is_explained || is_of_release ? BLAME_PERHAPS_CHANGE : BLAME_CHANGE;
    if (fault->outcome == OUTCOME_EXIT)
        return BLAME_DRAFT;
    return is_explained || is_of_release || last_step_is_suspect(scenario, fault) ? BLAME_EITHER
                                                                                  : BLAME_LIBRARY;
}
