#include "patchmap/marks/uses.h"

#include <stdlib.h>

#include "common/base/hash.h"
#include "common/base/text.h"
#include "patchmap/marks/code.h"
#include "patchmap/marks/includes.h"

/* Something whose uses are yet to be marked. */
struct name {
    struct c_token word, owner; /* the owner has a size of 0 if there is none */
    enum definition_kind kind;
    enum reason reason;
    struct source *source; /* NULL if every file can use it */
    struct range tokens;   /* of the source, outside which it has no meaning; empty for no limit */
};

struct uses {
    struct marking *marking;
    bool has_inclusions;
    inclusion_array inclusions;
    bool **companions; /* for each source, once it has been asked for */
    uint32_t source_count;
    ARRAY(struct name) pending;
    struct table seen;
};

struct uses *uses_create(struct marking *marking)
{
    struct uses *uses = memory_zeroed(1, sizeof *uses);

    uses->marking = marking;
    return uses;
}

void uses_free(struct uses *uses)
{
    for (uint32_t i = 0; i < uses->source_count; i++)
        free(uses->companions[i]);
    free(uses->companions);
    array_free(&uses->inclusions);
    array_free(&uses->pending);
    table_free(&uses->seen);
    free(uses);
}

static void find_inclusions(struct uses *uses)
{
    if (uses->has_inclusions)
        return;
    uses->has_inclusions = true;
    includes_find(uses->marking->sources, &uses->inclusions);
    uses->source_count = uses->marking->sources->all.count;
    uses->companions = memory_zeroed(uses->source_count, sizeof *uses->companions);
}

static const bool *companions_of(struct uses *uses, const struct source *source)
{
    find_inclusions(uses);
    if (!uses->companions[source->index])
        uses->companions[source->index] =
            includes_companions(uses->marking->sources, &uses->inclusions, source);
    return uses->companions[source->index];
}

static void enqueue(struct uses *uses, struct source *source, const struct outline *outline,
                    const struct definition *definition, enum reason reason)
{
    const struct c_token *tokens = outline->tokens.items;
    struct name name = {tokens[definition->name], .kind = definition->kind, .source = source};
    uint32_t body = outline_statement(outline, definition->name)->body;

    name.reason =
        definition->kind <= DEFINITION_ENUMERATOR || definition->kind == DEFINITION_DEFAULTS
            ? reason
            : REASON_DATA;
    if (definition->owner != NONE)
        name.owner = tokens[definition->owner];
    if (definition->kind == DEFINITION_LOCAL && body != NONE)
        name.tokens = outline->bodies.items[body].tokens;
    if (table_add(&uses->seen, hash_combine(hash_combine(name.word.hash, name.owner.hash),
                                            (uint64_t)source->index << 32 | name.tokens.first << 2 |
                                                name.reason)))
        array_push(&uses->pending, name);
}

static bool is_within(struct range range, uint32_t index)
{
    return index - range.first < range.count;
}

static void mark_token(struct uses *uses, struct source *source, const struct statement *statement,
                       uint32_t token, enum reason reason)
{
    const struct outline *outline = source_outline(source);

    range_each(i, statement->definitions) {
        const struct definition *definition = &outline->definitions.items[i];

        if (definition->name == token)
            return;
        if (is_within(definition->type, token) || is_within(definition->own, token))
            enqueue(uses, source, outline, definition, reason);
    }
    if (statement->kind == STATEMENT_CONDITIONAL)
        marking_add_code(uses->marking, source,
                         code_of_arms(source, outline->tokens.items[token].arm), REASON_CODE);
    else if (statement->kind == STATEMENT_LABEL)
        marking_add_label(uses->marking, source, token, reason);
    else if (statement->kind != STATEMENT_MACRO)
        marking_add_code(uses->marking, source, code_at(source, token), reason);
}

static void mark_by_text(struct uses *uses, struct source *source, const struct name *name)
{
    struct bytes text = source_text(source);

    if (!source->is_outlined && !memmem(text.data, text.size, name->word.text, name->word.size))
        return;

    const struct outline *outline = source_outline(source);
    const struct c_token *tokens = outline->tokens.items;

    for (uint32_t i = table_get(&outline->first_uses, name->word.hash); i != NONE;
         i = tokens[i].next_use) {
        bool is_member = i && name->kind != DEFINITION_MACRO && name->kind != DEFINITION_DEFAULTS &&
                         token_among(&tokens[i - 1], ". -> ");

        if (name->kind == DEFINITION_DEFAULTS &&
            outline_statement(outline, i)->kind == STATEMENT_HEADING)
            continue;
        if (!is_member && (!name->tokens.count || is_within(name->tokens, i)))
            mark_token(uses, source, outline_statement(outline, i), i, name->reason);
    }
}

