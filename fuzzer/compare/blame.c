#include "fuzzer/compare/blame.h"

#include <stdlib.h>

#include "fuzzer/exec/observations.h"

int blame_open(struct blame *blame, const struct change *change, const struct program *program,
               struct error *error)
{
    blame->program = program;
    if (change)
        blame->change = *change;
    blame->change.notices = (struct notices){0};
    if (marks_open(&blame->marks, change ? &blame->change : NULL, program, error) < 0)
        return -1;
    blame->agreeing = memory_zeroed(blame->marks.list.count + 1, sizeof *blame->agreeing);
    for (uint32_t i = 0; i < blame->marks.list.count; i++)
        table_put(&blame->by_block, blame->marks.list.items[i].block, i);
    return 0;
}

void blame_close(struct blame *blame)
{
    marks_close(&blame->marks);
    table_free(&blame->by_block);
    array_free(&blame->ran);
    free(blame->agreeing);
    inferred_free(&blame->inferred);
    array_free(&blame->counted);
}

bool blame_follow(struct blame *blame, const struct executor *executor)
{
    index_array *counted = &blame->counted;
    uint32_t count = 0;

    blame->ran.count = 0;
    if (!blame->marks.list.count)
        return true;
    executor_features(executor, counted);
    array_each(feature, counted) {
        uint32_t block = program_block_of(blame->program, FEATURE_SLOT(*feature));

        if (block != NONE)
            counted->items[count++] = block;
    }
    inferred_follow(&blame->inferred, blame->program, (struct indexes){counted->items, count},
                    NULL);
    array_each(step, &blame->inferred.steps)
        if (table_get(&blame->by_block, step->block) != NONE)
            array_push(&blame->ran, table_get(&blame->by_block, step->block));
    return blame->ran.count;
}

void blame_note_agreement(struct blame *blame)
{
    array_each(mark, &blame->ran)
        blame->agreeing[*mark]++;
}

bool blame_ran(const struct blame *blame, uint32_t mark)
{
    array_each(one, &blame->ran)
        if (*one == mark)
            return true;
    return false;
}

/* Of equals the first in the list wins, so that the order of a run's steps decides nothing. */
uint32_t blame_rarest(const struct blame *blame)
{
    uint32_t best = NONE;

    array_each(mark, &blame->ran)
        if (best == NONE || blame->agreeing[*mark] < blame->agreeing[best] ||
            (blame->agreeing[*mark] == blame->agreeing[best] && *mark < best))
            best = *mark;
    return best;
}

/* A block without a counter runs as often as the branches into it or out of it are taken. */
static uint64_t times_run(const struct program *program, uint32_t block, const uint32_t *tallies)
{
    const struct map *map = &program->map;
    const struct map_block *own = &map->blocks.items[block];
    uint64_t in = 0, out = 0;

    if (own->counter != NONE && tallies[own->counter])
        return tallies[own->counter];
    lists_each(before, &program->links.predecessors, block)
        if (map->blocks.items[*before].counter != NONE)
            in += tallies[map->blocks.items[*before].counter];
    for (uint32_t i = 0; i < own->successors.count; i++)
        if (map->blocks.items[map_successor(map, own, i)].counter != NONE)
            out += tallies[map->blocks.items[map_successor(map, own, i)].counter];
    return MAX(in, out);
}

uint32_t blame_busiest(const struct blame *blame, const uint32_t *tallies)
{
    uint32_t best = NONE;
    uint64_t most = 0;

    array_each(mark, &blame->ran) {
        uint64_t times = times_run(blame->program, blame->marks.list.items[*mark].block, tallies);

        if (best == NONE || times > most || (times == most && *mark < best)) {
            best = *mark;
            most = times;
        }
    }
    return best;
}

const struct map_function *blame_function(const struct blame *blame, uint32_t mark)
{
    return map_function_of(&blame->program->map, blame->marks.list.items[mark].block);
}

uint64_t blame_function_key(const struct blame *blame, uint32_t mark)
{
    const char *name = map_text(&blame->program->map, blame_function(blame, mark)->name);

    return hash_combine(hash_text(blame->marks.list.items[mark].file), hash_text(name));
}

uint64_t blame_hunk_key(const struct blame *blame, uint32_t mark)
{
    const struct mark *own = &blame->marks.list.items[mark];
    const struct changed_file *file = change_find(&blame->change, own->file);
    uint32_t first_line = blame_function(blame, mark)->first_line, hunks = 0;

    for (uint32_t i = 0; file && i < file->hunks.count; i++)
        hunks += file->hunks.items[i].added.first >= first_line &&
                 file->hunks.items[i].added.first <= own->line;
    return hash_combine(blame_function_key(blame, mark), MAX(hunks, 1U));
}
