#include "patchmap/marks.h"

#include <stdlib.h>

#include "common/file.h"

static bool has_line(const struct map *map, uint32_t block, uint32_t file, struct range lines)
{
    range_each(i, map->blocks.items[block].lines)
        if (map->lines.items[i].place.file == file &&
            map->lines.items[i].place.line - lines.first < lines.count)
            return true;
    return false;
}

/* From the last line of code before a gap to the first after it, within one function. */
static struct range around_gap(const struct map *map, const struct map_function *function,
                               uint32_t gap)
{
    uint32_t before = 0, after = UINT32_MAX;

    range_each(block, function->blocks) {
        range_each(i, map->blocks.items[block].lines) {
            struct map_line line = map->lines.items[i];

            if (line.place.file != function->file || line.in_macro)
                continue;
            if (line.place.line <= gap)
                before = MAX(before, line.place.line);
            else
                after = MIN(after, line.place.line);
        }
    }
    return (struct range){before, (after == UINT32_MAX ? gap : after) - before + 1};
}

static void mark_hunk(const struct map *map, uint32_t file, const struct hunk *hunk, bool *marked)
{
    array_each(function, &map->functions) {
        struct range lines = hunk->added;

        if (!lines.count && function->file == file && lines.first >= function->first_line &&
            lines.first < function->last_line)
            lines = around_gap(map, function, lines.first);
        if (lines.count)
            range_each(block, function->blocks)
                marked[block] |= has_line(map, block, file, lines);
    }
}

int marks_find(const struct change *change, const struct program *program, index_array *blocks,
               struct error *error)
{
    const struct map *map = &program->map;

    if (!change->root)
        return error_set(error, "the repository of %s has no work tree", change->name);

    bool *marked = memory_zeroed(map->blocks.count, sizeof *marked);

    array_each(changed, &change->files) {
        char *path = path_join(change->root, changed->path);
        uint32_t file = intern_find(&map->strings, path);

        free(path);
        if (file != NONE)
            array_each(hunk, &changed->hunks)
                mark_hunk(map, file, hunk, marked);
    }
    for (uint32_t block = 0; block < map->blocks.count; block++)
        if (marked[block])
            array_push(blocks, block);
    free(marked);
    return 0;
}
