#include "graph/ranking.h"

#include <stdlib.h>
#include <string.h>

/* How a block is come to. The best way counts. */
enum tier {
    TIER_DIRECT,
    TIER_POINTER,
    TIER_ERROR,
    TIERS,
};

static const double tier_weights[TIERS] = {1, 0.25, 0.1};
static const double shared_weight = 0.1;

enum {
    /* All floods together visit about this many blocks, though each may visit the least. */
    VISIT_BUDGET = 1 << 27,
    LEAST_VISITS = 1 << 12,
};

struct visit {
    uint32_t block;
    enum tier tier;
};

struct merged {
    struct blocker blocker;
    uint32_t previous; /* of the same line, or NONE */
};

/* Spreads through unreached blocks. */
struct flood {
    const struct terrain *terrain;
    uint32_t limit;
    uint32_t round, *block_rounds, *set_rounds; /* the last in which each was visited */
    uint8_t *claims; /* by block: the best tier in which a ranked blocker leads to it, or TIERS */
    bool avoids_claimed;
    index_array waiting[TIERS];
    ARRAY(struct visit) visited;
    ARRAY(struct merged) merged; /* blockers that a better one of their line stands for */
    struct table last_merged;    /* by blocker_key() */
    uint32_t count, errors;
    double score;
};

static void flood_init(struct flood *flood, const struct terrain *terrain, uint32_t floods)
{
    const struct program *program = terrain->program;

    *flood = (struct flood){
        .terrain = terrain,
        .limit = MAX(VISIT_BUDGET / MAX(floods, 1), LEAST_VISITS),
        .block_rounds = memory_zeroed(program->map.blocks.count, sizeof *flood->block_rounds),
        .set_rounds = memory_zeroed(program->links.set_count, sizeof *flood->set_rounds),
        .claims = memory_zeroed(program->map.blocks.count, sizeof *flood->claims),
    };
    memset(flood->claims, TIERS, program->map.blocks.count);
}

static void flood_free(struct flood *flood)
{
    for (size_t tier = 0; tier < TIERS; tier++)
        array_free(&flood->waiting[tier]);
    array_free(&flood->visited);
    array_free(&flood->merged);
    table_free(&flood->last_merged);
    free(flood->block_rounds);
    free(flood->set_rounds);
    free(flood->claims);
}

static void offer(struct flood *flood, uint32_t block, enum tier tier)
{
    if (flood->terrain->reached[block] || flood->block_rounds[block] == flood->round ||
        (flood->avoids_claimed && flood->claims[block] != TIERS))
        return;
    if (flood->terrain->program->map.blocks.items[block].flags & BLOCK_ERROR)
        tier = TIER_ERROR;
    array_push(&flood->waiting[tier], block);
}

static void offer_members(struct flood *flood, uint32_t set, enum exposure least, enum tier tier)
{
    const struct program *program = flood->terrain->program;

    lists_each(function, &program->links.members, set)
        if (flood->terrain->pointers.exposures[*function] >= least)
            offer(flood, program->map.functions.items[*function].blocks.first, tier);
}

static void offer_callees(struct flood *flood, uint32_t ref, enum tier tier)
{
    const struct program *program = flood->terrain->program;
    uint32_t set = program->links.ref_sets[ref];
    uint8_t kind = program->map.refs.items[ref].kind;

    if (set == NONE)
        return;
    if (kind != REF_INDIRECT_CALL) {
        offer_members(flood, set, EXPOSURE_NONE, kind == REF_CALL ? tier : MAX(tier, TIER_POINTER));
        return;
    }
    /* Where calls of this type have run, one more is unlikely to choose other functions. */
    if (flood->terrain->pointers.sets_called[set] || flood->set_rounds[set] == flood->round)
        return;
    flood->set_rounds[set] = flood->round;
    offer_members(flood, set, EXPOSURE_REGISTERED, MAX(tier, TIER_POINTER));
}

