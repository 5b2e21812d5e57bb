#include "graph/blockers.h"

#include <stdlib.h>

#include "common/base/hash.h"

void terrain_init(struct terrain *terrain, const struct program *program, const bool *reached)
{
    *terrain = (struct terrain){.program = program, .reached = reached};
    pointers_find(&terrain->pointers, program, reached);
}

void terrain_free(struct terrain *terrain)
{
    pointers_free(&terrain->pointers);
}

static bool has_ways(const struct map_block *block)
{
    return block->exit == EXIT_CONDITION || block->exit == EXIT_SWITCH || block->exit == EXIT_JUMP;
}

static bool went_any_way(const struct terrain *terrain, const struct map_block *block)
{
    range_each(way, block->successors)
        if (terrain->reached[terrain->program->map.successors.items[way]])
            return true;
    return false;
}

static struct blocker blocker_on_edge(const struct terrain *terrain, uint32_t index, uint32_t way)
{
    const struct map *map = &terrain->program->map;
    const struct map_block *block = &map->blocks.items[index];
    enum blocker_kind kind = BLOCKER_EXCEPTION;

    if (has_ways(block))
        kind = went_any_way(terrain, block) ? BLOCKER_BRANCH : BLOCKER_DEAD_END;
    else if (block->exit == EXIT_FLOW && way == 0)
        kind = BLOCKER_DEAD_END;
    return (struct blocker){kind, index, way, .next = map_successor(map, block, way)};
}

static void list_edges(const struct terrain *terrain, uint32_t index, blocker_array *blockers)
{
    const struct map *map = &terrain->program->map;
    const struct map_block *block = &map->blocks.items[index];

    for (uint32_t way = 0; way < block->successors.count; way++) {
        if (terrain->reached[map_successor(map, block, way)])
            continue;

        struct blocker blocker = blocker_on_edge(terrain, index, way);

        if (blocker.kind != BLOCKER_EXCEPTION)
            array_push(blockers, blocker);
        if (blocker.kind != BLOCKER_BRANCH)
            return;
    }
}

/* One blocker stands for all the calls that choose from a table of one type. */
static void list_table(const struct terrain *terrain, uint32_t set, blocker_array *blockers)
{
    const struct program *program = terrain->program;
    uint32_t site = NONE, missed = NONE;

    lists_each(ref, &program->links.users, set)
        if (site == NONE && terrain->reached[program->links.ref_blocks[*ref]])
            site = *ref;
    lists_each(function, &program->links.members, set) {
        uint32_t entry = program->map.functions.items[*function].blocks.first;

        if (terrain->pointers.exposures[*function] == EXPOSURE_TABLE && !terrain->reached[entry])
            missed = MIN(missed, entry);
    }
    if (site != NONE && missed != NONE)
        array_push(blockers,
                   {BLOCKER_POINTER, program->links.ref_blocks[site], site, .next = missed});
}

void blockers_list(const struct terrain *terrain, blocker_array *blockers)
{
    const struct program *program = terrain->program;

    for (uint32_t block = 0; block < program->map.blocks.count; block++)
        if (terrain->reached[block] &&
            !(map_function_of(&program->map, block)->flags & FUNCTION_SYSTEM))
            list_edges(terrain, block, blockers);
    for (uint32_t set = program->links.first_indirect_set; set < program->links.set_count; set++)
        if (terrain->pointers.sets_tabled[set])
            list_table(terrain, set, blockers);
}

/* A search backward from an unreached block. Ways by name come before ways through pointers. */
struct search {
    const struct terrain *terrain;
    bool *visited;
    index_array queue, deferred;
    struct blocker guesses[BLOCKER_KINDS]; /* the first of each kind; `block` is NONE if none */
};

static void enqueue(struct search *search, index_array *queue, uint32_t block)
{
    if (!search->visited[block])
        array_push(queue, block);
    search->visited[block] = true;
}

static void guess(struct search *search, struct blocker blocker)
{
    if (search->guesses[blocker.kind].block == NONE)
        search->guesses[blocker.kind] = blocker;
}

static void visit_predecessors(struct search *search, uint32_t index)
{
    const struct terrain *terrain = search->terrain;
    const struct map *map = &terrain->program->map;

    lists_each(before, &terrain->program->links.predecessors, index) {
        uint32_t way = 0;

        if (!terrain->reached[*before]) {
            enqueue(search, &search->queue, *before);
            continue;
        }
        while (map_successor(map, &map->blocks.items[*before], way) != index)
            way++;
        guess(search, blocker_on_edge(terrain, *before, way));
    }
}

