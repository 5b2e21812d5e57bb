#include "runtime/injection.h"

#include <errno.h>
#include <string.h>

#include "common/base/hash.h"
#include "runtime/callers.h"
#include "runtime/channel.h"

static uint32_t calls_at_site;

void injection_begin_request(void)
{
    calls_at_site = 0;
}

/* Names alone, so that the site means the same in another build of the program. */
static uint64_t site_of(const struct own_frame *frames, uint32_t depth)
{
    uint64_t site = 0;

    for (uint32_t i = 0; i < MIN(depth, CALLERS_NAMED); i++)
        site = hash_combine(site, channel.requests->checks.symbols[frames[i].symbol].name);
    return site;
}

static void list_call(void)
{
    struct check_results *results = &channel.results->checks;
    uint32_t index = __atomic_fetch_add(&results->call_count, 1, __ATOMIC_RELAXED);

    if (index >= LISTED_CALL_LIMIT)
        return;

    struct listed_call *call = &results->calls[index];
    uint32_t depth = callers_list(call->frames, CALLERS_LISTED);

    call->depth = depth;
    call->site = site_of(call->frames, depth);
}

static bool is_chosen(const struct injection *injection)
{
    struct own_frame frames[CALLERS_NAMED];

    return site_of(frames, callers_list(frames, CALLERS_NAMED)) == injection->site &&
           __atomic_add_fetch(&calls_at_site, 1, __ATOMIC_RELAXED) == injection->call;
}

bool injection_strikes(const char *function, const void *return_address, int code)
{
    const struct check_requests *checks = &channel.requests->checks;
    struct check_results *results = &channel.results->checks;
    bool is_pending = calls_at_site < checks->injection.call;

    /* The runtime's own calls come this way too. */
    if ((!checks->lists_calls && !is_pending) || !callers_include(return_address))
        return false;
    if (checks->lists_calls)
        list_call();
    if (!is_pending || !is_chosen(&checks->injection))
        return false;
    callers_record(&results->failed_call);
    strncpy(results->failed_function, function, sizeof results->failed_function - 1);
    errno = code;
    return true;
}
