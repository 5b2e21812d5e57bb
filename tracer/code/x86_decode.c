#include "tracer/code/x86_decode.h"

bool x86_condition_holds(uint8_t condition, uint64_t flags)
{
    bool carry = flags & 1, parity = flags >> 2 & 1, zero = flags >> 6 & 1, sign = flags >> 7 & 1;
    bool overflow = flags >> 11 & 1, less = sign != overflow;
    const bool holds[] = {overflow, carry, zero, carry || zero, sign, parity, less, less || zero};

    return holds[condition >> 1 & 7] != (condition & 1);
}

#if HAVE_ZYDIS

#include <Zydis/Zydis.h>

bool x86_can_decode(void)
{
    return true;
}

/* X86_NO_REGISTER for any but a general one. */
static uint8_t register_number(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
               ? (uint8_t)(whole - ZYDIS_REGISTER_RAX)
               : X86_NO_REGISTER;
}

static void reduce_memory(struct x86_operand *operand, const ZydisDecodedOperandMem *memory,
                          uint64_t next)
{
    if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS)
        return;
    operand->kind = OPERAND_MEMORY;
    operand->is_relative = memory->base == ZYDIS_REGISTER_RIP;
    operand->value = (uint64_t)memory->disp.value + (operand->is_relative ? next : 0);
    operand->base = register_number(memory->base);
    operand->index = register_number(memory->index);
    operand->scale = memory->scale;
}

static struct x86_operand reduce_operand(const ZydisDecodedOperand *full, uint64_t next)
{
    struct x86_operand operand = {
        .width = (uint8_t)(full->size / 8), .base = X86_NO_REGISTER, .index = X86_NO_REGISTER};

    if (full->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        operand.kind = OPERAND_IMMEDIATE;
        operand.is_relative = full->imm.is_relative;
        operand.value = full->imm.value.u + (operand.is_relative ? next : 0);
    } else if (full->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        operand.base = register_number(full->reg.value);
        operand.kind = operand.base == X86_NO_REGISTER ? OPERAND_OTHER : OPERAND_REGISTER;
        operand.is_high_byte =
            full->reg.value >= ZYDIS_REGISTER_AH && full->reg.value <= ZYDIS_REGISTER_BH;
    } else if (full->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        reduce_memory(&operand, &full->mem, next);
    }
    return operand;
}

static enum x86_flow flow_of(const ZydisDecodedInstruction *full, bool is_direct)
{
    switch (full->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? FLOW_CALL : FLOW_INDIRECT_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return is_direct ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_JRCXZ:
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
        return FLOW_COUNT;
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_INT:
        return FLOW_SYSTEM;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
        return FLOW_FAULT;
    /* Zydis counts these two as branches, which they are only when a transaction aborts. */
    case ZYDIS_MNEMONIC_XBEGIN:
    case ZYDIS_MNEMONIC_XEND:
        return FLOW_NEXT;
    default:
        return full->meta.category == ZYDIS_CATEGORY_COND_BR ? FLOW_CONDITION
               : full->meta.category == ZYDIS_CATEGORY_RET   ? FLOW_RETURN
                                                             : FLOW_NEXT;
    }
}

static enum x86_operation operation_of(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
        return OPERATION_NOP;
    case ZYDIS_MNEMONIC_ENDBR64:
        return OPERATION_ENDBR;
    case ZYDIS_MNEMONIC_MOV:
        return OPERATION_MOV;
    case ZYDIS_MNEMONIC_LEA:
        return OPERATION_LEA;
    case ZYDIS_MNEMONIC_ADD:
        return OPERATION_ADD;
    case ZYDIS_MNEMONIC_SUB:
        return OPERATION_SUB;
    case ZYDIS_MNEMONIC_CMP:
        return OPERATION_CMP;
    case ZYDIS_MNEMONIC_TEST:
        return OPERATION_TEST;
    default:
        return OPERATION_OTHER;
    }
}

static void note_write(struct x86_instruction *instruction, const ZydisDecodedOperand *operand)
{
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        instruction->writes_memory = true;
    else if (operand->reg.value == ZYDIS_REGISTER_RFLAGS)
        instruction->writes_flags = true;
    else
        instruction->written |= (uint16_t)(1U << register_number(operand->reg.value));
}

bool x86_decode(struct bytes code, uint64_t address, struct x86_instruction *instruction)
{
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecodedInstruction full;
    ZydisDecoderContext context;
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, code.data, code.size, &full)))
        return false;
    if (full.operand_count && ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &full,
                                                                     operands, full.operand_count)))
        return false;
    *instruction = (struct x86_instruction){
        .address = address,
        .size = full.length,
        .displacement_size = full.raw.imm[0].size / 8,
        .flow = (uint8_t)flow_of(&full, full.raw.imm[0].is_relative),
        .condition = full.opcode & 15,
        .operation = (uint8_t)operation_of(full.mnemonic),
    };
    for (uint8_t i = 0; i < full.operand_count; i++) {
        if (i < 2 && i < full.operand_count_visible)
            instruction->operands[i] = reduce_operand(&operands[i], address + full.length);
        note_write(instruction, &operands[i]);
    }
    instruction->target = full.raw.imm[0].is_relative ? instruction->operands[0].value : 0;
    return true;
}

void x86_format(struct bytes code, uint64_t address, struct buffer *out)
{
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecodedInstruction full;
    ZydisFormatter formatter;
    ZydisDecoder decoder;
    char text[256] = "(bad)";

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data, code.size, &full, operands)))
        ZydisFormatterFormatInstruction(&formatter, &full, operands, full.operand_count_visible,
                                        text, sizeof text, address, NULL);
    buffer_append_text(out, text);
}

#else

bool x86_can_decode(void)
{
    return false;
}

bool x86_decode(struct bytes code, uint64_t address, struct x86_instruction *instruction)
{
    (void)code, (void)address, (void)instruction;
    return false;
}

void x86_format(struct bytes code, uint64_t address, struct buffer *out)
{
    (void)code, (void)address, (void)out;
}

#endif
