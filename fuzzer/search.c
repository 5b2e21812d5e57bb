#include "fuzzer/search.h"

#include <string.h>

#include "fuzzer/exec/guidance.h"

bool names_include(const char *list, const char *name, size_t length)
{
    for (size_t size; *list; list += size + (list[size] != '\0'))
        if ((size = strcspn(list, ",")) == length && strncmp(list, name, length) == 0)
            return true;
    return false;
}

bool search_uses(const struct search *search, const char *name)
{
    array_each(list, &search->options->without)
        if (names_include(*list, name, strlen(name)))
            return false;
    return true;
}

uint32_t search_runs_left(const struct search *search, uint32_t wanted)
{
    uint64_t limit = search->options->run_limit;

    return (uint32_t)MIN(wanted, limit - MIN(search_runs(search), limit));
}

bool search_has_yet_to_reach(const struct search *search)
{
    /* Runs that crash count no hits, but the figure of reached blocks is renewed by the clock. */
    return executor_watched(search->executor).count &&
           (search_counts_runs(search) || !search->stats.patch.reached) &&
           search->stats.patch_hits == search->earlier_patch_hits;
}

bool search_is_interrupted(const struct search *search)
{
    return search->options->interrupted && *search->options->interrupted;
}

bool search_is_cut_short(const struct search *search)
{
    const struct campaign_listener *listener = &search->options->listener;

    return search_is_interrupted(search) ||
           (search->options->stop_on_finding &&
            (search->stats.findings || search->others_have_found)) ||
           (listener->has_enough && listener->has_enough(listener->context));
}

bool search_is_over(const struct search *search)
{
    return search_is_cut_short(search) || (search->deadline && clock_now() >= search->deadline);
}
