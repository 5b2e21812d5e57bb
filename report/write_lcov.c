/* The tracefile format of lcov, as geninfo(1) describes it. */
#include "report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The format has no escapes. A record ends with its line, and a function's name at a comma. */
static void append_field(struct buffer *out, const char *text, const char *forbidden)
{
    for (; *text; text++)
        buffer_append_byte(out, strchr(forbidden, *text) ? '_' : (uint8_t)*text);
}

struct entry {
    uint32_t symbol, line;
    uint64_t hits;
};

typedef ARRAY(struct entry) entry_array;

/* Symbols must be unique in a record, so the forms of one function are added up. */
static void gather_functions(const struct report *report, const struct listed_file *file,
                             entry_array *entries)
{
    struct table by_symbol = {0};

    array_each(index, &file->functions) {
        const struct map_function *function = &report->join.program.map.functions.items[*index];
        uint64_t hits = report->coverage.blocks.items[function->blocks.first].hits;
        uint32_t known = table_get(&by_symbol, function->symbol);

        if (known < entries->count) {
            entries->items[known].hits += hits;
        } else if (function->first_line) {
            table_put(&by_symbol, function->symbol, entries->count);
            array_push(entries, {function->symbol, function->first_line, hits});
        }
    }
    table_free(&by_symbol);
}

static int by_line(const void *a, const void *b)
{
    const struct entry *first = a, *second = b;

    return first->line != second->line ? ORDER(first->line, second->line)
                                       : ORDER(first->symbol, second->symbol);
}

/*
 * lcov 1 cannot read where a function ends, and lcov 2 then takes it to last until the next one. It
 * refuses a function that disagrees with those lines on whether it ran, as a lambda that was never
 * called does with the code after it. Such a function is left out, though its lines are not.
 */
static void drop_misfits(const struct listed_file *file, entry_array *entries)
{
    uint32_t line = file->lines.count, kept = entries->count;
    bool lines_ran = false;

    array_sort(entries, by_line);
    for (uint32_t end = entries->count, first; end; end = first) {
        uint32_t start = entries->items[end - 1].line;
        bool ran = false;

        for (first = end; first && entries->items[first - 1].line == start; first--)
            ran |= entries->items[first - 1].hits != 0;
        for (; line && file->lines.items[line - 1].number >= start; line--)
            lines_ran |= file->lines.items[line - 1].hits != 0;
        if (ran != lines_ran)
            continue;
        while (end > first)
            entries->items[--kept] = entries->items[--end];
        lines_ran = false;
    }
    entries->count -= kept;
    if (entries->count)
        memmove(entries->items, entries->items + kept, entries->count * sizeof *entries->items);
}

static void write_functions(const struct report *report, const struct listed_file *file,
                            struct buffer *out)
{
    const struct map *map = &report->join.program.map;
    entry_array entries = {0};
    uint32_t covered = 0;

    gather_functions(report, file, &entries);
    drop_misfits(file, &entries);
    array_each(entry, &entries) {
        buffer_printf(out, "FN:%u,", entry->line);
        append_field(out, map_text(map, entry->symbol), ",\r\n");
        buffer_append_byte(out, '\n');
    }
    array_each(entry, &entries) {
        buffer_printf(out, "FNDA:%" PRIu64 ",", entry->hits);
        append_field(out, map_text(map, entry->symbol), ",\r\n");
        buffer_append_byte(out, '\n');
        covered += entry->hits != 0;
    }
    buffer_printf(out, "FNF:%u\nFNH:%u\n", entries.count, covered);
    array_free(&entries);
}

static void write_ways(const struct coverage *coverage, uint32_t index, uint32_t ordinal,
                       struct tally *tally, struct buffer *out)
{
    const struct map *map = &coverage->program->map;
    const struct map_block *block = &map->blocks.items[index];

    for (uint32_t way = 0; way < block->successors.count; way++) {
        uint64_t hits = coverage->blocks.items[map_successor(map, block, way)].hits;

        buffer_printf(out, "BRDA:%u,%u,%u,", block->exit_place.line, ordinal, way);
        if (coverage_reached(coverage, index))
            buffer_printf(out, "%" PRIu64 "\n", hits);
        else
            buffer_append_text(out, "-\n");
        tally->total++;
        tally->covered += hits != 0;
    }
}

static void write_branches(const struct report *report, const struct listed_file *file,
                           struct buffer *out)
{
    const struct map *map = &report->join.program.map;
    struct table on_line = {0}; /* how many branches each line has had */
    struct tally tally = {0};

    array_each(function, &file->functions) {
        range_each(i, map->functions.items[*function].blocks) {
            const struct map_block *block = &map->blocks.items[i];
            uint32_t ordinal = table_get(&on_line, block->exit_place.line) + 1;

            if ((block->exit != EXIT_CONDITION && block->exit != EXIT_SWITCH) ||
                !block->exit_place.line ||
                summary_file(&report->summary, block->exit_place.file) != file)
                continue;
            table_put(&on_line, block->exit_place.line, ordinal);
            write_ways(&report->coverage, i, ordinal, &tally, out);
        }
    }
    buffer_printf(out, "BRF:%u\nBRH:%u\n", tally.total, tally.covered);
    table_free(&on_line);
}

void report_write_lcov(const struct report *report, struct buffer *out)
{
    array_each(file, &report->summary.files) {
        const struct tally *lines = &file->tallies[MEASURE_LINES];

        if (!lines->total)
            continue;
        buffer_append_text(out, "TN:\nSF:");
        append_field(out, file->path, "\r\n");
        buffer_append_byte(out, '\n');
        write_functions(report, file, out);
        write_branches(report, file, out);
        array_each(line, &file->lines)
            buffer_printf(out, "DA:%u,%" PRIu64 "\n", line->number, line->hits);
        buffer_printf(out, "LF:%u\nLH:%u\nend_of_record\n", lines->total, lines->covered);
    }
}
