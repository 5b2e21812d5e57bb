/* The calls that a function makes, and the addresses that it uses. */
#include "tracer/code/sweep.h"

#include <string.h>

static const struct {
    const char *name;
    enum hook_kind kind;
} comparers[] = {
    {"memcmp", HOOK_MEMORY},
    {"bcmp", HOOK_MEMORY},
    {"__memcmpeq", HOOK_MEMORY},
    {"strcmp", HOOK_STRINGS},
    {"strcasecmp", HOOK_STRINGS},
    {"strcoll", HOOK_STRINGS},
    {"strncmp", HOOK_PREFIXES},
    {"strncasecmp", HOOK_PREFIXES},
    {"strstr", HOOK_SEARCH},
    {"strcasestr", HOOK_SEARCH},
    /* In a static program, the string routines are among those chosen at run time. */
    {"", HOOK_MAYBE_STRINGS},
};

static bool never_returns(const char *name)
{
    static const char *const names[] = {
        "abort",          "exit",        "_exit",         "__assert_fail", "__stack_chk_fail",
        "longjmp",        "siglongjmp",  "__longjmp_chk", "__cxa_throw",   "__cxa_rethrow",
        "_Unwind_Resume", "pthread_exit"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static const char *import_through(const struct layout *layout, const struct x86_operand *pointer)
{
    return pointer->kind == OPERAND_MEMORY && pointer->is_relative
               ? layout_import(layout, pointer->value)
               : NULL;
}

/* The function that a stub of the procedure linkage table leads to, or NULL. */
static const char *import_behind(const struct layout *layout, uint64_t address)
{
    struct x86_instruction first;

    if (!layout_is_stub(layout, address) ||
        !x86_decode(layout_code(layout, address), address, &first))
        return NULL;
    if (first.operation == OPERATION_ENDBR &&
        !x86_decode(layout_code(layout, address + first.size), address + first.size, &first))
        return NULL;
    return first.flow == FLOW_INDIRECT_JUMP ? import_through(layout, &first.operands[0]) : NULL;
}

static void add_call_hook(struct sweep *sweep, const struct x86_instruction *call, uint8_t kind)
{
    if (call->flow == FLOW_CALL ||
        (call->flow == FLOW_INDIRECT_CALL && call->operands[0].kind != OPERAND_OTHER))
        array_push(&sweep->listing->hooks, {.address = call->address,
                                            .block_address = call->address,
                                            .operands = {call->operands[0]},
                                            .call_size = call->size,
                                            .kind = kind});
}

/* Returns whether the callee never returns. */
static bool note_call(struct sweep *sweep, const struct x86_instruction *call)
{
    const struct layout *layout = &sweep->listing->layout;
    const struct symbol *symbol = layout_symbol(layout, call->target);
    const char *import = call->target ? import_behind(layout, call->target)
                                      : import_through(layout, &call->operands[0]);
    const char *name = import ? import : symbol ? symbol->name : NULL;
    uint8_t kind = call->target || import ? REF_CALL : REF_INDIRECT_CALL;

    array_push(&sweep->listing->refs, {call->address, call->target, import, kind});
    if (kind == REF_INDIRECT_CALL)
        add_call_hook(sweep, call, HOOK_INDIRECT_CALL);
    if (call->target && !import)
        array_push(&sweep->leads, call->target);
    if (call->flow == FLOW_CALL)
        sweep_mark(sweep, call->target, MARK_TARGET | MARK_HIDDEN);
    for (size_t i = 0; name && i < COUNT_OF(comparers); i++)
        if (strcmp(name, comparers[i].name) == 0)
            add_call_hook(sweep, call, (uint8_t)comparers[i].kind);
    return name && !x86_ends_block(call->flow) && never_returns(name);
}

static void note_address(struct sweep *sweep, const struct x86_instruction *instruction)
{
    struct listing *listing = sweep->listing;
    const struct x86_operand *source = &instruction->operands[1];
    bool is_address = instruction->operation == OPERATION_LEA
                          ? source->is_relative
                          : source->kind == OPERAND_IMMEDIATE && listing->layout.is_fixed;
    const struct segment *segment =
        is_address ? layout_segment(&listing->layout, source->value) : NULL;

    if (!segment)
        return;
    array_push(&listing->refs, {instruction->address, source->value, NULL, REF_ADDRESS});
    /* The C library's first code passes main() on as its first argument. */
    if (segment->is_code && sweep->code.items[0].address == listing->layout.entry &&
        instruction->operands[0].base == X86_RDI) {
        listing->main = source->value;
        array_push(&sweep->leads, source->value);
    }
}

static bool leaves_function(const struct sweep *sweep, const struct x86_instruction *jump)
{
    const struct x86_instruction *code = sweep->code.items;

    if (jump->flow == FLOW_INDIRECT_JUMP)
        return jump->operands[0].is_relative;
    return x86_is_direct_jump(jump->flow) &&
           (jump->target < code[0].address || jump->target > code[sweep->code.count - 1].address);
}

bool sweep_references(struct sweep *sweep, uint32_t index)
{
    const struct x86_instruction *instruction = &sweep->code.items[index];

    if (instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL ||
        leaves_function(sweep, instruction))
        return note_call(sweep, instruction);
    if (instruction->operation == OPERATION_LEA || instruction->operation == OPERATION_MOV)
        note_address(sweep, instruction);
    return false;
}
