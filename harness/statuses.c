#include "harness/statuses.h"

#include <stdlib.h>
#include <string.h>

#include "harness/names.h"
#include "harness/write.h"

void statuses_note(struct statuses *statuses, struct bytes output, bool is_noise, uint32_t depth)
{
    char *text = memory_copy(output.size ? output.data : (const uint8_t *)"", output.size);
    const size_t mark_size = strlen(STATUS_MARK);

    if (is_noise)
        statuses->noise_depth = depth;
    for (char *at = text;
         (at = memmem(at, output.size - (size_t)(at - text), STATUS_MARK, mark_size));) {
        unsigned long id = strtoul(at + mark_size, &at, 10);
        int64_t value = strtoll(at, &at, 10);

        if (id >= CALL_LIMIT)
            continue;

        struct observed_status *status = &statuses->by_id[id];

        if (is_noise) {
            status->has_noise = true;
            status->for_noise = value;
        } else if (value != status->for_noise && depth > status->depth &&
                   depth >= statuses->noise_depth) {
            status->for_deepest = value;
            status->depth = depth;
        }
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

static void apply(const struct observed_status *status, const struct api *api, struct call *call)
{
    const struct type *type = call->function->type->target;
    int64_t good = status->for_deepest, bad = status->for_noise;

    /* What only sets things up has no reason to fail. */
    if (call->is_constructor) {
        good = status->for_noise;
        bad = !good;
    } else if (!status->depth) {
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
        if (call->id < CALL_LIMIT && statuses->by_id[call->id].has_noise &&
            call->failure == FAILS_UNKNOWN)
            apply(&statuses->by_id[call->id], api, call);
}
