#include "tracer/pt/walk.h"

#if HAVE_LIBIPT

#include <intel-pt.h>

/* What the last FUP packet began. */
enum detour {
    DETOUR_NONE,
    DETOUR_BEGUN,     /* the next packet says where it leads */
    DETOUR_SUSPENDED, /* into the kernel, which mostly returns to the same place */
};

struct walker {
    struct flow_graph *graph;
    struct decoding result;
    uint32_t node;    /* NONE while nothing is traced */
    uint64_t last_ip; /* that addresses are compressed against */
    /* The processor may hold back a TIP until it has filled a TNT packet with later ways. */
    uint64_t ways;
    unsigned way_count;
    enum detour detour;
    uint64_t detour_start;
    bool in_status; /* between PSB and PSBEND */
    bool skips_fup; /* the next one only says where a transaction began or ended */
};

static inline void spend_ways(struct walker *walker)
{
    while (walker->way_count && walker->graph->nodes.items[walker->node].kind == NODE_CONDITION) {
        unsigned count = MIN(walker->way_count, (unsigned)STRIDE_BITS);
        uint32_t ways =
            (uint32_t)(walker->ways >> (walker->way_count - count)) & ((1U << count) - 1);
        const struct stride *stride =
            flow_graph_stride(walker->graph, walker->node, 1U << count | ways);

        walker->node = stride->to;
        walker->way_count -= count - stride->ways_left;
    }
}

/* The functions that take packets return false if the walk has lost its place. */

static inline bool take_ways(struct walker *walker, uint64_t ways, unsigned count)
{
    if (walker->node == NONE || walker->way_count || walker->detour)
        return !count;
    walker->ways = ways;
    walker->way_count = count;
    walker->result.conditions += count;
    spend_ways(walker);
    return true;
}

/* Returns whether the packet has an address, which is then `last_ip`. */
static inline bool expand_address(struct walker *walker, const struct pt_packet_ip *packet)
{
    static const uint8_t kept_above[8] = {
        [pt_ipc_update_16] = 16, [pt_ipc_update_32] = 32, [pt_ipc_update_48] = 48};
    unsigned shift = kept_above[packet->ipc & 7];

    if (shift)
        walker->last_ip = walker->last_ip >> shift << shift | packet->ip;
    else if (packet->ipc == pt_ipc_sext_48)
        walker->last_ip = (uint64_t)((int64_t)(packet->ip << 16) >> 16);
    else if (packet->ipc == pt_ipc_full)
        walker->last_ip = packet->ip;
    return packet->ipc != pt_ipc_suppressed;
}

static inline uint32_t follow_indirect(struct flow_graph *graph, uint32_t from, uint64_t target)
{
    struct node *node = &graph->nodes.items[from];

    for (int i = 0; i < WAYS; i++)
        if (node->exits[i] == target && node->next[i] != NONE)
            return node->next[i];

    uint32_t next = flow_graph_node(graph, target);

    node = &graph->nodes.items[from];
    node->exits[1] = node->exits[0];
    node->next[1] = node->next[0];
    node->exits[0] = target;
    return node->next[0] = next;
}

/* The current node will not be resumed. */
static bool end_detour(struct walker *walker)
{
    walker->detour = DETOUR_NONE;
    return flow_graph_count_part(walker->graph, walker->node, walker->detour_start);
}

static inline bool take_target(struct walker *walker, bool has_address)
{
    struct flow_graph *graph = walker->graph;

    if (walker->node == NONE || !has_address || walker->detour == DETOUR_SUSPENDED)
        return false;
    if (walker->detour) {
        bool fits = end_detour(walker);

        walker->node = flow_graph_node(graph, walker->last_ip);
        return fits;
    }
    if (graph->nodes.items[walker->node].kind != NODE_INDIRECT)
        return false;
    flow_graph_count_node(graph, walker->node);
    walker->node = follow_indirect(graph, walker->node, walker->last_ip);
    spend_ways(walker);
    return true;
}

/* A branch of any kind may leave the addresses that a filter traces, and then gives its target. */
static bool leave_filter(struct walker *walker, uint64_t target)
{
    struct flow_graph *graph = walker->graph;
    const struct node *node = &graph->nodes.items[walker->node];

    if (node->kind == NODE_INDIRECT && node->exits[0] == target) {
        flow_graph_count_node(graph, walker->node);
        return true;
    }
    if (node->has_direct_branch && flow_graph_count_part(graph, walker->node, target))
        return true;
    if (node->kind == NODE_INDIRECT) {
        flow_graph_count_node(graph, walker->node);
        follow_indirect(graph, walker->node, target);
        return true;
    }
    return node->kind == NODE_CONDITION &&
           (target == node->exits[WAY_TAKEN] || target == node->exits[WAY_FALL]) &&
           take_ways(walker, target == node->exits[WAY_TAKEN], 1);
}

static bool take_disable(struct walker *walker, bool has_address)
{
    if (walker->node == NONE || walker->way_count || walker->detour == DETOUR_SUSPENDED)
        return false;
    if (walker->detour) {
        walker->detour = DETOUR_SUSPENDED;
        return true;
    }

    bool fits = has_address ? leave_filter(walker, walker->last_ip)
                            : walker->graph->nodes.items[walker->node].kind == NODE_INDIRECT;

    if (!has_address)
        flow_graph_count_node(walker->graph, walker->node);
    walker->node = NONE;
    return fits;
}

/* Some processors give an address after PSB although tracing is off, and then enable it there. */
static bool take_enable(struct walker *walker, bool has_address)
{
    bool fits = has_address && !walker->way_count && walker->detour != DETOUR_BEGUN;

    if (walker->detour == DETOUR_SUSPENDED && walker->last_ip == walker->detour_start) {
        walker->detour = DETOUR_NONE;
        return fits;
    }
    if (walker->detour)
        fits &= end_detour(walker);
    else if (walker->node != NONE)
        fits &= walker->graph->nodes.items[walker->node].start == walker->last_ip;
    walker->node = flow_graph_node(walker->graph, walker->last_ip);
    return fits;
}

