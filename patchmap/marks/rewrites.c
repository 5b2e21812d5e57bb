#include "patchmap/marks/rewrites.h"

#include <stdlib.h>

#include "common/base/hash.h"
#include "patchmap/marks/code.h"
#include "patchmap/marks/revised.h"
#include "patchmap/marks/uses.h"

/* A changed source, before and after. */
struct versions {
    struct source *source;
    struct outline old;
    const struct outline *new;
    hunk_array revised;
    bool is_rewritten;
};

/* How often the change's files have each function and definition, by its hash. */
struct inventory {
    struct table before, after;
    struct table old_names;
};

struct rewrites {
    struct marking *marking;
    struct uses *uses;
    ARRAY(struct versions) files;
    struct inventory inventory;
};

static uint64_t name_key(const struct outline *outline, const struct definition *definition)
{
    const struct c_token *tokens = outline->tokens.items;

    return hash_combine(tokens[definition->name].hash,
                        definition->owner == NONE ? 0 : tokens[definition->owner].hash);
}

static uint64_t definition_key(const struct outline *outline, const struct definition *definition)
{
    return hash_combine(hash_combine(name_key(outline, definition),
                                     tokens_hash(&outline->tokens, definition->type)),
                        tokens_hash(&outline->tokens, definition->own));
}

static uint32_t count_of(const struct table *counts, uint64_t key)
{
    return table_get(counts, key) + 1;
}

static void count_outline(const struct outline *outline, struct table *counts)
{
    array_each(body, &outline->bodies) {
        uint64_t key = tokens_hash(&outline->tokens, body->tokens);

        table_put(counts, key, count_of(counts, key));
    }
    array_each(definition, &outline->definitions) {
        uint64_t key = definition_key(outline, definition);

        table_put(counts, key, count_of(counts, key));
    }
}

static bool is_added(const struct inventory *inventory, uint64_t key)
{
    return count_of(&inventory->after, key) > count_of(&inventory->before, key);
}

static void read_versions(struct rewrites *rewrites, struct source *source)
{
    struct versions file = {source, .new = source_outline(source)};

    outline_read(&file.old, buffer_bytes(&source->changed->old_text));
    revised_tokens(&file.old.tokens, &file.new->tokens, &file.revised);
    count_outline(&file.old, &rewrites->inventory.before);
    count_outline(file.new, &rewrites->inventory.after);
    array_each(definition, &file.old.definitions)
        table_add(&rewrites->inventory.old_names, name_key(&file.old, definition));
    array_push(&rewrites->files, file);
}

/* A function that only moved, or that a diff only slid into, has nothing to mark. */
static bool is_in_same_function(const struct outline *outline, const bool *is_same, uint32_t token)
{
    uint32_t body = token < outline->tokens.count ? outline_statement(outline, token)->body : NONE;

    return body != NONE && is_same[body];
}

/* Returns false if the compiler left no trace of the token, as of a brace or often a break. */
static bool mark_token(struct marking *marking, struct source *source, uint32_t token)
{
    const struct outline *outline = source_outline(source);
    const struct statement *statement = outline_statement(outline, token);
    struct range code = {0};

    if (statement->kind == STATEMENT_LABEL)
        marking_add_label(marking, source, token, REASON_CODE);
    else if (statement->kind == STATEMENT_CONDITIONAL)
        code = code_of_arms(source, outline->tokens.items[token].arm);
    else if (statement->kind < STATEMENT_LABEL)
        code = code_at(source, token);
    marking_add_code(marking, source, code, REASON_CODE);
    return code.count || code_is_inactive(source, token) || statement->kind == STATEMENT_LABEL;
}

static bool has_code(const struct outline *outline, struct range tokens)
{
    range_each(i, tokens) {
        enum statement_kind kind = outline_statement(outline, i)->kind;

        if (kind != STATEMENT_DECLARATION && kind != STATEMENT_MACRO)
            return true;
    }
    return false;
}

/* Tokens that went from the middle of a statement change that statement. */
static struct range widen(const struct outline *outline, struct range added)
{
    const struct c_token *tokens = outline->tokens.items;

    if (added.count || !added.first || added.first == outline->tokens.count ||
        tokens[added.first - 1].statement != tokens[added.first].statement)
        return added;
    return (struct range){added.first - 1, 2};
}

