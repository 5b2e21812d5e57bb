/*
 * Where a switch can jump. GCC and clang check the index, and then use a table of offsets from the
 * table itself or, in code that cannot move, a table of addresses:
 *
 *     cmp eax, 7                      cmp eax, 7
 *     ja default                      ja default
 *     lea rdx, [table]                jmp [table + rax*8]
 *     movsxd rax, [rdx + rax*4]
 *     add rax, rdx
 *     jmp rax
 */
#include "tracer/code/sweep.h"

#include <string.h>

enum {
    NEARBY = 12,
    /* The `lea` may have been moved out of a loop. */
    FAR_BACK = 4096,
    CASE_LIMIT = 4096,
};

struct jump_table {
    uint64_t address;
    uint8_t entry_size;
};

static uint32_t last_writer(const struct sweep *sweep, uint32_t index, uint8_t number)
{
    for (uint32_t i = index; i && index - i < NEARBY; i--)
        if (sweep->code.items[i - 1].written >> number & 1)
            return i - 1;
    return NONE;
}

static uint64_t last_address_in(const struct sweep *sweep, uint32_t index, uint8_t number)
{
    for (uint32_t i = index; i && index - i < FAR_BACK; i--) {
        const struct x86_instruction *before = &sweep->code.items[i - 1];

        if (before->operation == OPERATION_LEA && before->operands[0].base == number &&
            before->operands[1].is_relative)
            return before->operands[1].value;
    }
    return 0;
}

static struct jump_table find_table(const struct sweep *sweep, uint32_t jump)
{
    const struct x86_operand *source = &sweep->code.items[jump].operands[0];
    uint32_t writer =
        source->kind == OPERAND_REGISTER ? last_writer(sweep, jump, source->base) : NONE;

    if (writer != NONE) {
        source = &sweep->code.items[writer].operands[1];
        if (sweep->code.items[writer].operation == OPERATION_ADD &&
            source->kind == OPERAND_REGISTER)
            return (struct jump_table){last_address_in(sweep, writer, source->base), 4};
    }
    if (source->kind == OPERAND_MEMORY && source->base == X86_NO_REGISTER && source->scale == 8)
        return (struct jump_table){source->value, 8};
    return (struct jump_table){0};
}

/* The check of the index, as a hook. */
static bool find_bound(const struct sweep *sweep, uint32_t jump, struct listed_hook *bound)
{
    for (uint32_t i = jump; i && jump - i < NEARBY; i--) {
        const struct x86_instruction *before = &sweep->code.items[i - 1];

        if (before->flow != FLOW_NEXT)
            return before->flow == FLOW_CONDITION && before->condition == IF_ABOVE &&
                   sweep_comparison(sweep, i - 1, bound) && bound->flags & HOOK_CONSTANT &&
                   bound->operands[1].value < CASE_LIMIT;
    }
    return false;
}

static uint64_t read_entry(const struct layout *layout, struct jump_table table, uint32_t position)
{
    struct bytes entry = layout_bytes(layout, table.address + position * table.entry_size);
    uint64_t value = 0;

    if (entry.size < table.entry_size)
        return 0;
    memcpy(&value, entry.data, table.entry_size);
    return table.entry_size == 8 ? value : table.address + (uint64_t)(int32_t)value;
}

/* A case may lie in the function's cold part, which is swept as a function of its own. */
static bool is_plausible(const struct sweep *sweep, uint64_t target, bool may_leave)
{
    const struct x86_instruction *code = sweep->code.items;

    if (target >= code[0].address && target <= code[sweep->code.count - 1].address)
        return sweep_marks(sweep, target) & MARK_INSTRUCTION;
    return may_leave && layout_code(&sweep->listing->layout, target).size;
}

bool sweep_jump_table(struct sweep *sweep, uint32_t index)
{
    struct listing *listing = sweep->listing;
    struct jump_table table = find_table(sweep, index);
    struct listed_hook hook;
    bool is_bounded = find_bound(sweep, index, &hook);
    uint32_t count = is_bounded ? (uint32_t)hook.operands[1].value + 1 : CASE_LIMIT;

    for (uint32_t i = 0; i < count; i++) {
        uint64_t target = table.address ? read_entry(&listing->layout, table, i) : 0;

        if (!is_plausible(sweep, target, is_bounded))
            return false;
        array_push(&listing->cases, target);
    }
    if (!is_bounded)
        return false;
    hook.block_address = sweep->code.items[index].address;
    hook.kind = HOOK_SWITCH;
    hook.flags = HOOK_DECIDES;
    array_push(&listing->hooks, hook);
    return true;
}
