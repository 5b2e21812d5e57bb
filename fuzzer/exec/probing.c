#include "fuzzer/exec/probing.h"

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
    if (probing == PROBING_WITNESS) {
        arm->kind = site->part == CHECK_HOOK_EXIT ? PROBE_EXIT : PROBE_FAILED;
        return true;
    }
    arm->kind = PROBE_STATE;
    arm->constant = probes->checks.blocks.items[site->block].invariants.first;
    return probing == PROBING_STATES && site->part == CHECK_HOOK_EXIT;
}

int probing_arm(struct setup *setup, struct range *arms, const struct probes *probes,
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

uint32_t probing_next_report(const struct results *results, const struct invariants *set,
                             uint32_t *cursor)
{
    const struct probe_results *probes = &results->probes;

    while (*cursor < MIN(word_load(&probes->listed_count), (uint32_t)PROBE_BLOCK_LIMIT)) {
        uint32_t block = word_load(&probes->listed[(*cursor)++]);

        if (block < set->blocks.count)
            return block;
    }
    return NONE;
}
