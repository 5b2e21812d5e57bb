#include "runtime/modules.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/channel.h"
#include "runtime/objects.h"
#include "runtime/x86_patch.h"

/* The program's own counters, which unlike a library's cannot be unloaded. */
static struct range program_slots;
static uint8_t *program_counters;

static uintptr_t round_to_page(uintptr_t size)
{
    return (size + PAGE - 1) & ~(uintptr_t)(PAGE - 1);
}

/* The fuzzer reads the module's map, and starts the program again with a place for it. */
static void report_unknown(const char *path)
{
    struct results *results = channel.results;
    uint32_t count = results->unknown_count;

    for (uint32_t i = 0; i < MIN(count, MODULE_LIMIT); i++)
        if (strncmp(results->unknown[i], path, PATH_LIMIT) == 0)
            return;
    if (count < MODULE_LIMIT) {
        memcpy(results->unknown[count], path, strlen(path) + 1);
        results->unknown_count = count + 1;
    }
}

static const struct module_slots *find_module(const char *path)
{
    const struct setup *setup = &channel.requests->setup;

    for (uint32_t i = 0; i < setup->module_count; i++)
        if (strcmp(setup->modules[i].path, path) == 0)
            return &setup->modules[i];
    return NULL;
}

static void share_counters(uint8_t *counters, struct range slots)
{
    uint8_t *shared = channel.results->slots + slots.first;

    /* An old size of 0 makes a second view of shared pages, with no descriptor. */
    if (mremap(shared, 0, round_to_page(slots.count), MREMAP_MAYMOVE | MREMAP_FIXED, counters) ==
        MAP_FAILED)
        channel_give_up("its counters cannot be mapped to shared memory");
}

void module_connect(uint8_t *start, const uint8_t *stop, const uint8_t *guard)
{
    static char path[PATH_LIMIT];
    struct object object;

    if (!object_find((uintptr_t)start, &object) || !realpath(object.name, path))
        channel_give_up("the file of one of its modules cannot be found");

    const struct module_slots *module = find_module(path);

    if (!module) {
        report_unknown(path);
        return;
    }
    if ((uintptr_t)start % PAGE || round_to_page((uintptr_t)stop) != (uintptr_t)guard)
        channel_give_up("its linker put other data on the pages of the coverage counters");
    if (module->slots.count != (size_t)(stop - start))
        channel_give_up("it was rebuilt during the campaign");
    share_counters(start, module->slots);
    channel.results->bases[module - channel.requests->setup.modules] = object.base;
    if (object.is_program) {
        program_slots = module->slots;
        program_counters = start;
    }
    if (module->arms.count &&
        !x86_patch(object.base, channel.requests->setup.arms + module->arms.first,
                   module->arms.count))
        channel_give_up("this system does not let it patch its own code, as hooks need\n"
                        "Allow it writable code or /proc/self/mem, as for a debugger.");
}

/* Reaching a cache line through a second address misses the cache on some processors. */
uint8_t *module_slot_address(uint32_t slot)
{
    if (slot - program_slots.first < program_slots.count)
        return program_counters + (slot - program_slots.first);
    return channel.results->slots + slot;
}
