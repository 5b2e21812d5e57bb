/* What a conditional jump compares. */
#include "tracer/code/sweep.h"

enum {
    LOOK_BACK = 8
};

static uint16_t registers_of(const struct x86_operand *operand)
{
    if (operand->kind != OPERAND_REGISTER && operand->kind != OPERAND_MEMORY)
        return 0;
    return (uint16_t)(1U << operand->base | 1U << operand->index);
}

/* Whether the only way to instruction `index` is from the one before, with no call in between. */
static bool follows_straight(const struct sweep *sweep, uint32_t index)
{
    const struct x86_instruction *code = sweep->code.items;

    /* `cmp; je; jl` is common, and the start of a block there is rarely a target too. */
    return index && (code[index - 1].flow == FLOW_CONDITION ||
                     (code[index - 1].flow == FLOW_NEXT &&
                      !(sweep_marks(sweep, code[index].address) & MARK_TARGET)));
}

/* The instruction that set the flags, unless its operands have changed since. */
static uint32_t find_flag_setter(const struct sweep *sweep, uint32_t jump)
{
    uint16_t written = 0;
    bool stored = false;

    for (uint32_t i = jump; jump - i < LOOK_BACK && follows_straight(sweep, i); i--) {
        const struct x86_instruction *before = &sweep->code.items[i - 1];
        const struct x86_operand *left = &before->operands[0], *right = &before->operands[1];

        if (before->writes_flags) {
            bool loads = left->kind == OPERAND_MEMORY || right->kind == OPERAND_MEMORY;

            return written & (registers_of(left) | registers_of(right)) || (stored && loads)
                       ? NONE
                       : i - 1;
        }
        written |= before->written;
        stored |= before->writes_memory;
    }
    return NONE;
}

/* The constant that an instruction adds to its first operand, or 0. */
static uint64_t constant_added(const struct x86_instruction *instruction)
{
    const struct x86_operand *source = &instruction->operands[1];

    if (instruction->operation == OPERATION_LEA)
        return source->index == X86_NO_REGISTER && !source->is_relative ? source->value : 0;
    if (source->kind != OPERAND_IMMEDIATE)
        return 0;
    return instruction->operation == OPERATION_ADD   ? source->value
           : instruction->operation == OPERATION_SUB ? -source->value
                                                     : 0;
}

/* Compilers test a range, and index a switch, by subtracting the lowest value first. */
static uint64_t find_bias(const struct sweep *sweep, uint32_t setter)
{
    const struct x86_operand *left = &sweep->code.items[setter].operands[0];

    for (uint32_t i = setter;
         left->kind == OPERAND_REGISTER && setter - i < LOOK_BACK && follows_straight(sweep, i);
         i--)
        if (sweep->code.items[i - 1].written & registers_of(left))
            return constant_added(&sweep->code.items[i - 1]);
    return 0;
}

static bool set_relation(struct listed_hook *hook, uint8_t condition, bool against_zero)
{
    static const uint8_t relations[][2] = {
        [IF_BELOW / 2] = {RELATION_LT, RELATION_GE},
        [IF_EQUAL / 2] = {RELATION_EQ, RELATION_NE},
        [IF_BELOW_OR_EQUAL / 2] = {RELATION_LE, RELATION_GT},
        [IF_SIGN / 2] = {RELATION_LT, RELATION_GE},
        [IF_LESS / 2] = {RELATION_LT, RELATION_GE},
        [IF_LESS_OR_EQUAL / 2] = {RELATION_LE, RELATION_GT},
    };
    int test = condition & ~1;

    hook->relation = relations[condition / 2][condition & 1];
    hook->flags |= test >= IF_SIGN ? HOOK_SIGNED : 0;
    return test != IF_OVERFLOW && test != IF_PARITY && (test != IF_SIGN || against_zero);
}

static bool tests_itself(const struct x86_instruction *setter)
{
    const struct x86_operand *left = &setter->operands[0], *right = &setter->operands[1];

    return setter->operation == OPERATION_TEST && left->kind == OPERAND_REGISTER &&
           right->kind == OPERAND_REGISTER && left->base == right->base;
}

bool sweep_comparison(const struct sweep *sweep, uint32_t index, struct listed_hook *hook)
{
    const struct x86_instruction *jump = &sweep->code.items[index];
    uint32_t found = find_flag_setter(sweep, index);

    if (found == NONE)
        return false;

    const struct x86_instruction *setter = &sweep->code.items[found];
    /* `sub eax, 'a'; jne` compares its result with zero. */
    uint64_t added = (jump->condition & ~1) == IF_EQUAL ? constant_added(setter) : 0;
    bool against_zero = added || tests_itself(setter);

    if (!against_zero && setter->operation != OPERATION_CMP)
        return false;
    *hook = (struct listed_hook){
        .address = jump->address,
        .block_address = jump->address,
        .bias = added ? added : find_bias(sweep, found),
        .operands = {setter->operands[0], against_zero
                                              ? (struct x86_operand){.kind = OPERAND_IMMEDIATE}
                                              : setter->operands[1]},
        .kind = HOOK_COMPARE,
    };
    hook->flags = HOOK_DECIDES | (hook->operands[1].kind == OPERAND_IMMEDIATE ? HOOK_CONSTANT : 0);
    return hook->operands[0].kind != OPERAND_OTHER && hook->operands[1].kind != OPERAND_OTHER &&
           set_relation(hook, jump->condition, against_zero);
}
