#include "harness/statuses.h"

#include <stdlib.h>
#include <string.h>

#include "harness/names.h"
#include "harness/write.h"

void statuses_note(struct statuses *statuses, struct bytes output, bool is_noise, uint32_t depth)
{
    char *text = memory_copy(output.size ? output.data : (const uint8_t *)"", output.size);
    const size_t mark_size = strlen(STATUS_MARK);

    for (char *at = text;
         (at = memmem(at, output.size - (size_t)(at - text), STATUS_MARK, mark_size));) {
        unsigned long id = strtoul(at + mark_size, &at, 10);
        int64_t value = strtoll(at, &at, 10);

        if (id >= CALL_LIMIT || statuses->by_id[id].count == SAMPLE_LIMIT)
            continue;

        struct observed_status *status = &statuses->by_id[id];

        status->has_noise |= is_noise;
        status->by_order[status->count++] = (struct observation){value, depth};
    }
    free(text);
}

/* The enumerator with that value, if it is named like a success. */
static const char *name_of_success(const struct api *api, const struct type *type, int64_t value)
{
    range_each(i, type->parts) {
        struct constant constant = api->types.enumerators.items[i];

        if (constant.value == value && name_has(constant.name, "ok okay success none noerror no"))
            return constant.name;
    }
    return NULL;
}

static const struct observation *find_failure(const struct observed_status *status)
{
    const struct observation *found = status->by_order;

    for (uint32_t i = 1; i < status->count && !status->has_noise; i++)
        if (status->by_order[i].depth < found->depth)
            found = &status->by_order[i];
    return found;
}

/* Returns `failure` if no input that goes as deep has another status. */
static const struct observation *find_success(const struct observed_status *status,
                                              const struct observation *failure)
{
    const struct observation *found = failure;

    for (uint32_t i = 0; i < status->count; i++)
        if (status->by_order[i].value != failure->value &&
            status->by_order[i].depth >= found->depth)
            found = &status->by_order[i];
    return found;
}

static void apply(const struct observed_status *status, const struct api *api, struct call *call)
{
    const struct type *type = call->function->type->target;
    const struct observation *failure = find_failure(status);
    int64_t good = find_success(status, failure)->value, bad = failure->value;

    /* What only sets things up has no reason to fail. */
    if (call->is_constructor) {
        good = bad;
        bad = !good;
    } else if (good == bad) {
        return;
    }
    if (type->kind == TYPE_ENUM && (call->success = name_of_success(api, type, good)))
        call->failure = FAILS_UNLESS_NAMED;
    else if (bad < 0 && good >= 0)
        call->failure = FAILS_IF_NEGATIVE;
    else if (good == 0)
        call->failure = FAILS_UNLESS_ZERO;
    else if (bad == 0 && good > 0)
        call->failure = FAILS_IF_ZERO;
}

void statuses_apply(const struct statuses *statuses, const struct api *api,
                    struct scenario *scenario)
{
    calls_each(call, scenario)
        if (call->id < CALL_LIMIT && statuses->by_id[call->id].count &&
            call->failure == FAILS_UNKNOWN)
            apply(&statuses->by_id[call->id], api, call);
}
