#include "fuzzer/exec/probing.h"

#include "fuzzer/exec/private.h"

void probing_select(struct executor *executor, enum probing probing)
{
    executor->requests->setup.probes.probing = (uint8_t)probing;
}

void probing_silence(struct executor *executor, uint32_t block, bool is_silent)
{
    executor->requests->setup.probes.silenced[block] = is_silent;
}

struct probe_requests *probing_guidance(struct executor *executor)
{
    return &executor->requests->probes;
}

uint32_t probing_next_report(const struct executor *executor, const struct invariants *set,
                             uint32_t *cursor)
{
    const struct probe_results *probes = &executor->results->probes;

    while (*cursor < MIN(word_load(&probes->listed_count), (uint32_t)PROBE_BLOCK_LIMIT)) {
        uint32_t block = word_load(&probes->listed[(*cursor)++]);

        if (block < set->blocks.count)
            return block;
    }
    return NONE;
}

struct block_report probing_report(const struct executor *executor, uint32_t block)
{
    return executor->results->probes.blocks[block];
}

const uint64_t *probing_take_log(struct executor *executor, uint32_t *size)
{
    *size = MIN(word_load(&executor->results->probes.log_size), (uint32_t)OBSERVATION_LOG_WORDS);
    executor->results->probes.log_size = 0;
    return executor->results->probes.log;
}

bool probing_origin(const struct executor *executor, uint32_t feature, struct state_origin *origin)
{
    const struct invariants *checks = &executor->target->program.probes.checks;
    uint32_t state = feature - FEATURE(STATE_SLOT_FIRST, 0);

    if (state >= STATE_LIMIT)
        return false;
    *origin = executor->results->probes.origins[state];
    if (origin->block >= checks->blocks.count)
        return false;
    origin->set &= formula_set_of_all(checks->blocks.items[origin->block].invariants.count);
    return true;
}

const uint32_t *probing_flips(const struct executor *executor)
{
    return executor->results->flips;
}