static void visit_user(struct search *search, uint32_t function, uint32_t ref)
{
    static const enum blocker_kind kinds[] = {
        [REF_CALL] = BLOCKER_DEAD_END,
        [REF_INDIRECT_CALL] = BLOCKER_POINTER,
        [REF_ADDRESS] = BLOCKER_CALLBACK,
    };
    const struct terrain *terrain = search->terrain;
    const struct map *map = &terrain->program->map;
    uint32_t block = terrain->program->links.ref_blocks[ref];
    uint8_t kind = map->refs.items[ref].kind;

    if (kind == REF_INDIRECT_CALL && terrain->pointers.exposures[function] == EXPOSURE_NONE)
        return;
    if (terrain->reached[block])
        guess(search, (struct blocker){kinds[kind], block, kind == REF_CALL ? 0 : ref,
                                       .next = map->functions.items[function].blocks.first});
    else
        enqueue(search, kind == REF_INDIRECT_CALL ? &search->deferred : &search->queue, block);
}

static void visit(struct search *search, uint32_t block)
{
    const struct program *program = search->terrain->program;
    uint32_t function = program->map.blocks.items[block].function;

    visit_predecessors(search, block);
    if (block == program->map.functions.items[function].blocks.first)
        lists_each(set, &program->links.sets, function)
            lists_each(ref, &program->links.users, *set)
                visit_user(search, function, *ref);
}

static bool has_guess(const struct search *search, enum blocker_kind kind)
{
    return search->guesses[kind].block != NONE;
}

/* A handler in a table is better explained by its dispatch than by some other call of its type. */
static bool is_settled(const struct search *search)
{
    const struct terrain *terrain = search->terrain;

    if (!has_guess(search, BLOCKER_POINTER))
        return false;

    uint32_t entry = search->guesses[BLOCKER_POINTER].next;

    return terrain->pointers.exposures[terrain->program->map.blocks.items[entry].function] ==
           EXPOSURE_TABLE;
}

bool blocker_before(const struct terrain *terrain, uint32_t block, struct blocker *blocker)
{
    static const enum blocker_kind best_first[] = {
        BLOCKER_BRANCH, BLOCKER_DEAD_END, BLOCKER_POINTER, BLOCKER_EXCEPTION, BLOCKER_CALLBACK};
    struct search search = {
        terrain, .visited = memory_zeroed(terrain->program->map.blocks.count, sizeof(bool))};
    uint32_t at = 0, deferred_at = 0;

    for (size_t kind = 0; kind < BLOCKER_KINDS; kind++)
        search.guesses[kind].block = NONE;
    enqueue(&search, &search.queue, block);
    while (!has_guess(&search, BLOCKER_BRANCH) && !has_guess(&search, BLOCKER_DEAD_END)) {
        if (at < search.queue.count)
            visit(&search, search.queue.items[at++]);
        else if (deferred_at < search.deferred.count && !is_settled(&search))
            visit(&search, search.deferred.items[deferred_at++]);
        else
            break;
    }
    blocker->block = NONE;
    for (size_t i = 0; i < COUNT_OF(best_first) && blocker->block == NONE; i++)
        *blocker = search.guesses[best_first[i]];
    array_free(&search.queue);
    array_free(&search.deferred);
    free(search.visited);
    return blocker->block != NONE;
}

struct place condition_place(const struct map *map, const struct map_block *block)
{
    const uint32_t farthest = 10;
    struct place place = block->exit_place;

    if (block->exit != EXIT_CONDITION || !block->lines.count)
        return place;
    range_each(ref, block->refs)
        if (map_ref_is_call(map->refs.items[ref].kind) && map->refs.items[ref].line == place.line)
            return place;

    /* GCC places the second operand of && or || at the operator, which may end the line before. */
    struct place first = map->lines.items[block->lines.first].place;

    return first.file == place.file && first.line - place.line <= farthest ? first : place;
}

struct place blocker_place(const struct map *map, const struct blocker *blocker)
{
    const struct map_block *block = &map->blocks.items[blocker->block];
    struct place place = condition_place(map, block);

    for (uint32_t i = block->lines.count; i-- && !place.line;)
        if (!map->lines.items[block->lines.first + i].in_macro)
            place = map->lines.items[block->lines.first + i].place;
    if (blocker->kind == BLOCKER_POINTER && map->refs.items[blocker->way].line)
        place.line = map->refs.items[blocker->way].line;
    return place;
}

uint64_t blocker_key(const struct map *map, const struct blocker *blocker)
{
    struct place place = blocker_place(map, blocker);

    return place.line ? hash_combine(hash_combine(blocker->kind, place.file), place.line)
                      : hash_combine(hash_combine(blocker->kind, NONE), blocker->block);
}

struct place blocker_next_place(const struct map *map, const struct blocker *blocker)
{
    const int empty_limit = 8;
    const struct map_block *block = &map->blocks.items[blocker->next];

    for (int i = 0; i < empty_limit && !block->lines.count && block->successors.count == 1; i++)
        block = &map->blocks.items[map_successor(map, block, 0)];
    return block->lines.count ? map->lines.items[block->lines.first].place : (struct place){0};
}