static bool take_source(struct walker *walker, bool has_address)
{
    bool is_news = !walker->in_status && !walker->skips_fup;

    walker->skips_fup &= walker->in_status;
    if (!has_address || walker->way_count)
        return false;
    /* That is how a trace begins, and how it goes on after an overflow. */
    if (walker->node == NONE) {
        walker->node = flow_graph_node(walker->graph, walker->last_ip);
    } else if (is_news) {
        if (walker->detour)
            return false;
        walker->detour = DETOUR_BEGUN;
        walker->detour_start = walker->last_ip;
    }
    return true;
}

static void take_overflow(struct walker *walker)
{
    if (walker->detour)
        end_detour(walker);
    *walker =
        (struct walker){walker->graph, {TRACE_PARTIAL, walker->result.conditions}, .node = NONE};
}

static bool take_packet(struct walker *walker, const struct pt_packet *packet)
{
    switch (packet->type) {
    case ppt_tnt_8:
    case ppt_tnt_64:
        return take_ways(walker, packet->payload.tnt.payload, packet->payload.tnt.bit_size);
    case ppt_tip:
        return take_target(walker, expand_address(walker, &packet->payload.ip));
    case ppt_tip_pge:
        return take_enable(walker, expand_address(walker, &packet->payload.ip));
    case ppt_tip_pgd:
        return take_disable(walker, expand_address(walker, &packet->payload.ip));
    case ppt_fup:
        return take_source(walker, expand_address(walker, &packet->payload.ip));
    case ppt_psb:
        walker->last_ip = 0;
        walker->in_status = true;
        return true;
    case ppt_psbend:
        walker->in_status = false;
        return true;
    case ppt_ovf:
        take_overflow(walker);
        return true;
    case ppt_mode:
        if (packet->payload.mode.leaf == pt_mol_exec)
            return pt_get_exec_mode(&packet->payload.mode.bits.exec) == ptem_64bit;
        walker->skips_fup =
            !walker->in_status && !packet->payload.mode.bits.tsx.abrt && walker->node != NONE;
        return true;
    default:
        return true;
    }
}

/*
 * Nearly all packets are padding, short TNTs and TIPs, and a call into libipt for each would take
 * longer than the walk. Takes those from `*at` on, and stops at any other or near the end.
 */
static bool take_common_packets(struct walker *walker, struct bytes trace, size_t *at)
{
    enum {
        PAD = 0,
        ESCAPE = 2,
        TIP = 0x0d,
        TIP_MASK = 0x1f
    };
    static const uint8_t address_sizes[8] = {
        [pt_ipc_update_16] = 2, [pt_ipc_update_32] = 4, [pt_ipc_sext_48] = 6};
    const uint8_t *next = trace.data + *at, *end = trace.data + trace.size;
    bool fits = true;

    for (; fits && end - next > 8; next++) {
        unsigned first = *next, size = address_sizes[first >> 5];

        if (first == PAD)
            continue;
        if (!(first & 1) && first != ESCAPE) {
            fits = take_ways(walker, first >> 1, 30 - (unsigned)__builtin_clz(first));
        } else if ((first & TIP_MASK) == TIP && size) {
            struct pt_packet_ip address = {.ipc = first >> 5};

            memcpy(&address.ip, next + 1, sizeof address.ip);
            address.ip &= UINT64_MAX >> (64 - 8 * size);
            fits = take_target(walker, expand_address(walker, &address));
            next += size;
        } else {
            break;
        }
    }
    *at = (size_t)(next - trace.data);
    return fits;
}

static bool take_packets(struct walker *walker, struct pt_packet_decoder *decoder,
                         struct bytes trace, size_t at)
{
    struct pt_packet packet;

    for (; take_common_packets(walker, trace, &at); at += packet.size) {
        int status = pt_pkt_sync_set(decoder, at);

        if (status < 0 || (status = pt_pkt_next(decoder, &packet, sizeof packet)) < 0)
            return status == -pte_eos;
        if (!take_packet(walker, &packet))
            break;
    }
    return false;
}

static bool walk(struct walker *walker, struct pt_packet_decoder *decoder, struct bytes trace)
{
    uint64_t start = 0;

    if (pt_pkt_sync_forward(decoder) < 0 || pt_pkt_get_offset(decoder, &start) < 0 ||
        !take_packets(walker, decoder, trace, start))
        return false;
    /* A thread's last act is always to enter the kernel. */
    if (lacks_start(trace, start) || (walker->node != NONE && walker->detour != DETOUR_SUSPENDED))
        walker->result.state = TRACE_PARTIAL;
    return !walker->detour || end_detour(walker);
}

struct decoding walk_trace(struct flow_graph *graph, struct bytes trace, uint8_t *slots)
{
    struct pt_config config = {sizeof config, (uint8_t *)trace.data,
                               .end = (uint8_t *)trace.data + trace.size};
    struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);
    struct walker walker = {graph, .node = NONE};

    if (!decoder || !walk(&walker, decoder, trace))
        walker.result.state = TRACE_BROKEN;
    flow_graph_settle(graph, walker.result.state == TRACE_BROKEN ? NULL : slots);
    pt_pkt_free_decoder(decoder);
    return walker.result;
}

#else

struct decoding walk_trace(struct flow_graph *graph, struct bytes trace, uint8_t *slots)
{
    (void)graph, (void)trace, (void)slots;
    return (struct decoding){TRACE_BROKEN, 0};
}

#endif
