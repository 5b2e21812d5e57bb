#include "tracer/pt/full_decoder.h"

#include <stdlib.h>
#include <string.h>

#if HAVE_LIBIPT

#include <cpuid.h>
#include <intel-pt.h>

#include "common/base/hash.h"

enum {
    /* libipt can go on for ever without using up any trace. */
    STEPS_PER_PACKET = 1 << 16,
    /* Without a limit, libipt maps a file anew each time that the trace enters it. */
    MAPPED_FILE_LIMIT = 1 << 30,
};

struct pass {
    struct full_decoder *decoder;
    const struct image *image;
    struct pt_block_decoder *blocks;
    uint8_t *slots;
    struct decoding result;
    /* libipt runs ahead through code that needs no packet. That counts once a packet confirms it.
     */
    index_array unconfirmed;
    struct pt_block last; /* `ninsn` is 0 unless the way out of it is still to be seen */
    bool is_tracing;
    uint64_t offset;
    uint64_t last_tnt_end;
    uint32_t idle_steps;
};

void full_decoder_clear(struct full_decoder *decoder)
{
    pt_image_free(decoder->code);
    pt_iscache_free(decoder->files);
    array_free(&decoder->hidden_edges);
    table_free(&decoder->edges_seen);
    *decoder = (struct full_decoder){.reader = decoder->reader};
}

static int read_code(uint8_t *to, size_t size, const struct pt_asid *space, uint64_t address,
                     void *reader)
{
    struct bytes code = code_reader_at(reader, address);

    (void)space;
    if (!code.size)
        return -pte_nomap;
    memcpy(to, code.data, MIN(size, code.size));
    return (int)MIN(size, code.size);
}

/* libipt caches its work only for code that it reads from files itself. */
static void describe_code(struct full_decoder *decoder)
{
    decoder->files = pt_iscache_alloc(NULL);
    decoder->code = pt_image_alloc(NULL);
    pt_iscache_set_limit(decoder->files, MAPPED_FILE_LIMIT);
    pt_image_set_callback(decoder->code, read_code, decoder->reader);
    array_each(mapping, &decoder->reader->image->code) {
        int section = mapping->path[0] != '/'
                          ? -1
                          : pt_iscache_add_file(decoder->files, mapping->path, mapping->offset,
                                                mapping->extent.size, mapping->extent.address);

        if (section > 0)
            pt_image_add_cached(decoder->code, decoder->files, section, NULL);
    }
}

/* libipt knows only the processors of its day, and later ones have this erratum too. */
static struct pt_errata find_errata(void)
{
    static struct pt_errata errata;
    unsigned eax = 0, ebx, ecx, edx;

    /* CPUID is slow in a virtual machine, so it is asked once. */
    if (errata.bdm70)
        return errata;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);

    const struct pt_cpu cpu = {pcv_intel, eax >> 8 & 15,
                               (uint8_t)((eax >> 4 & 15) | (eax >> 12 & 0xf0)), eax & 15};

    pt_cpu_errata(&errata, &cpu);
    errata.bdm70 = 1;
    return errata;
}

struct pt_block_decoder *full_decoder_open(struct full_decoder *decoder, struct bytes trace,
                                           bool ends_at_branches)
{
    struct pt_config config = {sizeof config, (uint8_t *)trace.data,
                               (uint8_t *)trace.data + trace.size, .errata = find_errata()};

    config.flags.variant.block.end_on_call = ends_at_branches;
    config.flags.variant.block.end_on_jump = ends_at_branches;
    if (!decoder->code)
        describe_code(decoder);

    struct pt_block_decoder *blocks = pt_blk_alloc_decoder(&config);

    if (blocks && decoder->code)
        pt_blk_set_image(blocks, decoder->code);
    return blocks;
}

static void confirm(struct pass *pass)
{
    array_each(slot, &pass->unconfirmed)
        count_slot(pass->slots, *slot, 1);
    pass->unconfirmed.count = 0;
}

static void lose_place(struct pass *pass)
{
    pass->unconfirmed.count = pass->last.ninsn = 0;
    pass->result.state = TRACE_PARTIAL;
}

static void note_hidden_edge(struct pass *pass, struct hidden_edge edge)
{
    if (image_module_at(pass->image, edge.from) &&
        table_add(&pass->decoder->edges_seen, hash_combine(hash_combine(0, edge.from), edge.to)))
        array_push(&pass->decoder->hidden_edges, edge);
}

/* The last block has led to this address. */
static void arrive(struct pass *pass, uint64_t address)
{
    uint64_t from = pass->last.end_ip;
    bool branches = pass->last.ninsn && pass->last.iclass != ptic_other;
    struct x86_instruction branch;
    uint32_t slots[WAYS];

    pass->last.ninsn = 0;
    if (!branches || !x86_decode(code_reader_at(pass->decoder->reader, from), from, &branch) ||
        branch.flow == FLOW_NEXT || branch.flow == FLOW_CALL || branch.flow == FLOW_JUMP)
        return;
    confirm(pass);
    if (!x86_is_direct_jump(branch.flow)) {
        note_hidden_edge(pass, (struct hidden_edge){from, address});
        return;
    }

    enum way way = address == branch.target ? WAY_TAKEN : WAY_FALL;

    pass->result.conditions++;
    slots_of_condition(pass->image, from, slots);
    if (slots[way] != NONE)
        count_slot(pass->slots, slots[way], 1);
}

