#include "patchmap/marks/code.h"

enum {
    /* Statements to look at on either side of a gap, if those next to it have no code. */
    SEARCH_LIMIT = 64,
};

struct range code_of_tokens(struct source *source, struct range tokens)
{
    return source_blocks_on(source, outline_lines(source_outline(source), tokens));
}

bool code_is_inactive(struct source *source, uint32_t token)
{
    const struct outline *outline = source_outline(source);
    uint32_t arm = outline->tokens.items[token].arm;

    return arm != NONE && outline->arms.items[arm].has_code &&
           !code_of_tokens(source, outline->arms.items[arm].tokens).count;
}

struct range code_at(struct source *source, uint32_t token)
{
    const struct outline *outline = source_outline(source);
    const struct statement *statement = outline_statement(outline, token);
    uint32_t line = outline->tokens.items[token].line;
    struct range own = source_blocks_on(source, (struct range){line, 1});

    if (own.count || statement->kind > STATEMENT_DECLARATION || code_is_inactive(source, token))
        return own;

    struct range all = code_of_tokens(source, statement->tokens);

    if (!all.count)
        return all;
    /* An operand belongs to an operation that began before it. */
    line = source->blocks.items[own.first > all.first ? own.first - 1 : all.first].line;
    return source_blocks_on(source, (struct range){line, 1});
}

struct range code_of_arms(struct source *source, uint32_t arm)
{
    const struct arm_range *arms = source_outline(source)->arms.items;
    uint32_t first = arms[arm].tokens.first;

    while (arms[arm].next != NONE)
        arm = arms[arm].next;
    return code_of_tokens(
        source, (struct range){first, arms[arm].tokens.first + arms[arm].tokens.count - first});
}

struct gap {
    const struct map *map;
    struct source *source;
    const struct outline *outline;
    uint32_t line_before, line_after;
    index_array *found;
};

static bool spans_gap(const struct gap *gap, const struct line_block *entry)
{
    struct range lines =
        source_function_lines(gap->source, map_function_of(gap->map, entry->block));

    return !entry->in_macro && lines.first <= gap->line_before &&
           gap->line_after < lines.first + lines.count;
}

/* Blocks are numbered in the order of the source. Empty ones only stand for the jumps between. */
static bool is_nearer(const struct gap *gap, uint32_t block, uint32_t other, bool is_before)
{
    bool is_empty = gap->map->blocks.items[block].flags & BLOCK_EMPTY;

    if (is_empty != (bool)(gap->map->blocks.items[other].flags & BLOCK_EMPTY))
        return !is_empty;
    return is_before ? block >= other : block < other;
}

/* Adds the statement's block that is nearest to the gap, for each instance of its function. */
static bool add_nearest(const struct gap *gap, const struct statement *statement, bool is_before)
{
    const struct line_block *entries = gap->source->blocks.items;
    const struct map_block *blocks = gap->map->blocks.items;
    uint32_t start = gap->found->count;

    if (statement->kind >= STATEMENT_MACRO)
        return false;

    struct range code = code_of_tokens(gap->source, statement->tokens);

    range_each(i, code) {
        uint32_t block = entries[i].block, at = start;

        if (!spans_gap(gap, &entries[i]))
            continue;
        while (at < gap->found->count &&
               blocks[entries[gap->found->items[at]].block].function != blocks[block].function)
            at++;
        if (at == gap->found->count)
            array_push(gap->found, i);
        else if (is_nearer(gap, block, entries[gap->found->items[at]].block, is_before))
            gap->found->items[at] = i;
    }
    return gap->found->count > start;
}

/* Whether a statement is a jump or the body of a branch, and so does not lead on to the next. */
static bool leads_elsewhere(const struct outline *outline, uint32_t index)
{
    const struct statement *statement = &outline->statements.items[index];
    const struct c_token *first = &outline->tokens.items[statement->tokens.first];

    return token_among(first, "return goto break continue throw ") ||
           (index && (statement[-1].kind == STATEMENT_CONTROL || token_is(first - 1, "else")));
}

/* With `is_tight`, it stops at whatever ends the straight run of statements. */
static bool add_side(const struct gap *gap, uint32_t from, bool is_before, bool is_tight)
{
    const struct outline *outline = gap->outline;

    for (uint32_t step = 0; step < SEARCH_LIMIT; step++) {
        uint32_t index = is_before ? from - step : from + step;

        if (index >= outline->statements.count)
            break;

        const struct statement *statement = &outline->statements.items[index];
        bool is_break = statement->kind == STATEMENT_FRAME || statement->kind == STATEMENT_LABEL ||
                        (is_before &&
                         (statement->kind == STATEMENT_CONTROL || leads_elsewhere(outline, index)));

        if (is_tight && is_break)
            break;
        if (statement->kind != STATEMENT_FRAME && add_nearest(gap, statement, is_before))
            return true;
    }
    return false;
}

void code_around(const struct sources *sources, struct source *source, uint32_t token,
                 index_array *found)
{
    const struct outline *outline = source_outline(source);

    if (!token || token >= outline->tokens.count)
        return;

    const struct c_token *after = &outline->tokens.items[token], *before = after - 1;
    struct gap gap = {sources->map, source, outline, before->line, after->line, found};

    if (before->arm == after->arm && code_is_inactive(source, token))
        return;
    for (int tight = 1; tight >= 0; tight--) {
        bool has_before = add_side(&gap, before->statement, true, tight);

        if (add_side(&gap, after->statement, false, tight) || has_before)
            return;
    }
}

void code_before(const struct sources *sources, struct source *source, uint32_t token,
                 index_array *found)
{
    const struct outline *outline = source_outline(source);

    if (!token)
        return;

    const struct c_token *before = &outline->tokens.items[token - 1];
    struct gap gap = {sources->map, source, outline, before->line, before[1].line, found};

    if (outline_statement(outline, token - 1)->kind == STATEMENT_LABEL)
        add_nearest(&gap, outline_statement(outline, token - 1), true);
    else
        add_side(&gap, before->statement, true, true);
}
