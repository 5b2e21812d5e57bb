#include "fuzzer/feedback/error_sites.h"

#include <stdlib.h>

#include "common/formats/protocol.h"
#include "fuzzer/tuning.h"

static bool is_error_block(const struct program *program, uint32_t block)
{
    return program->map.blocks.items[block].flags & BLOCK_ERROR;
}

bool is_error_site(const struct program *program, uint32_t slot)
{
    uint32_t block = program_block_of(program, slot);

    if (block == NONE || !is_error_block(program, block))
        return false;
    lists_each(before, &program->links.predecessors, block)
        if (!is_error_block(program, *before))
            return true;
    return false;
}

struct place error_site_place(const struct program *program, uint32_t slot)
{
    struct indexes checks =
        lists_get(&program->links.predecessors, program_block_of(program, slot));

    return program->map.blocks.items[checks.items[0]].exit_place;
}

static struct site_votes *votes_for(struct error_sites *sites, uint32_t slot)
{
    uint32_t index = table_get(&sites->by_slot, slot);

    if (index == NONE) {
        index = sites->votes.count;
        table_put(&sites->by_slot, slot, index);
        array_push(&sites->votes, {.slot = slot});
    }
    return &sites->votes.items[index];
}

void error_sites_note_seed(struct error_sites *sites, const index_array *features)
{
    sites->seed_count += features->count != 0;
    array_each(feature, features)
        if (is_error_site(sites->program, FEATURE_SLOT(*feature)))
            votes_for(sites, FEATURE_SLOT(*feature))->seeds++;
}

/* As when a loop skips a bad record and takes the next. */
static bool passed_check_later(const struct program *program, const struct error_run *run)
{
    const struct map *map = &program->map;

    lists_each(check, &program->links.predecessors, program_block_of(program, run->slot))
        range_each(at, map->blocks.items[*check].successors) {
            uint32_t other = map->successors.items[at], slot = map->blocks.items[other].counter;

            if (slot != NONE && !is_error_block(program, other) &&
                run->after[slot] != run->before[slot])
                return true;
        }
    return false;
}

/* Reporting and cleaning up take edges too, but fewer than the work that went before. */
static bool did_most_work_later(const struct program *program, const struct error_run *run)
{
    uint32_t earlier = 0, later = 0;

    array_each(feature, run->features) {
        uint32_t slot = FEATURE_SLOT(*feature), block = program_block_of(program, slot);

        if (block == NONE || is_error_block(program, block))
            continue;
        earlier += run->before[slot] != 0;
        later += run->after[slot] != run->before[slot];
    }
    return later > earlier;
}

void error_sites_note_run(struct error_sites *sites, const struct error_run *run)
{
    struct site_votes *votes = votes_for(sites, run->slot);

    votes->runs++;
    votes->carried_on +=
        passed_check_later(sites->program, run) || did_most_work_later(sites->program, run);
}

bool error_sites_distrust(const struct error_sites *sites, const struct site_votes *votes)
{
    return (votes->seeds && votes->seeds * (uint64_t)SEEDS_PER_VOTE >= sites->seed_count) ||
           (votes->carried_on >= LEAST_CARRIED_ON && 2 * votes->carried_on > votes->runs);
}

void error_sites_free(struct error_sites *sites)
{
    array_free(&sites->votes);
    table_free(&sites->by_slot);
}
