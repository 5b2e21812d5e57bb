#include "patchmap/marks/marking.h"

#include <stdlib.h>

#include "patchmap/marks/code.h"

void marking_add_block(struct marking *marking, uint32_t block, enum reason reason)
{
    const struct map *map = &marking->program->map;
    const struct map_function *function = map_function_of(map, block);
    const struct source *source = sources_of_function(marking->sources, function);
    uint32_t line = 0;

    range_each(i, map->blocks.items[block].lines) {
        const struct map_line *own = &map->lines.items[i];

        if (own->place.file == function->file && !own->in_macro &&
            (!line || line == function->first_line))
            line = own->place.line;
    }
    line = hunks_old_lines(&source->drift, line ? line : function->first_line).first;
    marking_add(marking, block, (struct block_mark){reason, source, line});
}

void marking_add_gap(struct marking *marking, struct source *source, uint32_t token,
                     enum reason reason)
{
    index_array around = {0};

    code_around(marking->sources, source, token, &around);
    array_each(index, &around)
        marking_add_code(marking, source, (struct range){*index, 1}, reason);
    array_free(&around);
}

void marking_add_label(struct marking *marking, struct source *source, uint32_t token,
                       enum reason reason)
{
    const struct outline *outline = source_outline(source);

    while (token < outline->tokens.count &&
           (outline_statement(outline, token)->kind == STATEMENT_LABEL ||
            token_is(&outline->tokens.items[token], "{")))
        token++;
    marking_add_gap(marking, source, token, reason);
}
