#include "patchmap/marks/outline.h"

#include <stdlib.h>

#include "patchmap/marks/declarators.h"

enum scope_kind {
    SCOPE_FILE, /* a namespace too */
    SCOPE_RECORD,
    SCOPE_ENUM,
    SCOPE_CODE,
};

struct scope {
    enum scope_kind kind;
    uint32_t name;   /* token, or NONE */
    uint32_t body;   /* or NONE */
    uint32_t parent; /* scope */
};

/* What the open statement has shown outside any brackets. */
struct clues {
    uint32_t function_name, tag; /* tokens, or NONE */
    bool has_value, has_record, has_enum, has_colon, in_template;
};

/* Each arm of an #if starts from the same position, since they often open the same brace. */
struct position {
    uint32_t scope, nesting;
};

struct conditional {
    struct position position;
    uint32_t arm;
};

struct reader {
    struct outline *outline;
    ARRAY(struct scope) scopes;
    ARRAY(struct conditional) conditionals;
    struct position at;
    uint32_t open;     /* statement, or NONE */
    uint32_t previous; /* the open statement's latest token */
    struct clues clues;
};

static const struct scope *scope_of(const struct reader *reader)
{
    return &reader->scopes.items[reader->at.scope];
}

static struct c_token *token_at(const struct reader *reader, uint32_t index)
{
    return &reader->outline->tokens.items[index];
}

static struct statement *open_statement(const struct reader *reader)
{
    return &reader->outline->statements.items[reader->open];
}

static uint32_t add_statement(struct reader *reader, uint32_t first)
{
    struct outline *outline = reader->outline;

    array_push(&outline->statements, {.tokens = {first}, .body = scope_of(reader)->body});
    return outline->statements.count - 1;
}

static void extend(struct range *range, uint32_t last)
{
    range->count = last + 1 - range->first;
}

static void place_token(struct reader *reader, uint32_t index, uint32_t statement)
{
    struct outline *outline = reader->outline;
    uint32_t depth = reader->conditionals.count, body = scope_of(reader)->body;

    token_at(reader, index)->statement = statement;
    token_at(reader, index)->arm = depth ? reader->conditionals.items[depth - 1].arm : NONE;
    extend(&outline->statements.items[statement].tokens, index);
    if (body != NONE)
        extend(&outline->bodies.items[body].tokens, index);
}

static void take_token(struct reader *reader, uint32_t index)
{
    if (reader->open == NONE) {
        reader->open = add_statement(reader, index);
        reader->clues = (struct clues){.function_name = NONE, .tag = NONE};
        reader->previous = index;
    }
    place_token(reader, index, reader->open);
}

static void close_as(struct reader *reader, enum statement_kind kind)
{
    if (reader->open != NONE)
        open_statement(reader)->kind = kind;
    reader->open = NONE;
}

static enum statement_kind read_definitions(struct reader *reader, struct range tokens)
{
    struct outline *outline = reader->outline;
    const struct scope *scope = scope_of(reader);

    switch (scope->kind) {
    case SCOPE_CODE:
        if (!declarators_start(outline, tokens) ||
            declarators_read(outline, tokens, DEFINITION_LOCAL, scope->name))
            return STATEMENT_CODE;
        break;
    case SCOPE_ENUM:
        tokens.count -= token_is(token_at(reader, tokens.first + tokens.count - 1), ",");
        array_push(&outline->definitions,
                   {DEFINITION_ENUMERATOR, tokens.first, NONE, {tokens.first, 0}, tokens});
        break;
    default:
        declarators_read(outline, tokens,
                         scope->kind == SCOPE_RECORD ? DEFINITION_MEMBER : DEFINITION_GLOBAL,
                         scope->name);
    }
    return STATEMENT_DECLARATION;
}

static void close_statement(struct reader *reader)
{
    if (reader->open == NONE)
        return;

    struct statement *statement = open_statement(reader);
    uint32_t first = reader->outline->definitions.count;

    close_as(reader, token_is(token_at(reader, statement->tokens.first), ";")
                         ? STATEMENT_FRAME
                         : read_definitions(reader, statement->tokens));
    statement->definitions = (struct range){first, reader->outline->definitions.count - first};
}

static void add_frame(struct reader *reader, uint32_t index)
{
    take_token(reader, index);
    close_as(reader, STATEMENT_FRAME);
}

static void enter_scope(struct reader *reader, enum scope_kind kind, uint32_t name, uint32_t body)
{
    array_push(&reader->scopes, {kind, name, body, reader->at.scope});
    reader->at.scope = reader->scopes.count - 1;
}

