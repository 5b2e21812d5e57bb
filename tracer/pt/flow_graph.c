#include "tracer/pt/flow_graph.h"

#include <stdlib.h>

enum {
    LONGEST_NODE = 1 << 16, /* in instructions */
    /* Past either, the graph is built afresh for the next trace. */
    NODE_LIMIT = 1 << 20,
    STRIDE_LIMIT = 1 << 24,
};

#define NO_STOP UINT64_MAX

void flow_graph_clear(struct flow_graph *graph)
{
    array_free(&graph->nodes);
    array_free(&graph->strides);
    array_free(&graph->slots);
    table_free(&graph->node_by_start);
    array_free(&graph->strides_used);
    array_free(&graph->nodes_used);
    array_free(&graph->extra_slots);
}

static void end_node(const struct flow_graph *graph, struct node *node,
                     const struct x86_instruction *last)
{
    if (last->flow == FLOW_CONDITION || last->flow == FLOW_COUNT) {
        node->kind = NODE_CONDITION;
        node->exits[WAY_TAKEN] = last->target;
        node->exits[WAY_FALL] = last->address + last->size;
        slots_of_condition(graph->reader->image, last->address, node->edge_slots);
    } else {
        node->kind = NODE_INDIRECT;
    }
}

/* Appends the slots on the node's way, and completes it. Returns true if it came to `stop` first.
 */
static bool follow(struct flow_graph *graph, struct node *node, uint64_t stop, index_array *slots)
{
    uint64_t at = node->start, stretch = at;
    struct x86_instruction instruction;

    node->kind = NODE_UNKNOWN;
    for (uint32_t i = 0; i < LONGEST_NODE && at != stop && node->kind == NODE_UNKNOWN &&
                         x86_decode(code_reader_at(graph->reader, at), at, &instruction);
         i++) {
        at += instruction.size;
        if (instruction.flow == FLOW_CALL || instruction.flow == FLOW_JUMP) {
            slots_of_stretch(graph->reader->image, (struct extent){stretch, at - stretch}, slots);
            node->has_direct_branch = true;
            stretch = at = instruction.target;
        } else if (instruction.flow != FLOW_NEXT) {
            end_node(graph, node, &instruction);
        }
    }
    slots_of_stretch(graph->reader->image, (struct extent){stretch, at - stretch}, slots);
    return at == stop && node->kind == NODE_UNKNOWN;
}

uint32_t flow_graph_node(struct flow_graph *graph, uint64_t start)
{
    uint32_t index = table_get(&graph->node_by_start, start), first = graph->slots.count;

    if (index != NONE)
        return index;

    struct node node = {.strides = NONE, .next = {NONE, NONE}, .start = start};

    follow(graph, &node, NO_STOP, &graph->slots);
    if (node.kind == NODE_UNKNOWN)
        graph->slots.count = first;
    node.slots = (struct range){first, graph->slots.count - first};
    table_put(&graph->node_by_start, start, graph->nodes.count);
    array_push(&graph->nodes, node);
    return graph->nodes.count - 1;
}

bool flow_graph_count_part(struct flow_graph *graph, uint32_t node, uint64_t stop)
{
    struct node part = {.start = graph->nodes.items[node].start};
    uint32_t before = graph->extra_slots.count;

    if (follow(graph, &part, stop, &graph->extra_slots))
        return true;
    graph->extra_slots.count = before;
    return false;
}

static void count_slots(const struct flow_graph *graph, uint32_t node, uint32_t times,
                        uint8_t *slots)
{
    range_each(i, graph->nodes.items[node].slots)
        count_slot(slots, graph->slots.items[i], times);
}

/* Goes the ways of a code. Unless `slots` is NULL, counts what it passes that many times. */
static struct stride go_ways(struct flow_graph *graph, uint32_t node, uint32_t code, uint32_t times,
                             uint8_t *slots)
{
    unsigned left = 31 - (unsigned)__builtin_clz(code);

    while (left && graph->nodes.items[node].kind == NODE_CONDITION) {
        enum way way = code >> --left & 1 ? WAY_TAKEN : WAY_FALL;
        uint32_t next = graph->nodes.items[node].next[way];

        if (next == NONE) {
            next = flow_graph_node(graph, graph->nodes.items[node].exits[way]);
            graph->nodes.items[node].next[way] = next;
        }
        if (slots)
            count_slots(graph, node, times, slots);
        if (slots && graph->nodes.items[node].edge_slots[way] != NONE)
            count_slot(slots, graph->nodes.items[node].edge_slots[way], times);
        node = next;
    }
    return (struct stride){0, node & 0xfffffff, left & 7, true};
}

const struct stride *flow_graph_first_stride(struct flow_graph *graph, uint32_t node, uint32_t code)
{
    if (graph->nodes.items[node].strides == NONE) {
        graph->nodes.items[node].strides = graph->strides.count;
        for (int i = 0; i < STRIDE_CODES; i++)
            array_push(&graph->strides, {0});
    }

    struct stride *stride = &graph->strides.items[graph->nodes.items[node].strides + code];

    if (!stride->is_known)
        *stride = go_ways(graph, node, code, 0, NULL);
    stride->times = 1;
    array_push(&graph->strides_used, {node, code});
    return stride;
}

void flow_graph_settle(struct flow_graph *graph, uint8_t *slots)
{
    array_each(use, &graph->strides_used) {
        struct stride *stride =
            &graph->strides.items[graph->nodes.items[use->node].strides + use->code];

        if (slots)
            go_ways(graph, use->node, use->code, stride->times, slots);
        stride->times = 0;
    }
    array_each(node, &graph->nodes_used) {
        if (slots)
            count_slots(graph, *node, graph->nodes.items[*node].times, slots);
        graph->nodes.items[*node].times = 0;
    }
    array_each(slot, &graph->extra_slots)
        if (slots)
            count_slot(slots, *slot, 1);
    graph->strides_used.count = graph->nodes_used.count = graph->extra_slots.count = 0;
    if (graph->nodes.count > NODE_LIMIT || graph->strides.count > STRIDE_LIMIT)
        flow_graph_clear(graph);
}
