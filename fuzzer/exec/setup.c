#include "fuzzer/exec/setup.h"

#include <stdio.h>
#include <stdlib.h>

#include "fuzzer/exec/checking.h"

static bool choose_hooks(const void *context, const struct site *site, struct arm *arm)
{
    (void)context;
    arm->action = ARM_LOG;
    arm->id = site->index;
    return site->is_hook;
}

static bool choose_counters(const void *context, const struct site *site, struct arm *arm)
{
    (void)context;
    arm->action = ARM_SATURATE;
    return !site->is_hook;
}

const struct arming arm_for_logging = {.choose = choose_hooks};
const struct arming arm_for_exact_counts = {.choose = choose_counters};

static struct arm blank_arm(const struct map *map, const struct site *site)
{
    if (!site->is_hook)
        return (struct arm){.address = site->address};

    const struct map_hook *hook = &map->hooks.items[site->index];

    return (struct arm){.address = site->address,
                        .constant = hook->constant,
                        .kind = hook->kind,
                        .flags = hook->flags,
                        .width = hook->width};
}

static int add_arms(struct setup *setup, struct range *arms, const struct program *program,
                    const struct module *module, struct arming arming, struct error *error)
{
    site_array sites = {0};
    int status = arming.choose ? sites_find(program, module, &sites, error) : 0;

    array_each(site, &sites) {
        struct arm arm = blank_arm(&program->map, site);

        if (!arming.choose(arming.context, site, &arm))
            continue;
        if (arms->first + arms->count == ARM_LIMIT) {
            status = error_set(error, "%s takes the program past the limit of %d hooks",
                               module->path, ARM_LIMIT);
            break;
        }
        setup->arms[arms->first + arms->count++] = arm;
    }
    array_free(&sites);
    return status;
}

static bool arm_learning(uint8_t probing, const struct probes *probes,
                         const struct probe_site *site, struct arm *arm)
{
    struct range values = probes->observed.blocks.items[site->block].values;

    arm->kind = probing == PROBING_OBSERVE ? PROBE_OBSERVE : PROBE_VALIDATE;
    arm->constant = values.first;
    arm->width = (uint8_t)values.count;
    arm->flags = site->part;
    return probing == PROBING_OBSERVE || probing == PROBING_VALIDATE;
}

static bool arm_checking(uint8_t probing, const struct probes *probes,
                         const struct probe_site *site, struct arm *arm)
{
    if (probing == PROBING_VIOLATIONS) {
        arm->kind = site->part == CHECK_HOOK_EXIT ? PROBE_EXIT : PROBE_FAILED;
        return true;
    }
    arm->kind = PROBE_STATE;
    arm->constant = probes->checks.blocks.items[site->block].invariants.first;
    return probing == PROBING_STATES && site->part == CHECK_HOOK_EXIT;
}

static int add_probe_arms(struct setup *setup, struct range *arms, const struct probes *probes,
                          uint32_t module, struct error *error)
{
    uint8_t probing = setup->probes.probing;

    array_each(site, &probes->sites) {
        struct arm arm = {.address = site->address, .id = site->block, .action = ARM_PROBE};

        if (site->module != module || setup->probes.silenced[site->block] ||
            !(site->is_check ? arm_checking(probing, probes, site, &arm)
                             : arm_learning(probing, probes, site, &arm)))
            continue;
        if (arms->first + arms->count == ARM_LIMIT)
            return error_set(error, "the program's probes take it past the limit of %d hooks",
                             ARM_LIMIT);
        setup->arms[arms->first + arms->count++] = arm;
    }
    return 0;
}

static void add_other_arms(struct setup *setup, struct range *arms, struct arming arming,
                           uint32_t module)
{
    for (uint32_t i = 0; i < arming.other_count && arms->first + arms->count < ARM_LIMIT; i++)
        if (arming.others[i].module == module)
            setup->arms[arms->first + arms->count++] = arming.others[i].arm;
}

static void add_span(struct setup *setup, struct range slots)
{
    slots.count = (slots.count + SPAN_ALIGNMENT - 1) / SPAN_ALIGNMENT * SPAN_ALIGNMENT;
    if (slots.count)
        setup->spans[setup->span_count++] = slots;
}

static struct range value_slots(const struct setup *setup, uint32_t arm_count)
{
    struct range slots = {VALUE_SLOT_FIRST, 0};

    for (uint32_t i = 0; i < arm_count; i++)
        if (setup->arms[i].action == ARM_DISTANCE)
            slots.count = MAX(slots.count, setup->arms[i].id + DISTANCE_SLOTS - slots.first);
    return slots;
}

int setup_fill(struct setup *setup, const struct target *target, struct arming arming,
               struct error *error)
{
    const struct program *program = &target->program;
    uint32_t arm_count = 0;

    if (program_check_unchanged(program, error) < 0)
        return -1;
    setup->version = PROTOCOL_VERSION;
    setup->start_early = target->start_early;
    setup->input_in_file = target->input_in_file;
    setup->reuses = setup->quiet && !target->options.never_reuses && !target->has_refused_reuse;
    /* A late fork would lose what hooks log before it. */
    setup->forks_late =
        setup->quiet && !target->options.forks_early && arming.choose != choose_hooks;
    setup->memory_limit = target->options.memory_mb << 20;
    setup->module_count = setup->span_count = 0;
    array_each(module, &program->modules) {
        struct module_slots *entry = &setup->modules[setup->module_count++];

        snprintf(entry->path, sizeof entry->path, "%s", module->path);
        entry->slots = module->slots;
        entry->arms = (struct range){arm_count, 0};
        add_span(setup, module->slots);
        if (add_arms(setup, &entry->arms, program, module, arming, error) < 0 ||
            (setup->fills_locals && checking_arm_locals(setup, &entry->arms, module, error) < 0) ||
            add_probe_arms(setup, &entry->arms, &program->probes, setup->module_count - 1, error) <
                0)
            return -1;
        add_other_arms(setup, &entry->arms, arming, setup->module_count - 1);
        arm_count += entry->arms.count;
    }
    if (setup->probes.probing == PROBING_STATES && program->probes.checks.all.count)
        add_span(setup, (struct range){STATE_SLOT_FIRST, STATE_SLOT_LIMIT});
    add_span(setup, value_slots(setup, arm_count));
    return 0;
}
