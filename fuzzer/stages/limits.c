#include "fuzzer/stages/limits.h"

#include <stdlib.h>
#include <string.h>

static int by_slot(const void *a, const void *b)
{
    return ORDER(FEATURE_SLOT(*(const uint32_t *)a), FEATURE_SLOT(*(const uint32_t *)b));
}

static bool has_slot(const index_array *features, uint32_t feature)
{
    return features->count &&
           bsearch(&feature, features->items, features->count, sizeof feature, by_slot);
}

/* Near a change, a known limit is tried with further pieces too. */
uint32_t limits_choose(struct table *efforts, const struct search *search,
                       const index_array *before, const struct grown *grown)
{
    array_each(feature, &grown->features) {
        uint32_t slot = FEATURE_SLOT(*feature);
        uint32_t effort = table_get(efforts, slot);
        bool is_wanted = search->corpus.pool->seen[SEEN_ALL][slot]
                             ? slot_is_near(search, slot, NEARNESS_FUNCTION)
                             : slot < COUNTER_LIMIT;

        effort = effort == NONE ? 0 : effort;
        if (!is_wanted || effort >= LIMIT_EFFORT || has_slot(before, *feature))
            continue;
        table_put(efforts, slot, effort + 1 + (uint32_t)grown->size / USUAL_MAX_SIZE);
        return *feature;
    }
    return NONE;
}

/* A piece of several bytes may step over the limit, so a copy is taken out a byte at a time. */
static int shave(struct grown *grown, struct turn *turn, size_t copy_size, struct error *error)
{
    struct bytes entry = turn->request.test.input;
    struct run run;
    size_t at = 0;
    int status = 1;

    while (at < MIN(entry.size, grown->size) && entry.data[at] == grown->data[at])
        at++;
    for (size_t i = 1; i < MIN(copy_size, (size_t)WIDEST_FIELD) && at < grown->size && status > 0;
         i++) {
        memmove(grown->data + at, grown->data + at + 1, --grown->size - at);
        status = grown_run(grown, turn, &run, error);
    }
    return MIN(status, 0);
}

int limits_bisect(struct grown *grown, struct turn *turn, struct mutator piece, uint32_t feature,
                  struct range copies, struct error *error)
{
    struct run run;
    size_t size_below = 0;
    int status = 1;

    while (copies.count > 1 && status > 0) {
        uint32_t half = copies.count / 2;

        status = grown_run_copies(grown, turn, piece, copies.first + half, &run, error);
        copies = has_slot(&grown->features, feature)
                     ? (struct range){copies.first, half}
                     : (struct range){copies.first + half, copies.count - half};
    }
    if (status <= 0)
        return status;
    for (uint32_t end = MAX(copies.first, 1U); end <= copies.first + 1; end++) {
        size_below = grown->size;
        if ((status = grown_run_copies(grown, turn, piece, end, &run, error)) <= 0)
            return status;
        if (grown_keep_if_new(grown, turn, error) < 0)
            return -1;
    }
    return copies.first ? shave(grown, turn, grown->size - size_below, error) : 0;
}
