#include "runtime/callers.h"

#include <unwind.h>

#include "runtime/channel.h"

struct walk {
    struct own_frame *frames;
    uint32_t count, limit;
};

/* How many symbols start at or before an address of a module. */
static uint32_t symbols_up_to(const struct check_requests *checks, uint32_t module,
                              uint64_t address)
{
    uint32_t low = 0, high = checks->symbol_count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const struct own_symbol *symbol = &checks->symbols[middle];

        if (symbol->module < module || (symbol->module == module && symbol->address <= address))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool locate(uintptr_t return_address, struct own_frame *frame)
{
    const struct check_requests *checks = &channel.requests->checks;

    for (uint32_t module = 0; module < checks->module_count; module++) {
        uint64_t address = return_address - 1 - channel.results->bases[module];
        uint32_t index = symbols_up_to(checks, module, address) - 1;

        if (index == NONE || checks->symbols[index].module != module ||
            address - checks->symbols[index].address >= checks->symbols[index].size)
            continue;
        *frame = (struct own_frame){index, (uint32_t)(address - checks->symbols[index].address)};
        return true;
    }
    return false;
}

bool callers_include(const void *return_address)
{
    struct own_frame frame;

    return locate((uintptr_t)return_address, &frame);
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;

    walk->count += locate(_Unwind_GetIP(context), &walk->frames[walk->count]);
    return walk->count < walk->limit ? _URC_NO_REASON : _URC_END_OF_STACK;
}

uint32_t callers_list(struct own_frame *frames, uint32_t limit)
{
    struct walk walk = {frames, .limit = limit};

    _Unwind_Backtrace(visit, &walk);
    return walk.count;
}

void callers_record(struct own_stack *stack)
{
    stack->depth = callers_list(stack->frames, OWN_FRAME_LIMIT);
}