/* Returns whether the hunk changes the code of a function. */
static bool mark_hunk(struct marking *marking, const struct versions *file, const bool *is_same,
                      const struct hunk *hunk)
{
    const struct c_token *tokens = file->new->tokens.items;
    struct range added = widen(file->new, hunk->added);
    bool is_marked = false;

    range_each(i, added) {
        bool repeats = i > added.first && tokens[i].line == tokens[i - 1].line &&
                       tokens[i].statement == tokens[i - 1].statement;

        if (!repeats && !is_in_same_function(file->new, is_same, i))
            is_marked |= mark_token(marking, file->source, i);
    }
    if (is_marked || is_in_same_function(file->new, is_same, added.first))
        return is_marked;
    /* An excerpt does not show which of its lines are in a function. */
    if (!file->source->changed->is_excerpt && !has_code(&file->old, hunk->removed) &&
        !has_code(file->new, added))
        return false;
    marking_add_gap(marking, file->source, added.first, REASON_NEIGHBOUR);
    if (added.first >= file->new->tokens.count)
        return false;
    return outline_statement(file->new, added.first)->body != NONE;
}

static bool mark_hunks(struct rewrites *rewrites, const struct versions *file)
{
    const struct outline *outline = file->new;
    bool *is_same = memory_zeroed(outline->bodies.count, sizeof *is_same), is_rewritten = false;

    for (uint32_t i = 0; i < outline->bodies.count; i++)
        is_same[i] = !is_added(&rewrites->inventory,
                               tokens_hash(&outline->tokens, outline->bodies.items[i].tokens));
    array_each(hunk, &file->revised)
        is_rewritten |= mark_hunk(rewrites->marking, file, is_same, hunk);
    free(is_same);
    return is_rewritten;
}

/* A new name is used only by new lines. But a macro can override a default, and #ifdef sees it. */
static void mark_definitions(struct rewrites *rewrites, struct versions *file)
{
    const struct inventory *inventory = &rewrites->inventory;

    array_each(definition, &file->new->definitions) {
        bool is_macro = definition->kind == DEFINITION_MACRO;

        if (!is_added(inventory, definition_key(file->new, definition)) ||
            (!is_macro &&
             table_get(&inventory->old_names, name_key(file->new, definition)) == NONE))
            continue;
        file->is_rewritten = true;
        uses_of_definition(rewrites->uses, file->source, file->new, definition);
    }
    array_each(definition, &file->old.definitions) {
        uint64_t key = definition_key(&file->old, definition);

        if (definition->kind == DEFINITION_MACRO &&
            count_of(&inventory->before, key) > count_of(&inventory->after, key))
            uses_of_definition(rewrites->uses, file->source, &file->old, definition);
    }
}

static bool is_constexpr(const struct outline *outline, const struct body *body)
{
    range_each(i, outline->statements.items[body->heading].tokens)
        if (token_among(&outline->tokens.items[i], "constexpr consteval "))
            return true;
    return false;
}

static void mark_constexpr_users(struct rewrites *rewrites, const struct versions *file)
{
    array_each(body, &file->new->bodies)
        if (body->name != NONE && is_constexpr(file->new, body) &&
            is_added(&rewrites->inventory, tokens_hash(&file->new->tokens, body->tokens)))
            uses_of_constexpr(rewrites->uses, file->source, body->name);
}

/* For uses that the text hides: a name that is pasted together, or a header given with -include. */
static void mark_expansions(struct rewrites *rewrites, const struct versions *file)
{
    array_each(definition, &file->new->definitions) {
        if (definition->kind != DEFINITION_MACRO ||
            !is_added(&rewrites->inventory, definition_key(file->new, definition)))
            continue;

        struct range code =
            source_blocks_on(file->source, outline_lines(file->new, definition->own));

        range_each(i, code)
            marking_add_block(rewrites->marking, file->source->blocks.items[i].block, REASON_CODE);
    }
}

void rewrites_mark(struct marking *marking, index_array *rewritten)
{
    struct rewrites rewrites = {marking, .uses = uses_create(marking)};

    array_each(source, &marking->sources->all)
        if ((*source)->changed && ((*source)->in_program || path_is_source((*source)->path)))
            read_versions(&rewrites, *source);
    array_each(file, &rewrites.files)
        file->is_rewritten = mark_hunks(&rewrites, file);
    array_each(file, &rewrites.files) {
        mark_definitions(&rewrites, file);
        mark_constexpr_users(&rewrites, file);
        mark_expansions(&rewrites, file);
        if (file->revised.count && path_is_header(file->source->path))
            uses_of_file(rewrites.uses, file->source);
    }
    array_each(file, &rewrites.files) {
        if (file->is_rewritten)
            array_push(rewritten, file->source->index);
        outline_free(&file->old);
        array_free(&file->revised);
    }
    array_free(&rewrites.files);
    table_free(&rewrites.inventory.before);
    table_free(&rewrites.inventory.after);
    table_free(&rewrites.inventory.old_names);
    uses_free(rewrites.uses);
}
