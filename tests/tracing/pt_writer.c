#include "tests/tracing/pt_writer.h"

#include <intel-pt.h>
#include <stdlib.h>

enum {
    STEPS_LOST = 150
};

void pt_writer_free(struct pt_writer *writer)
{
    buffer_free(&writer->packets);
    array_free(&writer->deferred);
}

static void put(struct pt_writer *writer, struct pt_packet packet)
{
    uint8_t bytes[32];
    struct pt_encoder *encoder = pt_alloc_encoder(
        &(struct pt_config){sizeof(struct pt_config), bytes, .end = bytes + sizeof bytes});
    int size = pt_enc_next(encoder, &packet);

    if (size <= 0)
        abort();
    buffer_append(&writer->packets, bytes, (size_t)size);
    writer->since_psb += (uint32_t)size;
    pt_free_encoder(encoder);
}

static void put_bare(struct pt_writer *writer, enum pt_packet_type type)
{
    put(writer, (struct pt_packet){.type = type});
}

static void put_address(struct pt_writer *writer, enum pt_packet_type type, uint64_t address)
{
    uint64_t changed = address ^ writer->last_ip;
    struct pt_packet_ip ip = changed >> 32 ? (struct pt_packet_ip){pt_ipc_sext_48, address}
                             : changed >> 16
                                 ? (struct pt_packet_ip){pt_ipc_update_32, (uint32_t)address}
                                 : (struct pt_packet_ip){pt_ipc_update_16, (uint16_t)address};

    if (writer->habits.pads && writer->steps % 3 == 0)
        put_bare(writer, ppt_pad);
    put(writer, (struct pt_packet){.type = type, .payload.ip = ip});
    writer->last_ip = address;
}

static void put_mode(struct pt_writer *writer)
{
    put(writer, (struct pt_packet){.type = ppt_mode,
                                   .payload.mode = {pt_mol_exec, {pt_set_exec_mode(ptem_64bit)}}});
}

static void flush(struct pt_writer *writer)
{
    if (writer->way_count)
        put(writer, (struct pt_packet){.type = writer->way_count > 6 ? ppt_tnt_64 : ppt_tnt_8,
                                       .payload.tnt = {(uint8_t)writer->way_count, writer->ways}});
    array_each(target, &writer->deferred)
        put_address(writer, ppt_tip, *target);
    writer->ways = writer->way_count = writer->deferred.count = 0;
}

static void put_status(struct pt_writer *writer, uint64_t address)
{
    flush(writer);
    put_bare(writer, ppt_psb);
    writer->last_ip = writer->since_psb = 0;
    writer->has_begun = true;
    put_mode(writer);
    if (writer->is_enabled)
        put_address(writer, ppt_fup, address);
    put_bare(writer, ppt_psbend);
}

static void enable(struct pt_writer *writer, uint64_t address)
{
    if (!writer->is_enabled)
        put_address(writer, ppt_tip_pge, address);
    writer->is_enabled = true;
}

/* `target` is 0 for the kernel, whose addresses are not shown. */
static void disable(struct pt_writer *writer, uint64_t target)
{
    flush(writer);
    if (target)
        put_address(writer, ppt_tip_pgd, target);
    else
        put_bare(writer, ppt_tip_pgd);
    writer->is_enabled = false;
}

static void interrupt(struct pt_writer *writer, uint64_t address)
{
    if (!writer->is_enabled)
        return;
    flush(writer);
    put_address(writer, ppt_fup, address);
    disable(writer, 0);
}

static bool is_traced(const struct pt_writer *writer, uint64_t address)
{
    array_each(extent, &writer->habits.filter)
        if (extent_holds(*extent, address))
            return true;
    return !writer->habits.filter.count;
}

static void branch(struct pt_writer *writer, const struct step *step)
{
    if (step->flow == FLOW_SYSTEM || !is_traced(writer, step->next)) {
        disable(writer, step->flow == FLOW_SYSTEM ? 0 : step->next);
    } else if (step->flow == FLOW_CONDITION || step->flow == FLOW_COUNT) {
        writer->ways = writer->ways << 1 | (step->next != step->address + step->size);
        if (++writer->way_count == (writer->habits.uses_long_tnt ? 47U : 6U))
            flush(writer);
    } else if (step->flow != FLOW_NEXT && step->flow != FLOW_CALL && step->flow != FLOW_JUMP) {
        array_push(&writer->deferred, step->next);
        /* A return is never deferred, or it could be taken for a compressed one. */
        if (!writer->habits.defers_tips || !writer->way_count || step->flow == FLOW_RETURN)
            flush(writer);
    }
}

static bool is_due(const struct pt_writer *writer, uint32_t period)
{
    return period && writer->steps % period == 0;
}

/* Returns whether the step is lost. Afterwards, a FUP says where tracing goes on. */
static bool overflow(struct pt_writer *writer, const struct step *step)
{
    if (is_due(writer, writer->habits.overflow_period) && !writer->has_overflowed) {
        flush(writer);
        writer->steps_to_lose = STEPS_LOST;
        writer->has_overflowed = true;
    }
    if (!writer->has_overflowed)
        return false;
    if (writer->steps_to_lose || !is_traced(writer, step->address)) {
        writer->steps_to_lose -= writer->steps_to_lose > 0;
        return true;
    }
    put_bare(writer, ppt_ovf);
    writer->last_ip = 0;
    put_address(writer, ppt_fup, step->address);
    writer->is_enabled = true;
    writer->has_overflowed = false;
    return false;
}

void pt_writer_add(struct pt_writer *writer, const struct step *step)
{
    const struct pt_habits *habits = &writer->habits;

    writer->steps += step->size != 0;
    if (!step->size || overflow(writer, step) || !is_traced(writer, step->address))
        return;
    if (!writer->has_begun || (habits->psb_period && writer->since_psb >= habits->psb_period))
        put_status(writer, step->address);
    if (step->is_interrupted || is_due(writer, habits->interrupt_period))
        interrupt(writer, step->address);
    if (step->is_interrupted)
        return;
    enable(writer, step->address);
    branch(writer, step);
}
