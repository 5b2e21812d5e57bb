#include "runtime/truncation.h"

#include <string.h>

#include "runtime/channel.h"
#include "runtime/modules.h"
#include "runtime/x86_copy.h"

/* Looked up beforehand, since a hook may call no ordinary code. */
static uint8_t *counters[MODULE_LIMIT];
static bool has_run;

void truncation_begin_run(void)
{
    const struct setup *setup = &channel.requests->setup;

    for (uint32_t i = 0; i < setup->module_count && !has_run; i++)
        counters[i] = module_slot_address(setup->modules[i].slots.first);
    has_run = true;
    channel.results->error_slot = NONE;
}

HOOK_CODE void truncation_enter(uint32_t slot)
{
    const struct setup *setup = &channel.requests->setup;
    struct results *results = channel.results;
    uint32_t none = NONE;

    if (!has_run || channel.requests->spared[slot] ||
        !__atomic_compare_exchange_n(&results->error_slot, &none, slot, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
        return;
    for (uint32_t i = 0; i < setup->module_count; i++)
        x86_copy(results->before_error + setup->modules[i].slots.first, counters[i],
                 setup->modules[i].slots.count);
    results->before_error[slot] = 0;
}

static bool any_rose(const struct list *slots)
{
    for (uint32_t i = 0; i < slots->count; i++)
        if (*module_slot_address(slots->items[i]) != channel.results->before_error[slots->items[i]])
            return true;
    return false;
}

void truncation_end_run(void)
{
    const struct requests *requests = channel.requests;
    const struct setup *setup = &requests->setup;

    /* A run that went on into changed code is left whole. */
    if (!requests->truncates || channel.results->error_slot == NONE ||
        any_rose(&requests->watched) || any_rose(&requests->target_filter))
        return;
    for (uint32_t i = 0; i < setup->module_count; i++)
        memcpy(counters[i], channel.results->before_error + setup->modules[i].slots.first,
               setup->modules[i].slots.count);
}