/* The map names a member "type.member", with no type for a C structure that has no tag. */
static bool is_ref_to(const struct map *map, const struct map_ref *ref, const struct name *name)
{
    bool is_member = ref->kind == REF_FIELD_READ || ref->kind == REF_FIELD_WRITE;
    bool is_global = ref->kind == REF_GLOBAL_READ || ref->kind == REF_GLOBAL_WRITE;
    const char *text = map_text(map, ref->name), *dot = is_member ? strchr(text, '.') : NULL;

    if (name->kind == DEFINITION_GLOBAL)
        return is_global && token_is(&name->word, text);
    return dot && token_is(&name->word, dot + 1) &&
           (!name->owner.size || ((size_t)(dot - text) == name->owner.size &&
                                  memcmp(text, name->owner.text, name->owner.size) == 0));
}

static void mark_by_refs(struct uses *uses, const struct name *name, const bool *companions)
{
    const struct program *program = uses->marking->program;
    const struct map *map = &program->map;

    for (uint32_t i = 0; i < map->refs.count; i++) {
        uint32_t block = program->links.ref_blocks[i];

        if (is_ref_to(map, &map->refs.items[i], name) &&
            (!companions ||
             companions[sources_of_function(uses->marking->sources, map_function_of(map, block))
                            ->index]))
            marking_add_block(uses->marking, block, REASON_DATA);
    }
}

static void mark_name(struct uses *uses, const struct name *name)
{
    struct source *source = name->source;

    if (name->kind == DEFINITION_LOCAL) {
        mark_by_text(uses, source, name);
        return;
    }
    find_inclusions(uses);

    const bool *companions = source ? companions_of(uses, source) : NULL;

    if (name->kind == DEFINITION_MEMBER) {
        mark_by_refs(uses, name, companions);
        return;
    }
    array_each(user, &uses->marking->sources->all)
        if (!companions || companions[(*user)->index])
            mark_by_text(uses, *user, name);
    /* A file whose functions are not in the program is not linked, and nor are its variables. */
    if (source && name->kind == DEFINITION_GLOBAL &&
        (source->in_program || !source_outline(source)->bodies.count))
        mark_by_refs(uses, name, NULL);
}

static void drain(struct uses *uses)
{
    while (uses->pending.count) {
        struct name name = uses->pending.items[--uses->pending.count];

        mark_name(uses, &name);
    }
}

void uses_of_definition(struct uses *uses, struct source *source, const struct outline *outline,
                        const struct definition *definition)
{
    enqueue(uses, source, outline, definition, REASON_CODE);
    drain(uses);
}

void uses_forget(struct uses *uses)
{
    table_clear(&uses->seen);
}

void uses_of_constexpr(struct uses *uses, struct source *source, uint32_t name)
{
    /* Like an enumerator, it is a name for a value that the compiler folds into its users. */
    const struct definition function = {DEFINITION_ENUMERATOR, name, .owner = NONE};

    uses_of_definition(uses, source, source_outline(source), &function);
}

/* The statement that a directive interrupts, or NULL. */
static const struct statement *statement_around(const struct outline *outline, uint32_t token)
{
    uint32_t before = token;

    while (before && outline->tokens.items[before].in_directive)
        before--;

    const struct statement *statement = outline_statement(outline, before);

    return is_within(statement->tokens, token) ? statement : NULL;
}

void uses_of_file(struct uses *uses, const struct source *source)
{
    find_inclusions(uses);
    array_each(inclusion, &uses->inclusions) {
        struct source *user = uses->marking->sources->all.items[inclusion->from];

        if (inclusion->to != source->index)
            continue;

        const struct outline *outline = source_outline(user);
        struct range tokens = outline_tokens_on(outline, inclusion->line);
        const struct statement *around =
            tokens.count ? statement_around(outline, tokens.first) : NULL;

        if (around)
            mark_token(uses, user, around, tokens.first, REASON_DATA);
    }
    drain(uses);
}

void uses_of_builtin(struct uses *uses, const char *name)
{
    struct c_token word = {name, hash_text(name), (uint32_t)strlen(name), .kind = TOKEN_WORD};

    array_push(&uses->pending, {word, .kind = DEFINITION_MACRO, .reason = REASON_CODE});
    drain(uses);
}
