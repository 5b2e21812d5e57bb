#include "graph/reach.h"

#include <stdlib.h>

static void visit(index_array *work, bool *visited, uint32_t block)
{
    if (!visited[block])
        array_push(work, block);
    visited[block] = true;
}

static void visit_if_uncounted(const struct map *map, index_array *work, bool *visited,
                               uint32_t block)
{
    if (map->blocks.items[block].counter == NONE)
        visit(work, visited, block);
}

void reach_mark(const struct program *program, uint32_t block, bool *reached)
{
    const struct map *map = &program->map;
    index_array work = {0};

    visit(&work, reached, block);
    while (work.count) {
        uint32_t index = work.items[--work.count];
        const struct map_block *current = &map->blocks.items[index];
        struct indexes before = lists_get(&program->links.predecessors, index);

        visit(&work, reached, map_function_of(map, index)->blocks.first);
        if (before.count == 1)
            visit(&work, reached, before.items[0]);
        if (current->exit == EXIT_FLOW && current->successors.count)
            visit_if_uncounted(map, &work, reached, map_successor(map, current, 0));
        range_each(ref, current->refs) {
            uint32_t set = program->links.ref_sets[ref];

            if (set == NONE || map->refs.items[ref].kind != REF_CALL)
                continue;
            lists_each(callee, &program->links.members, set)
                visit_if_uncounted(map, &work, reached, map->functions.items[*callee].blocks.first);
        }
    }
    array_free(&work);
}

static void visit_callers(const struct program *program, index_array *work, bool *visited,
                          uint32_t function)
{
    lists_each(set, &program->links.sets, function)
        lists_each(ref, &program->links.users, *set)
            if (program->map.refs.items[*ref].kind == REF_CALL)
                visit(work, visited, program->links.ref_blocks[*ref]);
}

void reach_counters(const struct program *program, struct indexes blocks, index_array *counters)
{
    const struct map *map = &program->map;
    bool *visited = memory_zeroed(map->blocks.count, sizeof *visited);
    index_array work = {0};

    for (uint32_t i = 0; i < blocks.count; i++)
        visit(&work, visited, blocks.items[i]);
    while (work.count) {
        uint32_t index = work.items[--work.count];
        const struct map_block *block = &map->blocks.items[index];

        if (block->counter != NONE) {
            array_push(counters, block->counter);
        } else if (block->exit == EXIT_CONDITION || block->exit == EXIT_SWITCH) {
            range_each(i, block->successors)
                visit(&work, visited, map->successors.items[i]);
        } else if (index == map_function_of(map, index)->blocks.first) {
            visit_callers(program, &work, visited, block->function);
        } else {
            lists_each(before, &program->links.predecessors, index)
                if (map->blocks.items[*before].exit == EXIT_FLOW &&
                    map_successor(map, &map->blocks.items[*before], 0) == index)
                    visit(&work, visited, *before);
        }
    }
    array_free(&work);
    free(visited);
}