/* The heading of a function in the old style has ended at its parameters' declarations. */
static void enter_function(struct reader *reader, uint32_t brace)
{
    struct outline *outline = reader->outline;
    uint32_t name = reader->open == NONE ? NONE : reader->clues.function_name;

    take_token(reader, brace);
    open_statement(reader)->body = outline->bodies.count;
    if (name != NONE)
        declarators_read_function(outline, open_statement(reader), name);
    array_push(&outline->bodies, {name, reader->open, open_statement(reader)->tokens});
    /* The brace itself becomes a frame. */
    open_statement(reader)->tokens.count -= open_statement(reader)->tokens.count > 1;
    close_as(reader, STATEMENT_HEADING);
    enter_scope(reader, SCOPE_CODE, name, outline->bodies.count - 1);
}

static bool opens_value(const struct reader *reader)
{
    const struct clues *clues = &reader->clues;
    const struct c_token *first = token_at(reader, open_statement(reader)->tokens.first);
    const struct c_token *last = token_at(reader, reader->previous);
    bool follows_name = last->kind == TOKEN_WORD || token_among(last, "> ] ");

    if (clues->has_value || token_is(first, "return"))
        return true;
    if (clues->function_name != NONE)
        return clues->has_colon && follows_name; /* a constructor's initialiser */
    return follows_name && first != last && !clues->has_record && !clues->has_enum &&
           !token_among(first, "namespace inline ");
}

static void open_brace(struct reader *reader, uint32_t index)
{
    struct scope scope = *scope_of(reader);
    const struct clues *clues = &reader->clues;
    bool is_function = reader->open == NONE || clues->function_name != NONE;

    if (!is_function && (clues->has_record || clues->has_enum)) {
        close_as(reader, STATEMENT_DECLARATION);
        enter_scope(reader, clues->has_enum ? SCOPE_ENUM : SCOPE_RECORD, clues->tag, scope.body);
    } else if (scope.kind == SCOPE_CODE) {
        close_as(reader, STATEMENT_CONTROL);
        enter_scope(reader, SCOPE_CODE, scope.name, scope.body);
    } else if (is_function) {
        enter_function(reader, index);
    } else {
        close_as(reader, STATEMENT_DECLARATION);
        enter_scope(reader, SCOPE_FILE, NONE, NONE);
    }
    add_frame(reader, index);
}

static void close_brace(struct reader *reader, uint32_t index)
{
    close_statement(reader);
    add_frame(reader, index);
    reader->at.scope = scope_of(reader)->parent;
}

static void gather_clues(struct reader *reader, uint32_t index)
{
    const struct c_token *token = token_at(reader, index),
                         *last = token_at(reader, reader->previous);
    struct clues *clues = &reader->clues;

    if (token_among(token, "template > "))
        clues->in_template = token->kind == TOKEN_WORD;
    if (clues->in_template)
        return;
    if (token->kind == TOKEN_WORD) {
        if ((clues->has_record || clues->has_enum) && !clues->has_colon &&
            !token_takes_operand(token) && !token_is(token, "final"))
            clues->tag = index;
        clues->has_record |= token_among(token, "struct union class ");
        clues->has_enum |= token_is(token, "enum");
        return;
    }
    clues->has_value |= token_is(token, "=") && !token_among(last, "operator << > ");
    clues->has_colon |= token_is(token, ":");
    if (token_is(token, "(") && !token_takes_operand(last) && !clues->has_colon &&
        (clues->function_name == NONE ||
         (last->kind == TOKEN_WORD && !token_among(last, "noexcept throw requires "))))
        clues->function_name = reader->previous;
}

/* After a token that stands outside any brackets. */
static void close_if_complete(struct reader *reader, uint32_t index)
{
    const struct c_token *token = token_at(reader, index);
    const struct c_token *first = token_at(reader, open_statement(reader)->tokens.first);
    enum scope_kind scope = scope_of(reader)->kind;

    if (token_is(token, ";") || (scope == SCOPE_ENUM && token_is(token, ",")))
        close_statement(reader);
    else if (token_is(token, ":") && scope != SCOPE_FILE &&
             (token == first + 1 || token_is(first, "case")))
        close_as(reader, STATEMENT_LABEL);
    else if (token_is(token, ")") && token_among(first, "if for while switch catch "))
        close_as(reader, STATEMENT_CONTROL);
    else if (token == first && token_among(token, "else do try "))
        close_as(reader, STATEMENT_FRAME);
}