static void take_block(struct pass *pass, const struct pt_block *block)
{
    if (!block->ninsn)
        return;
    arrive(pass, block->ip);
    slots_of_stretch(pass->image, (struct extent){block->ip, block->end_ip + 1 - block->ip},
                     &pass->unconfirmed);
    pass->last = *block;
    pass->is_tracing = true;
}

static void take_event(struct pass *pass, const struct pt_event *event)
{
    switch (event->type) {
    case ptev_disabled:
        if (!event->ip_suppressed)
            arrive(pass, event->variant.disabled.ip);
        break;
    case ptev_async_disabled:
        arrive(pass, event->variant.async_disabled.at);
        break;
    case ptev_async_branch:
        arrive(pass, event->variant.async_branch.from);
        break;
    case ptev_overflow:
        lose_place(pass);
        return;
    default:
        pass->is_tracing |= event->type == ptev_enabled;
        return;
    }
    confirm(pass);
    pass->last.ninsn = 0;
    pass->is_tracing = event->type == ptev_async_branch;
}

static bool makes_progress(struct pass *pass)
{
    uint64_t offset = pass->offset;

    pt_blk_get_offset(pass->blocks, &offset);
    pass->idle_steps = offset == pass->offset ? pass->idle_steps + 1 : 0;
    pass->offset = offset;
    return pass->idle_steps < STEPS_PER_PACKET;
}

/* From a PSB packet to the first error, which it returns. The end of the trace is one. */
static int decode_from_sync(struct pass *pass, int status)
{
    while (status >= 0) {
        struct pt_block block = {0};
        struct pt_event event;

        if (!makes_progress(pass))
            return -pte_bad_query;
        if (status & pts_event_pending) {
            if ((status = pt_blk_event(pass->blocks, &event, sizeof event)) >= 0)
                take_event(pass, &event);
        } else {
            status = pt_blk_next(pass->blocks, &block, sizeof block);
            take_block(pass, &block);
        }
    }
    return status;
}

/* From version 2.1, libipt reports a mismatch if a cut has taken the TIP that follows a TNT. */
static bool ran_out(const struct pass *pass, int status)
{
    uint64_t offset;

    return status == -pte_bad_query && pass->idle_steps < STEPS_PER_PACKET &&
           pt_blk_get_offset(pass->blocks, &offset) == 0 && offset >= pass->last_tnt_end;
}

static bool decode(struct pass *pass, struct bytes trace)
{
    int status = pt_blk_sync_forward(pass->blocks);
    uint64_t start = 0;

    if (status < 0 || pt_blk_get_sync_offset(pass->blocks, &start) < 0)
        return false;
    /* Code that the program made as it ran is skipped, up to the next PSB. */
    while ((status = decode_from_sync(pass, status)) == -pte_nomap) {
        lose_place(pass);
        status = pt_blk_sync_forward(pass->blocks);
    }

    bool is_cut = ran_out(pass, status);

    if (is_cut || lacks_start(trace, start) || pass->is_tracing)
        lose_place(pass);
    return is_cut || status == -pte_eos;
}

/* The block decoder reads ahead, and may take a bad packet for the end of the trace. */
static bool has_sound_packets(struct pass *pass)
{
    struct pt_packet_decoder *packets = pt_pkt_alloc_decoder(pt_blk_get_config(pass->blocks));
    struct pt_packet packet;
    int status = pt_pkt_sync_forward(packets);

    while (status >= 0 && (status = pt_pkt_next(packets, &packet, sizeof packet)) >= 0)
        if (packet.type == ppt_tnt_8 || packet.type == ppt_tnt_64)
            pt_pkt_get_offset(packets, &pass->last_tnt_end);
    pt_pkt_free_decoder(packets);
    return status == -pte_eos;
}

struct decoding full_decode(struct full_decoder *decoder, struct bytes trace, uint8_t *slots)
{
    const struct image *image = decoder->reader->image;
    struct pass pass = {decoder, image, full_decoder_open(decoder, trace, true), .slots = slots};

    decoder->hidden_edges.count = 0;
    table_clear(&decoder->edges_seen);
    memset(slots, 0, image->slot_count);
    if (!pass.blocks || !has_sound_packets(&pass) || !decode(&pass, trace)) {
        pass.result.state = TRACE_BROKEN;
        decoder->hidden_edges.count = 0;
        memset(slots, 0, image->slot_count);
    }
    pt_blk_free_decoder(pass.blocks);
    array_free(&pass.unconfirmed);
    return pass.result;
}

#else

void full_decoder_clear(struct full_decoder *decoder)
{
    (void)decoder;
}

struct decoding full_decode(struct full_decoder *decoder, struct bytes trace, uint8_t *slots)
{
    (void)trace;
    memset(slots, 0, decoder->reader->image->slot_count);
    return (struct decoding){TRACE_BROKEN, 0};
}

#endif
