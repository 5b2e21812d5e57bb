#include "fuzzer/triage/routes.h"

#include <stdlib.h>

#include "fuzzer/exec/observations.h"

enum reason {
    NEW_CHANGED_EDGE,
    NEW_FRAME_IN_CHANGE, /* "in change": the run went through changed code */
    NEW_FRAME,
    NEW_EDGE_IN_CHANGE,
    NEW_ROUTE, /* of frames that are all known */
    NEW_EDGE,
    SAMPLE_IN_CHANGE,
    NO_REASON,
};

/* What the keys of `seen` stand for. */
enum mark {
    MARK_EDGE,
    MARK_FRAME,
    MARK_ROUTE,
};

static const uint8_t quotas[NO_REASON] = {64, 32, 32, 8, 8, 2, 8};
/* Each replay of one of these takes seconds. */
static const uint8_t quotas_of_breaches[NO_REASON] = {4, 2, 2, 1, 0, 1, 0};

void footprint_read(struct footprint *footprint, const struct executor *executor,
                    struct indexes changed, uint64_t lot)
{
    index_array *edges = &footprint->edges;
    const uint8_t *counts = executor_counts(executor);

    executor_features(executor, edges);
    array_each(item, edges)
        *item = FEATURE_SLOT(*item);
    while (edges->count && edges->items[edges->count - 1] >= COUNTER_LIMIT)
        edges->count--;
    footprint->changed.count = 0;
    for (uint32_t i = 0; i < changed.count; i++)
        if (counts[changed.items[i]])
            array_push(&footprint->changed, changed.items[i]);
    footprint->lot = lot;
}

void footprint_free(struct footprint *footprint)
{
    array_free(&footprint->edges);
    array_free(&footprint->changed);
}

static uint64_t key_of(const struct fault *fault, enum mark mark, uint64_t value)
{
    return hash_combine(hash_combine(fault->bug, mark), value);
}

/* A run that is stopped may be on any line of its loop. */
static uint64_t place_of(const struct fault *fault, const struct frame *frame)
{
    bool is_stopped_here =
        fault->outcome >= OUTCOME_TIMEOUT && frame == fault->stack.items + fault->site;

    return (uint64_t)frame->own << 32 | (is_stopped_here ? 0 : frame->line);
}

uint64_t route_of(const struct fault *fault)
{
    struct table places = {0};
    uint64_t sum = 0;

    /* A set of places is the same at any depth of a recursion. */
    array_each(frame, &fault->stack)
        if (frame->own != NONE && table_add(&places, place_of(fault, frame)))
            sum += hash_combine(0, place_of(fault, frame));
    table_free(&places);
    return key_of(fault, MARK_ROUTE, sum);
}

static bool has_new_frame(const struct routes *routes, const struct fault *fault)
{
    array_each(frame, &fault->stack)
        if (frame->own != NONE &&
            table_get(&routes->seen, key_of(fault, MARK_FRAME, place_of(fault, frame))) == NONE)
            return true;
    return false;
}

static bool has_new_edge(const struct routes *routes, const struct fault *fault,
                         const index_array *edges)
{
    array_each(edge, edges)
        if (table_get(&routes->seen, key_of(fault, MARK_EDGE, *edge)) == NONE)
            return true;
    return false;
}

static uint32_t times_used(const struct routes *routes, const struct fault *fault,
                           enum reason reason)
{
    uint32_t count = table_get(&routes->used, hash_combine(fault->bug, reason));

    return count == NONE ? 0 : count;
}

static bool applies(const struct routes *routes, const struct fault *fault,
                    const struct footprint *footprint, enum reason reason)
{
    bool is_in_change = footprint->changed.count != 0;

    switch (reason) {
    case NEW_CHANGED_EDGE:
        return has_new_edge(routes, fault, &footprint->changed);
    case NEW_FRAME_IN_CHANGE:
    case NEW_FRAME:
        return (is_in_change || reason == NEW_FRAME) && has_new_frame(routes, fault);
    case NEW_EDGE_IN_CHANGE:
    case NEW_EDGE:
        return (is_in_change || reason == NEW_EDGE) &&
               has_new_edge(routes, fault, &footprint->edges);
    case NEW_ROUTE:
        return table_get(&routes->seen, route_of(fault)) == NONE;
    default:
        /* Each is three times as rare as the last, so they spread over the whole campaign. */
        for (uint64_t lot = footprint->lot, left = times_used(routes, fault, reason); left;
             left--, lot /= 3)
            is_in_change &= lot % 3 == 0;
        return is_in_change;
    }
}

static enum reason reason_to_keep(const struct routes *routes, const struct fault *fault,
                                  const struct footprint *footprint)
{
    const uint8_t *quota = fault->outcome >= OUTCOME_TIMEOUT ? quotas_of_breaches : quotas;
    enum reason reason = 0;

    while (reason < NO_REASON && (times_used(routes, fault, reason) >= quota[reason] ||
                                  !applies(routes, fault, footprint, reason)))
        reason++;
    return reason;
}

bool routes_want(const struct routes *routes, const struct fault *fault,
                 const struct footprint *footprint)
{
    return reason_to_keep(routes, fault, footprint) != NO_REASON;
}

bool routes_add(struct routes *routes, const struct fault *fault, const struct footprint *footprint)
{
    enum reason reason = reason_to_keep(routes, fault, footprint);

    if (reason == NO_REASON)
        return false;
    table_put(&routes->used, hash_combine(fault->bug, reason),
              times_used(routes, fault, reason) + 1);
    table_add(&routes->seen, route_of(fault));
    array_each(frame, &fault->stack)
        table_add(&routes->seen, key_of(fault, MARK_FRAME, place_of(fault, frame)));
    array_each(edge, &footprint->edges)
        table_add(&routes->seen, key_of(fault, MARK_EDGE, *edge));
    return true;
}

void routes_free(struct routes *routes)
{
    table_free(&routes->seen);
    table_free(&routes->used);
}