static void visit(struct flood *flood, uint32_t index, enum tier tier)
{
    const struct map *map = &flood->terrain->program->map;
    const struct map_block *block = &map->blocks.items[index];
    uint32_t ordinary = block->exit == EXIT_FLOW    ? 1
                        : block->exit == EXIT_NEVER ? 0
                                                    : block->successors.count;

    flood->block_rounds[index] = flood->round;
    array_push(&flood->visited, {index, tier});
    if (!(block->flags & BLOCK_EMPTY) && !(map_function_of(map, index)->flags & FUNCTION_SYSTEM)) {
        flood->count++;
        flood->errors += tier == TIER_ERROR;
        flood->score += tier_weights[tier] * (flood->claims[index] <= tier ? shared_weight : 1);
    }
    for (uint32_t way = 0; way < block->successors.count; way++)
        offer(flood, map_successor(map, block, way), way < ordinary ? tier : TIER_ERROR);
    range_each(ref, block->refs)
        offer_callees(flood, ref, tier);
}

static void begin(struct flood *flood)
{
    flood->round++;
    flood->visited.count = flood->count = flood->errors = 0;
    flood->score = 0;
}

static void spread(struct flood *flood)
{
    for (enum tier tier = 0; tier < TIERS; tier++) {
        index_array *waiting = &flood->waiting[tier];

        for (uint32_t at = 0; at < waiting->count && flood->visited.count < flood->limit; at++)
            if (flood->block_rounds[waiting->items[at]] != flood->round)
                visit(flood, waiting->items[at], tier);
        waiting->count = 0;
    }
}

static void claim(struct flood *flood)
{
    array_each(seen, &flood->visited)
        flood->claims[seen->block] = (uint8_t)MIN(flood->claims[seen->block], seen->tier);
}

static void offer_behind(struct flood *flood, const struct blocker *blocker)
{
    const struct program *program = flood->terrain->program;
    const struct map_block *block = &program->map.blocks.items[blocker->block];

    offer(flood, blocker->next, blocker->kind == BLOCKER_POINTER ? TIER_POINTER : TIER_DIRECT);
    if (blocker->kind == BLOCKER_POINTER)
        offer_members(flood, program->links.ref_sets[blocker->way], EXPOSURE_TABLE, TIER_POINTER);
    if (blocker->kind == BLOCKER_DEAD_END) {
        range_each(way, block->successors)
            offer(flood, program->map.successors.items[way], TIER_DIRECT);
        range_each(ref, block->refs)
            offer_callees(flood, ref, TIER_DIRECT);
    }
}

static void measure(struct flood *flood, struct blocker *blocker)
{
    const struct map *map = &flood->terrain->program->map;

    begin(flood);
    offer_behind(flood, blocker);
    for (uint32_t i = table_get(&flood->last_merged, blocker_key(map, blocker)); i != NONE;
         i = flood->merged.items[i].previous)
        offer_behind(flood, &flood->merged.items[i].blocker);
    spread(flood);
    blocker->behind = flood->count;
    blocker->errors = flood->errors;
    blocker->score = flood->score;
}

void blocker_measure(const struct terrain *terrain, struct blocker *blocker)
{
    struct flood flood;

    flood_init(&flood, terrain, 1);
    measure(&flood, blocker);
    flood_free(&flood);
}

static int best_first(const void *a, const void *b)
{
    const struct blocker *first = a, *second = b;

    if (first->score != second->score)
        return ORDER(second->score, first->score);
    return first->block != second->block ? ORDER(first->block, second->block)
                                         : ORDER(first->way, second->way);
}

/* The heap lies backward from the array's end, so that the ranked can grow from its front. */
static void sift_down(struct blocker *root, uint32_t count)
{
    for (uint32_t at = 0, child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && best_first(root - child - 1, root - child) < 0)
            child++;
        if (best_first(root - at, root - child) <= 0)
            return;

        struct blocker lower = *(root - at);

        *(root - at) = *(root - child);
        *(root - child) = lower;
    }
}

static int worst_first(const void *a, const void *b)
{
    return best_first(b, a);
}

