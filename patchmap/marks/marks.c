#include "patchmap/marks/marks.h"

#include <stdlib.h>

#include "patchmap/marks/function_diff.h"
#include "patchmap/marks/includes.h"
#include "patchmap/marks/linkage.h"
#include "patchmap/marks/rewrites.h"

static bool is_inline_in_header(struct source *source, uint32_t line)
{
    const struct outline *outline = source_outline(source);
    struct range tokens = outline_tokens_on(outline, line);
    uint32_t body = tokens.count ? outline_statement(outline, tokens.first)->body : NONE;

    if (body == NONE || !path_is_header(source->path))
        return false;
    range_each(i, outline->statements.items[outline->bodies.items[body].heading].tokens)
        if (token_among(&outline->tokens.items[i], "inline __inline __inline__ constexpr "))
            return true;
    return false;
}

static void add_calls(const struct program *program, uint32_t function, index_array *blocks)
{
    lists_each(set, &program->links.sets, function)
        lists_each(ref, &program->links.users, *set)
            if (program->map.refs.items[*ref].kind == REF_CALL)
                array_push(blocks, program->links.ref_blocks[*ref]);
}

/* Like a macro, such a function is a part of the code that uses it. */
static void mark_inline_calls(struct marking *marking)
{
    const struct map *map = &marking->program->map;
    index_array calls = {0};

    for (uint32_t function = 0; function < map->functions.count; function++) {
        range_each(block, map->functions.items[function].blocks) {
            const struct block_mark *mark = &marking->blocks[block];

            if (mark->reason && mark->source->changed &&
                is_inline_in_header(marking->sources->all.items[mark->source->index], mark->line)) {
                add_calls(marking->program, function, &calls);
                break;
            }
        }
    }
    array_each(block, &calls)
        marking_add_block(marking, *block, REASON_CODE);
    array_free(&calls);
}

static void warn_of_mismatches(const struct sources *sources)
{
    const struct change *change = sources->change;

    array_each(at, &sources->all) {
        const struct source *source = *at;

        if (source->is_stale)
            notice(&change->notices,
                   "the program was built from %s as it was before %s, so it lacks the change\n"
                   "Apply the change and rebuild the program.",
                   source->name, change->name);
        else if (source->changed && source->changed->lost_hunks)
            notice(&change->notices,
                   "%u of the hunks of %s fit nowhere in %s, and are left out\n"
                   "Make the diff against the sources that the program was built from.",
                   source->changed->lost_hunks, change->name, source->name);
        else if (source->changed && source->changed->is_excerpt && source->in_program &&
                 path_is_regular(source->path))
            notice(&change->notices,
                   "%s does not fit %s, so its line numbers are taken on trust\n"
                   "Make the diff against the sources that the program was built from.",
                   change->name, source->name);
    }
}

static void add_includers(struct sources *sources, const index_array *headers, index_array *found)
{
    inclusion_array inclusions = {0};

    includes_find_all(sources, &inclusions);
    array_each(header, headers) {
        bool *users = includes_companions(sources, &inclusions, sources->all.items[*header]);

        array_each(source, &sources->all)
            if (users[(*source)->index] && !(*source)->has_functions &&
                !path_is_header((*source)->path))
                array_push(found, (*source)->index);
        free(users);
    }
    array_free(&inclusions);
}

/* A header's users are suspect only if it marked nothing, since all of the tree must be read. */
static int check_instrumented(struct marks *marks, const struct program *program,
                              const index_array *rewritten, struct error *error)
{
    index_array suspects = {0}, headers = {0};

    array_each(index, rewritten) {
        const struct source *source = marks->sources.all.items[*index];

        if (!source->has_functions)
            array_push(&suspects, *index);
        if (!marks->list.count && path_is_header(source->path))
            array_push(&headers, *index);
    }
    if (headers.count)
        add_includers(&marks->sources, &headers, &suspects);

    int status = linkage_check(program, &marks->sources, &suspects, error);

    array_free(&suspects);
    array_free(&headers);
    return status;
}

/* Later commits may have moved the line that a block is marked for. */
static uint32_t line_as_built(const struct map *map, uint32_t block, const struct block_mark *mark)
{
    struct range code = source_blocks_on(mark->source, (struct range){mark->line, 1});

    range_each(i, code)
        if (mark->source->blocks.items[i].block == block)
            return map->lines.items[mark->source->blocks.items[i].in_map].place.line;
    return code.count ? map->lines.items[mark->source->blocks.items[code.first].in_map].place.line
                      : mark->line;
}

