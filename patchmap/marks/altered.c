#include "patchmap/marks/altered.h"

#include <stdlib.h>

#include "patchmap/marks/uses.h"

enum {
    /* Each costs a pass over the program. Later declarations count as lines without code. */
    FOLLOWED_LIMIT = 1024,
};

struct altered {
    struct marking users; /* of the line in hand */
    struct uses *uses;
    uint32_t followed;
};

struct altered *altered_create(struct sources *sources)
{
    struct altered *altered = memory_zeroed(1, sizeof *altered);
    uint32_t count = sources->map ? sources->map->blocks.count : 0;

    altered->users = (struct marking){sources->program, sources,
                                      memory_zeroed(count, sizeof(struct block_mark))};
    altered->uses = uses_create(&altered->users);
    return altered;
}

void altered_free(struct altered *altered)
{
    uses_free(altered->uses);
    free(altered->users.blocks);
    free(altered);
}

static uint64_t word_hash(const struct outline *outline, uint32_t token)
{
    return token == NONE ? 0 : outline->tokens.items[token].hash;
}

/* NULL if the old version lacks the name. */
static const struct definition *find_old(const struct outline *old, const struct outline *new,
                                         const struct definition *definition)
{
    array_each(before, &old->definitions)
        if (word_hash(old, before->name) == word_hash(new, definition->name) &&
            word_hash(old, before->owner) == word_hash(new, definition->owner))
            return before;
    return NULL;
}

/* A local that reads the same may still have moved to another scope. */
static bool is_unchanged(const struct outline *old, const struct outline *new,
                         const struct definition *definition)
{
    const struct definition *before = find_old(old, new, definition);

    return before && definition->kind != DEFINITION_LOCAL &&
           tokens_hash(&old->tokens, before->type) == tokens_hash(&new->tokens, definition->type) &&
           tokens_hash(&old->tokens, before->own) == tokens_hash(&new->tokens, definition->own);
}

static void follow(struct altered *altered, struct source *source, const struct outline *old,
                   const struct definition *definition)
{
    const struct outline *outline = source_outline(source);

    if (altered->followed < FOLLOWED_LIMIT && find_old(old, outline, definition)) {
        altered->followed++;
        uses_of_definition(altered->uses, source, outline, definition);
    }
}

/* A member places those after it, and an enumerator numbers them. */
static void follow_successors(struct altered *altered, struct source *source,
                              const struct outline *old, const struct definition *definition)
{
    const struct outline *outline = source_outline(source);
    const struct definition *end = outline->definitions.items + outline->definitions.count;

    for (const struct definition *next = definition + 1;
         next < end && next->kind == definition->kind && next->owner == definition->owner; next++) {
        uint32_t statement = outline->tokens.items[next->name].statement;

        /* A closing brace lies between two types that have no name. */
        if (outline->statements.items[statement - (statement > 0)].kind != STATEMENT_DECLARATION)
            return;
        follow(altered, source, old, next);
    }
}

static void collect(struct altered *altered, line_block_array *parts)
{
    const struct sources *sources = altered->users.sources;

    for (uint32_t block = 0; block < sources->map->blocks.count; block++) {
        struct range lines = sources->map->blocks.items[block].lines;

        if (altered->users.blocks[block].reason && sources->is_marked[block] && lines.count)
            array_push(parts, {.block = block, .in_map = lines.first});
        altered->users.blocks[block].reason = REASON_NONE;
    }
    uses_forget(altered->uses);
}

void altered_by_line(struct altered *altered, struct source *source, const struct outline *old,
                     uint32_t line, line_block_array *parts)
{
    const struct outline *outline = source_outline(source);
    struct range tokens = outline_tokens_on(outline, line);
    uint32_t followed = altered->followed, previous = NONE;

    range_each(token, tokens) {
        const struct statement *statement = outline_statement(outline, token);

        if (statement->kind != STATEMENT_DECLARATION ||
            outline->tokens.items[token].statement == previous)
            continue;
        previous = outline->tokens.items[token].statement;
        range_each(i, statement->definitions) {
            const struct definition *definition = &outline->definitions.items[i];

            if (is_unchanged(old, outline, definition))
                continue;
            follow(altered, source, old, definition);
            if (definition->kind == DEFINITION_MEMBER || definition->kind == DEFINITION_ENUMERATOR)
                follow_successors(altered, source, old, definition);
        }
    }
    if (altered->followed > followed)
        collect(altered, parts);
}