static void read_code(struct reader *reader, uint32_t index)
{
    const struct c_token *token = token_at(reader, index);
    bool is_outside = !reader->at.nesting;

    if (is_outside && token_is(token, "}")) {
        close_brace(reader, index);
    } else if (is_outside && token_is(token, "{") &&
               (reader->open == NONE || !opens_value(reader))) {
        open_brace(reader, index);
    } else {
        take_token(reader, index);
        if (is_outside)
            gather_clues(reader, index);
        if (token->kind == TOKEN_SYMBOL && token_among(token, "( [ { "))
            reader->at.nesting++;
        else if (token->kind == TOKEN_SYMBOL && !is_outside && token_among(token, ") ] } "))
            reader->at.nesting--;
        if (!reader->at.nesting)
            close_if_complete(reader, index);
    }
    reader->previous = index;
}

/* Returns whether the directive starts an arm. */
static bool follow_conditional(struct reader *reader, uint32_t first, const struct c_token *name)
{
    struct outline *outline = reader->outline;
    bool opens = token_among(name, "if ifdef ifndef ");
    bool alternates = token_among(name, "else elif elifdef elifndef ");

    if ((alternates || token_is(name, "endif")) && reader->conditionals.count) {
        struct conditional ended = reader->conditionals.items[--reader->conditionals.count];

        extend(&outline->arms.items[ended.arm].tokens, first);
        if (alternates) {
            outline->arms.items[ended.arm].next = outline->arms.count;
            reader->at = ended.position;
        }
    }
    if (!opens && !alternates)
        return false;
    array_push(&reader->conditionals, {reader->at, outline->arms.count});
    array_push(&outline->arms, {{first, outline->tokens.count - first}, .next = NONE});
    return true;
}

/* Returns the directive's last token. */
static uint32_t read_directive(struct reader *reader, uint32_t first)
{
    struct outline *outline = reader->outline;
    const struct c_token *name = token_at(reader, first + 1);
    bool is_conditional = follow_conditional(reader, first, name);
    uint32_t index = add_statement(reader, first), last = first;
    struct statement *statement = &outline->statements.items[index];

    while (token_at(reader, last)->kind != TOKEN_END)
        place_token(reader, last++, index);
    place_token(reader, last, index);
    statement->kind = is_conditional ? STATEMENT_CONDITIONAL : STATEMENT_DIRECTIVE;
    if (token_among(name, "define undef ") && name[1].kind == TOKEN_WORD) {
        statement->kind = STATEMENT_MACRO;
        statement->definitions = (struct range){outline->definitions.count, 1};
        array_push(&outline->definitions,
                   {DEFINITION_MACRO, first + 2, NONE, {first, 0}, statement->tokens});
    }
    return last;
}

static void index_tokens(struct outline *outline)
{
    for (uint32_t i = outline->tokens.count; i--;) {
        struct c_token *token = &outline->tokens.items[i];

        if (token->arm != NONE && statement_is_code(outline_statement(outline, i)))
            outline->arms.items[token->arm].has_code = true;
        token->next_use = NONE;
        if (token->kind == TOKEN_WORD) {
            token->next_use = table_get(&outline->first_uses, token->hash);
            table_put(&outline->first_uses, token->hash, i);
        }
    }
}

void outline_read(struct outline *outline, struct bytes text)
{
    struct reader reader = {outline, .open = NONE};

    tokens_read(text, &outline->tokens);
    enter_scope(&reader, SCOPE_FILE, NONE, NONE);
    for (uint32_t i = 0; i < outline->tokens.count; i++) {
        if (outline->tokens.items[i].in_directive)
            i = read_directive(&reader, i);
        else
            read_code(&reader, i);
    }
    close_statement(&reader);
    index_tokens(outline);
    array_free(&reader.scopes);
    array_free(&reader.conditionals);
}

void outline_free(struct outline *outline)
{
    array_free(&outline->tokens);
    array_free(&outline->statements);
    array_free(&outline->bodies);
    array_free(&outline->definitions);
    array_free(&outline->arms);
    table_free(&outline->first_uses);
}

struct range outline_lines(const struct outline *outline, struct range tokens)
{
    uint32_t first = outline->tokens.items[tokens.first].line;

    return (struct range){first,
                          outline->tokens.items[tokens.first + tokens.count - 1].line + 1 - first};
}

static uint32_t first_token_from(const struct outline *outline, uint32_t line)
{
    uint32_t low = 0, high = outline->tokens.count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (outline->tokens.items[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct range outline_tokens_on(const struct outline *outline, uint32_t line)
{
    uint32_t first = first_token_from(outline, line);

    return (struct range){first, first_token_from(outline, line + 1) - first};
}