static void list_marks(struct marks *marks, const struct marking *marking)
{
    const struct map *map = &marking->program->map;

    marks->sources.is_marked = memory_zeroed(map->blocks.count, sizeof(bool));
    for (uint32_t block = 0; block < map->blocks.count; block++) {
        const struct block_mark *mark = &marking->blocks[block];

        if (!mark->reason)
            continue;
        marks->sources.is_marked[block] = true;
        array_push(&marks->list,
                   {block, mark->source->name,
                    mark->source->drift.count ? line_as_built(map, block, mark) : mark->line});
    }
}

static int mark_files(struct marks *marks, const struct change *change,
                      const struct program *program, struct error *error)
{
    struct marking marking = {program, &marks->sources,
                              memory_zeroed(program->map.blocks.count, sizeof *marking.blocks)};
    index_array rewritten = {0};

    sources_open(&marks->sources, change, program);
    warn_of_mismatches(&marks->sources);
    rewrites_mark(&marking, &rewritten);
    if (change->old_program)
        function_diff_compare(&marking, change->old_program);
    mark_inline_calls(&marking);
    list_marks(marks, &marking);

    int status = check_instrumented(marks, program, &rewritten, error);

    array_free(&rewritten);
    free(marking.blocks);
    return status;
}

/* The block's first line in the file of its function, or 0. */
static uint32_t own_line(const struct map *map, uint32_t block)
{
    range_each(i, map->blocks.items[block].lines)
        if (map->lines.items[i].place.file == map_function_of(map, block)->file)
            return map->lines.items[i].place.line;
    return 0;
}

static int mark_saved(struct marks *marks, const struct change *change, const struct map *map,
                      struct error *error)
{
    bool *is_marked = memory_zeroed(map->blocks.count, sizeof *is_marked);
    index_array blocks = {0};
    int status = 0;

    array_each(function, &map->functions)
        if (change && !saved_patch_match(change->saved, map, function, &blocks))
            status = error_set(error,
                               "%s was made for another version of %s\n"
                               "Make it again with gimlet patch -o.",
                               change->name, map_text(map, function->file));
    array_each(block, &blocks)
        is_marked[*block] = true;
    for (uint32_t block = 0; block < map->blocks.count; block++)
        if (change ? is_marked[block] : map->blocks.items[block].flags & BLOCK_PATCHED)
            array_push(&marks->list, {block, map_text(map, map_function_of(map, block)->file),
                                      own_line(map, block)});
    array_free(&blocks);
    free(is_marked);
    return status;
}

int marks_open(struct marks *marks, const struct change *change, const struct program *program,
               struct error *error)
{
    *marks = (struct marks){0};
    if (!change || change->saved)
        return mark_saved(marks, change, &program->map, error);
    return mark_files(marks, change, program, error);
}

void marks_close(struct marks *marks)
{
    array_free(&marks->list);
    sources_close(&marks->sources);
}

int marks_find(const struct change *change, const struct program *program, index_array *blocks,
               struct error *error)
{
    struct marks marks;
    int status = marks_open(&marks, change, program, error);

    array_each(mark, &marks.list)
        array_push(blocks, mark->block);
    marks_close(&marks);
    return status;
}

const char *marks_file_of(const struct marks *marks, const struct map *map,
                          const struct map_function *function)
{
    return marks->sources.map ? sources_of_function(&marks->sources, function)->name
                              : map_text(map, function->file);
}

void marks_save(const struct marks *marks, const struct program *program, struct saved_patch *saved)
{
    const struct map *map = &program->map;
    uint32_t hashed = NONE;
    uint64_t content = 0;

    array_each(mark, &marks->list) {
        const struct map_function *function = map_function_of(map, mark->block);

        if (hashed != function->file)
            content = source_hash(map_text(map, function->file));
        hashed = function->file;
        array_push(&saved->marks,
                   {intern_text(&saved->strings, marks_file_of(marks, map, function)),
                    intern_text(&saved->strings, map_text(map, function->name)), content,
                    own_line(map, mark->block), map->blocks.items[mark->block].fingerprint});
    }
}
