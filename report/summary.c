#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "report/file_names.h"

const char *const measure_names[MEASURES] = {
    [MEASURE_EDGES] = "edges",
    [MEASURE_BLOCKS] = "blocks",
    [MEASURE_LINES] = "lines",
    [MEASURE_FUNCTIONS] = "functions",
};

struct builder {
    struct coverage_summary *summary;
    const struct coverage *coverage;
    const struct map *map;
    const char *root;
    part_set *line_parts; /* by line of the map */
    ARRAY(struct timespec) file_built;
};

struct listed_file *summary_file(const struct coverage_summary *summary, uint32_t string)
{
    uint32_t index = table_get(&summary->by_string, string);

    return index == NONE ? NULL : &summary->files.items[index];
}

static void mark_part(struct builder *builder, const struct part *part, part_set bit)
{
    for (uint32_t i = 0; i < part->coverage.blocks.count; i++) {
        const struct map_block *block = &builder->map->blocks.items[part->blocks[i]];

        if (coverage_reached(&part->coverage, i))
            builder->summary->block_parts[part->blocks[i]] |= bit;
        for (uint32_t line = 0; line < part->coverage.blocks.items[i].lines; line++)
            builder->line_parts[block->lines.first + line] |= bit;
    }
}

static const struct module *module_of(const struct builder *builder, uint32_t function)
{
    return &builder->coverage->program->modules
                .items[builder->map->functions.items[function].module];
}

/* Returns NULL for code that has no file. The result moves when another file is added. */
static struct listed_file *file_for(struct builder *builder, uint32_t string, uint32_t function)
{
    struct coverage_summary *summary = builder->summary;
    const char *known_as = map_text(builder->map, string);

    if (!*known_as)
        return NULL;
    if (!summary_file(summary, string)) {
        char *path = file_locate(known_as, builder->root);

        table_put(&summary->by_string, string, summary->files.count);
        array_push(&summary->files, {file_name_to_show(path, builder->root), .path = path});
        array_push(&builder->file_built, modification_time(module_of(builder, function)->path));
    }
    return summary_file(summary, string);
}

static void count(struct coverage_summary *summary, struct listed_file *file, enum measure measure,
                  part_set parts)
{
    summary->tallies[measure].total++;
    summary->tallies[measure].covered += parts != 0;
    if (file) {
        file->tallies[measure].total++;
        file->tallies[measure].covered += parts != 0;
    }
    if (!parts)
        return;
    summary->shares[__builtin_ctzll(parts)].added[measure]++;
    summary->shares[__builtin_ctzll(parts)].alone[measure] += !(parts & (parts - 1));
    for (; parts; parts &= parts - 1)
        summary->shares[__builtin_ctzll(parts)].covered[measure]++;
}

static void add_lines(struct builder *builder, uint32_t index)
{
    const struct map_block *block = &builder->map->blocks.items[index];
    const struct covered_block *covered = &builder->coverage->blocks.items[index];

    range_each(i, block->lines) {
        const struct map_line *line = &builder->map->lines.items[i];
        struct listed_file *file =
            line->in_macro ? NULL : file_for(builder, line->place.file, block->function);
        bool ran = builder->line_parts[i] != 0;

        if (file)
            array_push(&file->lines,
                       {line->place.line, block->function, ran ? covered->witness : NONE,
                        ran ? MAX(covered->hits, 1U) : 0, builder->line_parts[i],
                        .is_partial = !ran, .handles_error = (block->flags & BLOCK_ERROR) != 0});
    }
}

static void add_function(struct builder *builder, uint32_t index)
{
    const struct map_function *function = &builder->map->functions.items[index];
    struct coverage_summary *summary = builder->summary;
    struct listed_file *file =
        function->first_line ? file_for(builder, function->file, index) : NULL;

    if (file)
        array_push(&file->functions, index);
    count(summary, file, MEASURE_FUNCTIONS, summary->block_parts[function->blocks.first]);
    range_each(i, function->blocks) {
        if (builder->map->blocks.items[i].counter != NONE)
            count(summary, file, MEASURE_EDGES, summary->block_parts[i]);
        if (!(builder->map->blocks.items[i].flags & BLOCK_EMPTY))
            count(summary, file, MEASURE_BLOCKS, summary->block_parts[i]);
    }
    range_each(i, function->blocks)
        add_lines(builder, i);
}

static int by_number(const void *a, const void *b)
{
    const struct listed_line *first = a, *second = b;

    return first->number != second->number ? ORDER(first->number, second->number)
                                           : ORDER(first->function, second->function);
}

/* Makes one entry of all those that the blocks gave for a line. */
static void fold_lines(struct coverage_summary *summary, struct listed_file *file)
{
    uint32_t kept = 0;

    array_sort(&file->lines, by_number);
    array_each(line, &file->lines) {
        struct listed_line *last = kept ? &file->lines.items[kept - 1] : NULL;

        if (!last || last->number != line->number) {
            file->lines.items[kept++] = *line;
            continue;
        }
        last->witness = MIN(last->witness, line->witness);
        last->hits = MAX(last->hits, line->hits);
        last->parts |= line->parts;
        last->is_partial |= line->is_partial;
        last->handles_error |= line->handles_error;
    }
    file->lines.count = kept;
    array_each(line, &file->lines) {
        line->is_partial &= line->parts != 0;
        count(summary, file, MEASURE_LINES, line->parts);
    }
}

void coverage_summary_build(struct coverage_summary *summary, const struct coverage *coverage,
                            const struct part *parts, uint32_t part_count, const char *root)
{
    const struct map *map = &coverage->program->map;
    struct builder builder = {summary,
                              coverage,
                              map,
                              root,
                              memory_zeroed(map->lines.count, sizeof *builder.line_parts),
                              .file_built = {0}};

    *summary = (struct coverage_summary){.block_parts =
                                             memory_zeroed(map->blocks.count, sizeof(part_set))};
    for (uint32_t i = 0; i < part_count; i++)
        mark_part(&builder, &parts[i], (part_set)1 << i);
    for (uint32_t i = 0; i < map->functions.count; i++)
        if (is_listed(&map->functions.items[i]))
            add_function(&builder, i);
    for (uint32_t i = 0; i < builder.file_built.count; i++) {
        struct listed_file *file = &summary->files.items[i];

        fold_lines(summary, file);
        source_file_load(&file->source, file->path, builder.file_built.items[i],
                         file->lines.count ? file->lines.items[file->lines.count - 1].number : 0);
    }
    free(builder.line_parts);
    array_free(&builder.file_built);
}

void coverage_summary_free(struct coverage_summary *summary)
{
    array_each(file, &summary->files) {
        free(file->name);
        free(file->path);
        source_file_release(&file->source);
        array_free(&file->lines);
        array_free(&file->functions);
    }
    array_free(&summary->files);
    table_free(&summary->by_string);
    free(summary->block_parts);
}