/* Takes blockers that have each been measured alone. */
static void merge_lines(struct flood *flood, blocker_array *blockers)
{
    struct table leaders = {0};
    uint32_t kept = 0;

    array_sort(blockers, best_first);
    array_each(blocker, blockers) {
        uint64_t key = blocker_key(&flood->terrain->program->map, blocker);
        uint32_t leader = table_get(&leaders, key);

        if (leader == NONE) {
            table_put(&leaders, key, kept);
            blockers->items[kept++] = *blocker;
            continue;
        }
        blockers->items[leader].others++;
        array_push(&flood->merged, {*blocker, table_get(&flood->last_merged, key)});
        table_put(&flood->last_merged, key, flood->merged.count - 1);
    }
    blockers->count = kept;
    array_each(blocker, blockers)
        if (blocker->others)
            measure(flood, blocker);
    table_free(&leaders);
}

void blockers_rank(const struct terrain *terrain, blocker_array *blockers, uint32_t wanted)
{
    struct flood flood;

    flood_init(&flood, terrain, blockers->count);
    array_each(blocker, blockers)
        measure(&flood, blocker);
    merge_lines(&flood, blockers);
    array_sort(blockers, worst_first);
    /* Claims only lower scores, so one that is still the best when measured again is the best. */
    for (uint32_t ranked = 0; ranked < MIN(wanted, blockers->count);) {
        struct blocker *root = &blockers->items[blockers->count - 1], best;
        double before = root->score;

        measure(&flood, root);
        if (root->score >= before) {
            claim(&flood);
            best = *root;
            *root = blockers->items[ranked];
            blockers->items[ranked++] = best;
        }
        sift_down(root, blockers->count - ranked);
    }
    flood_free(&flood);
}

/* Claims all that any way leads to from the code that has run. */
static void claim_reachable(struct flood *flood)
{
    const struct terrain *terrain = flood->terrain;
    const struct map *map = &terrain->program->map;

    begin(flood);
    for (uint32_t index = 0; index < map->blocks.count; index++) {
        if (!terrain->reached[index])
            continue;
        range_each(way, map->blocks.items[index].successors)
            offer(flood, map->successors.items[way], TIER_DIRECT);
        range_each(ref, map->blocks.items[index].refs)
            offer_callees(flood, ref, TIER_DIRECT);
    }
    for (uint32_t set = 0; set < terrain->program->links.set_count; set++)
        if (terrain->pointers.sets_called[set])
            offer_members(flood, set, EXPOSURE_REGISTERED, TIER_DIRECT);
    spread(flood);
    claim(flood);
}

static bool is_used_by_another(const struct program *program, uint32_t function)
{
    const struct links *links = &program->links;

    lists_each(set, &links->sets, function)
        if (*set < links->first_indirect_set)
            lists_each(ref, &links->users, *set)
                if (program->map.blocks.items[links->ref_blocks[*ref]].function != function)
                    return true;
    return false;
}

static uint32_t own_blocks(const struct map *map, const struct map_function *function)
{
    uint32_t count = 0;

    range_each(block, function->blocks)
        count += !(map->blocks.items[block].flags & BLOCK_EMPTY);
    return count;
}

static int largest_first(const void *a, const void *b)
{
    const struct uncalled *first = a, *second = b;

    return first->behind != second->behind ? ORDER(second->behind, first->behind)
                                           : ORDER(first->function, second->function);
}

void uncalled_find(const struct terrain *terrain, uncalled_array *functions)
{
    const struct map *map = &terrain->program->map;
    struct flood flood;

    flood_init(&flood, terrain, map->functions.count);

    uint32_t limit = flood.limit;

    flood.limit = UINT32_MAX;
    claim_reachable(&flood);
    flood.limit = limit;
    flood.avoids_claimed = true;
    for (uint32_t i = 0; i < map->functions.count; i++) {
        const struct map_function *function = &map->functions.items[i];
        uint32_t entry = function->blocks.first;

        if (terrain->reached[entry] || flood.claims[entry] != TIERS ||
            function->flags & (FUNCTION_SYSTEM | FUNCTION_ARTIFICIAL | FUNCTION_STARTUP) ||
            (!(function->flags & FUNCTION_PUBLIC) && is_used_by_another(terrain->program, i)))
            continue;
        begin(&flood);
        offer(&flood, entry, TIER_DIRECT);
        spread(&flood);
        array_push(functions, {i, own_blocks(map, function), flood.count});
    }
    array_sort(functions, largest_first);
    flood_free(&flood);
}
