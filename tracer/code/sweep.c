#include "tracer/code/sweep.h"

#include <stdlib.h>
#include <string.h>

void sweep_free(struct sweep *sweep)
{
    free(sweep->marks);
    array_free(&sweep->endings);
    array_free(&sweep->code);
    array_free(&sweep->leads);
}

static bool decode_next(struct sweep *sweep, uint64_t *address, uint64_t limit)
{
    struct bytes code = layout_code(&sweep->listing->layout, *address);
    struct x86_instruction instruction;

    code.size = MIN(code.size, limit - *address);
    if (!code.size || !x86_decode(code, *address, &instruction))
        return false;
    array_push(&sweep->code, instruction);
    *address += instruction.size;
    return true;
}

static bool jumps_into_instruction(const struct sweep *sweep, struct extent extent)
{
    array_each(instruction, &sweep->code)
        if (extent_holds(extent, instruction->target) &&
            !(sweep_marks(sweep, instruction->target) & MARK_INSTRUCTION))
            return true;
    return false;
}

/* These opcodes were dropped from the 64-bit mode, or never existed. */
static bool starts_illegal_opcode(const uint8_t *code, size_t size)
{
    static const uint8_t dropped[] = {0x06, 0x07, 0x0e, 0x16, 0x17, 0x1e, 0x1f, 0x27,
                                      0x2f, 0x37, 0x3f, 0x60, 0x61, 0xce, 0xd6};
    int extension = size > 1 ? code[1] >> 3 & 7 : 0;

    return (code[0] == 0xff && extension == 7) || (code[0] == 0xfe && extension > 1) ||
           memchr(dropped, code[0], sizeof dropped);
}

static void note_landings(struct sweep *sweep, const struct x86_instruction *instruction)
{
    const uint8_t *code = layout_code(&sweep->listing->layout, instruction->address).data;

    for (uint8_t i = 1; i < instruction->size && !x86_is_direct_jump(instruction->flow); i++)
        if (starts_illegal_opcode(code + i, instruction->size - i))
            array_push(&sweep->listing->landings, instruction->address + i);
}

static void note_ending(struct sweep *sweep, struct listed_function *function, uint32_t index,
                        uint8_t flow)
{
    const struct x86_instruction *last = &sweep->code.items[index];
    struct listing *listing = sweep->listing;
    struct range cases = {listing->cases.count, 0};
    struct listed_hook hook;

    if (flow == FLOW_CONDITION && sweep_comparison(sweep, index, &hook))
        array_push(&listing->hooks, hook);
    /* A pointer at a fixed address leads to another function. */
    if (flow == FLOW_INDIRECT_JUMP && !last->operands[0].is_relative)
        function->is_opaque |= !sweep_jump_table(sweep, index);
    cases.count = listing->cases.count - cases.first;
    range_each(i, cases)
        sweep_mark(sweep, listing->cases.items[i], MARK_TARGET | MARK_HIDDEN);
    array_push(&sweep->endings, {last->address, last->target, cases, last->size,
                                 last->displacement_size, flow, last->condition});
}

static bool is_padding(const struct x86_instruction *instruction)
{
    return instruction->operation == OPERATION_NOP ||
           (instruction->flow == FLOW_FAULT && instruction->size == 1);
}

static void note_function(struct sweep *sweep, struct extent extent)
{
    struct listed_function function = {.extent = extent};
    bool is_dead = false;

    sweep_mark(sweep, extent.address, MARK_TARGET | MARK_HIDDEN);
    array_each(instruction, &sweep->code)
        if (x86_is_direct_jump(instruction->flow))
            sweep_mark(sweep, instruction->target, MARK_TARGET);
    for (uint32_t i = 0; i < sweep->code.count; i++) {
        const struct x86_instruction *instruction = &sweep->code.items[i];
        bool is_target = sweep_marks(sweep, instruction->address) & MARK_TARGET;

        note_landings(sweep, instruction);
        if (is_dead && !is_target && is_padding(instruction))
            continue;
        /* What follows an ending may be a handler of exceptions, which nothing jumps to. */
        if (is_dead)
            sweep_mark(sweep, instruction->address, MARK_TARGET);

        uint8_t flow = sweep_references(sweep, i) ? FLOW_FAULT : instruction->flow;

        function.enters_kernel |= flow == FLOW_SYSTEM;
        is_dead = !x86_falls_through(flow);
        if (x86_ends_block(flow))
            note_ending(sweep, &function, i, flow);
        if (x86_ends_block(flow) && !is_dead)
            sweep_mark(sweep, instruction->address + instruction->size, MARK_TARGET);
    }
    array_push(&sweep->listing->functions, function);
}

/* A trap in data, or in the middle of an instruction, would change what the program does. So a
   range that shows any sign of either is left alone. */
static void accept_or_reject(struct sweep *sweep, struct extent extent, bool is_whole)
{
    uint8_t *marks = sweep->marks + (extent.address - sweep->listing->layout.code.address);

    for (uint64_t i = 0; i < extent.size; i++)
        marks[i] |= MARK_SWEPT;
    array_each(instruction, &sweep->code)
        sweep_mark(sweep, instruction->address, MARK_INSTRUCTION);
    if (is_whole && !jumps_into_instruction(sweep, extent)) {
        note_function(sweep, extent);
        return;
    }
    for (uint64_t i = 0; i < extent.size; i++)
        marks[i] &= (uint8_t)~MARK_INSTRUCTION;
}

static void sweep_known_function(struct sweep *sweep, struct extent extent)
{
    uint64_t at = extent.address, end = extent.address + extent.size;

    sweep->code.count = 0;
    while (decode_next(sweep, &at, end))
        continue;
    accept_or_reject(sweep, extent, at == end);
}

static bool is_unswept(const struct sweep *sweep, uint64_t address, uint64_t size)
{
    for (uint64_t i = 0; i < size; i++)
        if (sweep_marks(sweep, address + i) & MARK_SWEPT)
            return false;
    return true;
}

/* A function that no table describes ends where no branch of it leads any further. */
static void sweep_lead(struct sweep *sweep, uint64_t start)
{
    const struct layout *layout = &sweep->listing->layout;
    uint64_t at = start, furthest = start;
    bool is_whole = false;

    if (!is_unswept(sweep, start, 1) || layout_is_stub(layout, start))
        return;
    sweep->code.count = 0;
    while (!is_whole && decode_next(sweep, &at, UINT64_MAX)) {
        const struct x86_instruction *last = &sweep->code.items[sweep->code.count - 1];

        if (!is_unswept(sweep, last->address, last->size)) {
            at = last->address;
            sweep->code.count--;
            is_whole = !is_unswept(sweep, at, 1);
            break;
        }
        if (last->flow == FLOW_CONDITION)
            furthest = MAX(furthest, last->target);
        is_whole = !x86_falls_through(last->flow) && at > furthest;
    }
    if (at > start)
        accept_or_reject(sweep, (struct extent){start, at - start}, is_whole);
}

void sweep_run(struct sweep *sweep)
{
    const struct layout *layout = &sweep->listing->layout;

    sweep->marks = memory_zeroed(layout->code.size, 1);
    array_each(function, &layout->functions)
        sweep_known_function(sweep, *function);
    if (layout->entry)
        array_push(&sweep->leads, layout->entry);
    for (uint32_t i = 0; i < sweep->leads.count; i++)
        sweep_lead(sweep, sweep->leads.items[i]);
}
