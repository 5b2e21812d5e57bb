#include "report/patch.h"

#include <stdlib.h>

#include "patchmap/marks/marks.h"

static void add_line(struct patch *patch, const struct changed_code *code,
                     const struct changed_line *line, const struct coverage_summary *summary,
                     struct frontier *frontier)
{
    struct line_status status = line_status_of(code, line, frontier);
    const char *file = line->source->name;
    uint32_t number = line->line;

    /* Later commits may have moved it. */
    if (line->parts.count && code->parts.items[line->parts.first].line == number) {
        const struct map *map = &frontier->coverage->program->map;
        struct place built = map->lines.items[code->parts.items[line->parts.first].in_map].place;

        number = built.line;
        if (summary_file(summary, built.file))
            file = summary_file(summary, built.file)->name;
    }
    patch->counts[status.state]++;
    array_push(&patch->lines, {string_copy(file), memory_copy(line->text.data, line->text.size),
                               number, line->is_deletion, status});
}

int patch_assess(struct patch *patch, const struct change *change,
                 const struct coverage_summary *summary, struct frontier *frontier,
                 struct error *error)
{
    struct changed_code code = {0};
    struct marks marks;

    if (change->saved)
        return error_set(error,
                         "%s is a patch map, which has blocks but not the changed lines\n"
                         "Name the commit or the diff with --patch.",
                         change->name);

    int status = marks_open(&marks, change, frontier->coverage->program, error);

    if (status == 0) {
        patch->name = string_copy(change->name);
        changed_code_find(&code, &marks.sources);
    }
    array_each(line, &code.lines)
        if (line->parts.count || path_is_source(line->source->path))
            add_line(patch, &code, line, summary, frontier);
    changed_code_free(&code);
    marks_close(&marks);
    return status;
}

void patch_free(struct patch *patch)
{
    array_each(line, &patch->lines) {
        free(line->file);
        free(line->code);
    }
    array_free(&patch->lines);
    free(patch->name);
}
