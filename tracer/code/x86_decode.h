/* x86-64 instructions, reduced to what the analysis and the tracers need. Zydis does the work. */
#ifndef GIMLET_TRACER_CODE_X86_DECODE_H
#define GIMLET_TRACER_CODE_X86_DECODE_H

#include <stdbool.h>

#include "common/base/buffer.h"

/* Registers have the numbers that instructions encode. */
enum {
    X86_RDX = 2,
    X86_RSP = 4,
    X86_RSI = 6,
    X86_RDI = 7,
    X86_REGISTERS = 16,
    X86_NO_REGISTER = X86_REGISTERS,
};

enum {
    X86_LONGEST = 15,
    X86_INT3 = 0xcc,
};

enum x86_flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_INDIRECT_CALL,
    FLOW_SYSTEM, /* into the kernel and back */
    /* The rest end a block. */
    FLOW_CONDITION,
    FLOW_COUNT, /* loop and jrcxz, which test a register and not the flags */
    FLOW_JUMP,
    FLOW_INDIRECT_JUMP,
    FLOW_RETURN,
    FLOW_FAULT, /* ud2, hlt, int3 */
};

/* As in the opcode of a conditional jump. Setting the lowest bit negates one. */
enum x86_condition {
    IF_OVERFLOW = 0,
    IF_BELOW = 2,
    IF_EQUAL = 4,
    IF_BELOW_OR_EQUAL = 6,
    IF_ABOVE = 7,
    IF_SIGN = 8,
    IF_PARITY = 10,
    IF_LESS = 12,
    IF_LESS_OR_EQUAL = 14,
};

enum x86_operation {
    OPERATION_OTHER,
    OPERATION_NOP,
    OPERATION_ENDBR,
    OPERATION_MOV,
    OPERATION_LEA,
    OPERATION_ADD,
    OPERATION_SUB,
    OPERATION_CMP,
    OPERATION_TEST,
};

enum x86_operand_kind {
    OPERAND_OTHER,
    OPERAND_IMMEDIATE,
    OPERAND_REGISTER,
    OPERAND_MEMORY, /* at base + index * scale + value */
};

struct x86_operand {
    uint64_t value; /* sign-extended */
    uint8_t kind;
    uint8_t width; /* in bytes */
    uint8_t base, index, scale;
    bool is_high_byte; /* ah, bh, ch or dh */
    bool is_relative;  /* `value` includes the instruction's address, and moves with the code */
};

struct x86_instruction {
    uint64_t address;
    uint64_t target; /* of a direct jump or call */
    struct x86_operand operands[2];
    uint16_t written; /* a bit for each register */
    uint8_t size;
    uint8_t displacement_size; /* of a direct jump, whose last bytes it is */
    uint8_t flow, condition, operation;
    bool writes_flags, writes_memory;
};

/* False if Gimlet was built without Zydis. Nothing decodes then. */
bool x86_can_decode(void);
/* Returns whether `code` starts with a whole instruction. */
bool x86_decode(struct bytes code, uint64_t address, struct x86_instruction *instruction);
/* Appends the first instruction of `code`, in Intel's syntax. */
void x86_format(struct bytes code, uint64_t address, struct buffer *out);
bool x86_condition_holds(uint8_t condition, uint64_t flags);

static inline bool x86_ends_block(uint8_t flow)
{
    return flow >= FLOW_CONDITION;
}

static inline bool x86_falls_through(uint8_t flow)
{
    return flow < FLOW_JUMP;
}

static inline bool x86_is_direct_jump(uint8_t flow)
{
    return flow >= FLOW_CONDITION && flow <= FLOW_JUMP;
}

#endif
