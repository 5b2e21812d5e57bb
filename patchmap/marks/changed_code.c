#include "patchmap/marks/changed_code.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "patchmap/marks/altered.h"
#include "patchmap/marks/code.h"

static bool is_c(const struct source *source)
{
    return source->in_program || path_is_source(source->path);
}

/* The lines of a macro's body have code wherever it is expanded, but its first is a directive. */
static bool may_have_blocks(const struct outline *outline, uint32_t token)
{
    const struct statement *statement = outline_statement(outline, token);

    if (statement->kind == STATEMENT_MACRO)
        return outline->tokens.items[token].line != outline_lines(outline, statement->tokens).first;
    return statement->kind < STATEMENT_FRAME;
}

static bool is_in_built_function(struct source *source, uint32_t token)
{
    const struct outline *outline = source_outline(source);
    uint32_t body = outline_statement(outline, token)->body;

    return body != NONE && !code_is_inactive(source, token) &&
           code_of_tokens(source, outline->bodies.items[body].tokens).count;
}

/* Some statements are compiled, yet leave no trace: (void)x, for (;;), and most jumps. */
static void describe_traceless(struct changed_code *code, const struct sources *sources,
                               struct source *source, uint32_t token, struct changed_line *line)
{
    const uint32_t longest = 5; /* tokens */
    const struct outline *outline = source_outline(source);
    const struct c_token *first = &outline->tokens.items[token];
    index_array before = {0};

    if (outline_statement(outline, token)->tokens.count > longest ||
        !token_among(first, "break continue goto return for while ( ") ||
        !is_in_built_function(source, token))
        return;
    line->has_code = false;
    if (!token_among(first, "for while ( "))
        code_before(sources, source, token, &before);
    array_each(index, &before)
        if (sources->map->blocks.items[source->blocks.items[*index].block].exit != EXIT_NEVER)
            array_push(&code->parts, source->blocks.items[*index]);
    array_free(&before);
}

static void describe_line(struct changed_code *code, const struct sources *sources,
                          struct source *source, struct changed_line *line)
{
    const struct outline *outline = source_outline(source);
    struct range tokens = outline_tokens_on(outline, line->line), blocks = {0};
    uint32_t first_code = NONE;

    range_each(i, tokens) {
        if (statement_is_code(outline_statement(outline, i)))
            first_code = MIN(first_code, i);
        if (!blocks.count && may_have_blocks(outline, i))
            blocks = code_at(source, i);
    }
    line->has_code = first_code != NONE;
    range_each(i, blocks)
        array_push(&code->parts, source->blocks.items[i]);
    if (line->has_code && !blocks.count)
        describe_traceless(code, sources, source, first_code, line);
}

static void describe_deletion(struct changed_code *code, const struct sources *sources,
                              struct source *source, const struct outline *old,
                              const struct hunk *hunk, struct changed_line *line)
{
    index_array around = {0};

    for (uint32_t i = outline_tokens_on(old, hunk->removed.first).first;
         i < old->tokens.count &&
         old->tokens.items[i].line - hunk->removed.first < hunk->removed.count;
         i++)
        line->has_code |= statement_is_code(outline_statement(old, i));
    if (line->has_code)
        code_around(sources, source,
                    outline_tokens_on(source_outline(source), hunk->added.first).first, &around);
    array_each(index, &around)
        array_push(&code->parts, source->blocks.items[*index]);
    array_free(&around);
}

/* A whole function that goes leaves no place behind for an input to reach. */
static bool is_in_function(struct source *source, uint32_t line)
{
    const struct outline *outline = source_outline(source);
    uint32_t token = outline_tokens_on(outline, line).first;

    return token && token < outline->tokens.count &&
           outline_statement(outline, token)->body != NONE &&
           outline_statement(outline, token)->kind != STATEMENT_HEADING;
}

static void add_line(struct changed_code *code, struct changed_line line)
{
    line.parts.count = code->parts.count - line.parts.first;
    line.has_code |= line.parts.count != 0;
    array_push(&code->lines, line);
}

static void describe_declaration(struct changed_code *code, struct altered *altered,
                                 struct source *source, const struct outline *old,
                                 const struct changed_line *line)
{
    if (code->parts.count == line->parts.first && !line->has_code)
        altered_by_line(altered, source, old, line->line, &code->parts);
}

static void add_file(struct changed_code *code, struct sources *sources, struct altered *altered,
                     struct source *source)
{
    struct outline old = {0};
    line_array lines = {0};

    lines_split(source_text(source), &lines);
    if (is_c(source))
        outline_read(&old, buffer_bytes(&source->changed->old_text));
    array_each(hunk, &source->changed->hunks) {
        range_each(number, hunk->added) {
            struct changed_line line = {source, number, text_trim(lines.items[number - 1]),
                                        .parts.first = code->parts.count};

            if (is_c(source)) {
                describe_line(code, sources, source, &line);
                describe_declaration(code, altered, source, &old, &line);
            }
            add_line(code, line);
        }
        if (hunk->added.count || !is_c(source) || !is_in_function(source, hunk->added.first))
            continue;

        struct changed_line gap = {source, hunk->added.first, text_bytes(""), true,
                                   .parts.first = code->parts.count};

        describe_deletion(code, sources, source, &old, hunk, &gap);
        if (gap.has_code)
            add_line(code, gap);
    }
    outline_free(&old);
    array_free(&lines);
}

void changed_code_find(struct changed_code *code, struct sources *sources)
{
    struct altered *altered = altered_create(sources);

    /* Following a declaration can add headers to the sources, and so move the array. */
    for (uint32_t i = 0; i < sources->all.count; i++)
        if (sources->all.items[i]->changed)
            add_file(code, sources, altered, sources->all.items[i]);
    altered_free(altered);
}

void changed_code_free(struct changed_code *code)
{
    array_free(&code->lines);
    array_free(&code->parts);
}
