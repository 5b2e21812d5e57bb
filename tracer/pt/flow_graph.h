/*
 * The program as Intel PT sees it, built as traces need it and kept from run to run.
 *
 * A *node* runs from an address, through direct jumps and calls, to the next instruction about
 * which the trace has something to say. A *stride* is where a node leads for up to six conditional
 * jumps, which is what one short TNT packet holds. So a packet costs one look-up and one increment,
 * and slots are counted once at the end, for each stride and node that was used.
 */
#ifndef GIMLET_TRACER_PT_FLOW_GRAPH_H
#define GIMLET_TRACER_PT_FLOW_GRAPH_H

#include "tracer/pt/decoding.h"

enum {
    STRIDE_BITS = 6,
    /* The *code* of some ways is a 1 followed by a bit for each, oldest first, set if taken. */
    STRIDE_CODES = 2 << STRIDE_BITS,
};

enum node_kind {
    NODE_CONDITION,
    NODE_INDIRECT, /* the trace gives an address, or ends until the kernel returns */
    NODE_UNKNOWN,  /* the code cannot be read, or loops for ever */
};

struct node {
    uint32_t strides; /* its first, or NONE */
    uint32_t times;   /* that it was run to its end, not counting strides */
    uint8_t kind;
    bool has_direct_branch;
    uint32_t next[WAYS]; /* NONE until needed. After an indirect branch, the last two targets */
    uint64_t exits[WAYS];
    uint64_t start;
    uint32_t edge_slots[WAYS];
    struct range slots;
};

struct stride {
    uint32_t times;
    uint32_t to : 28;
    uint32_t ways_left : 3; /* that were not used, because `to` is no condition */
    uint32_t is_known : 1;
};

struct stride_use {
    uint32_t node, code;
};

/* Set `reader`, and zero the rest. */
struct flow_graph {
    struct code_reader *reader;
    ARRAY(struct node) nodes;
    ARRAY(struct stride) strides;
    index_array slots;
    struct table node_by_start;
    /* What the current trace has used: */
    ARRAY(struct stride_use) strides_used;
    index_array nodes_used, extra_slots;
};

/* The graph can be used again afterwards. */
void flow_graph_clear(struct flow_graph *graph);

/* These may move the nodes and strides. */
uint32_t flow_graph_node(struct flow_graph *graph, uint64_t start);
/* Counts a condition's stride for the first time in this trace, and returns it. */
const struct stride *flow_graph_first_stride(struct flow_graph *graph, uint32_t node,
                                             uint32_t code);
/* Counts a node up to an address. Returns false, and counts nothing, if that is not on its way. */
bool flow_graph_count_part(struct flow_graph *graph, uint32_t node, uint64_t stop);
/* Ends a trace. Adds its counts to `slots`, unless that is NULL. */
void flow_graph_settle(struct flow_graph *graph, uint8_t *slots);

static inline const struct stride *flow_graph_stride(struct flow_graph *graph, uint32_t node,
                                                     uint32_t code)
{
    uint32_t first = graph->nodes.items[node].strides;

    if (first == NONE || !graph->strides.items[first + code].times)
        return flow_graph_first_stride(graph, node, code);
    graph->strides.items[first + code].times++;
    return &graph->strides.items[first + code];
}

static inline void flow_graph_count_node(struct flow_graph *graph, uint32_t node)
{
    if (!graph->nodes.items[node].times++)
        array_push(&graph->nodes_used, node);
}

#endif
