#include "patchmap/marks/declarators.h"

#define STATEMENT_WORDS "return goto else case new delete throw using co_return co_yield co_await "
#define QUALIFIERS "const volatile restrict __restrict "

struct declarator {
    uint32_t name, end;
    bool is_array, is_function, is_initialised;
};

bool token_takes_operand(const struct c_token *token)
{
    return token_among(token, "__attribute__ __declspec alignas _Alignas typeof __typeof__ "
                              "decltype _Atomic asm __asm__ ");
}

static int nesting_step(const struct c_token *token)
{
    return token->kind != TOKEN_SYMBOL    ? 0
           : token_among(token, "( [ { ") ? 1
                                          : -token_among(token, ") ] } ");
}

/* The token after the group that opens at `at`, in brackets of any kind or in a template's. */
static uint32_t skip_group(const struct c_token *tokens, uint32_t at, uint32_t end)
{
    bool is_template = token_is(&tokens[at], "<");
    int depth = 0;

    do {
        const struct c_token *token = &tokens[at++];

        if (!token->in_directive)
            depth +=
                is_template ? token_is(token, "<") - token_is(token, ">") : nesting_step(token);
    } while (depth > 0 && at < end);
    return at;
}

bool declarators_start(const struct outline *outline, struct range range)
{
    const struct c_token *tokens = outline->tokens.items;
    uint32_t at = range.first, end = range.first + range.count;

    if (tokens[at].kind != TOKEN_WORD || token_among(&tokens[at], STATEMENT_WORDS))
        return false;
    for (at++; at < end;) {
        if (token_is(&tokens[at], "::"))
            at += 2;
        else if (token_is(&tokens[at], "<"))
            at = skip_group(tokens, at, end);
        else if (token_among(&tokens[at], "* & "))
            at++;
        else
            return tokens[at].kind == TOKEN_WORD;
    }
    return false;
}

/* At the parenthesis of (*name). */
static uint32_t pointer_name(const struct c_token *tokens, uint32_t at, uint32_t end)
{
    if (at + 1 >= end || !token_is(&tokens[at + 1], "*"))
        return NONE;
    while (++at < end)
        if (tokens[at].kind == TOKEN_WORD && !token_among(&tokens[at], QUALIFIERS))
            return at;
    return NONE;
}

static void note_group(const struct c_token *tokens, uint32_t at, uint32_t end,
                       struct declarator *declarator)
{
    bool follows_name = declarator->name != NONE && declarator->name + 1 == at;
    uint32_t pointer = token_is(&tokens[at], "(") ? pointer_name(tokens, at, end) : NONE;

    if (pointer != NONE && !declarator->is_function)
        declarator->name = pointer;
    else if (follows_name && token_is(&tokens[at], "("))
        declarator->is_function = true;
    declarator->is_array |= token_is(&tokens[at], "[");
    declarator->is_initialised |= token_is(&tokens[at], "{");
}

/* The name is the last word before a size, a width, parameters or an initialiser. */
static struct declarator read_declarator(const struct c_token *tokens, uint32_t at, uint32_t end)
{
    struct declarator declarator = {.name = NONE};
    bool is_named = false;

    while (at < end && (tokens[at].in_directive || !token_among(&tokens[at], ", ; "))) {
        const struct c_token *token = &tokens[at];

        if (token->in_directive) {
            at++;
        } else if (nesting_step(token) > 0 || (!is_named && token_is(token, "<"))) {
            if (!is_named)
                note_group(tokens, at, end, &declarator);
            is_named |= declarator.is_function || declarator.is_array;
            at = skip_group(tokens, at, end);
        } else {
            if (!is_named && token->kind == TOKEN_WORD && !token_takes_operand(token))
                declarator.name = at;
            is_named |= token_among(token, "= : ");
            declarator.is_initialised |= token_is(token, "=");
            at++;
        }
    }
    declarator.end = at;
    return declarator;
}

static bool has_word(const struct c_token *tokens, struct range range, const char *words)
{
    range_each(i, range)
        if (token_among(&tokens[i], words))
            return true;
    return false;
}

/* A default argument is compiled into each caller. */
static void read_defaults(struct outline *outline, uint32_t name, uint32_t end)
{
    const struct c_token *tokens = outline->tokens.items;

    if (name + 1 >= end || !token_is(&tokens[name + 1], "("))
        return;

    struct range parameters = {name + 1, skip_group(tokens, name + 1, end) - name - 1};

    if (has_word(tokens, parameters, "= "))
        array_push(&outline->definitions, {DEFINITION_DEFAULTS, name, NONE, {name, 0}, parameters});
}

void declarators_read_function(struct outline *outline, struct statement *heading, uint32_t name)
{
    uint32_t first = outline->definitions.count;

    read_defaults(outline, name, heading->tokens.first + heading->tokens.count);
    heading->definitions = (struct range){first, outline->definitions.count - first};
}

bool declarators_read(struct outline *outline, struct range range, enum definition_kind kind,
                      uint32_t owner)
{
    const struct c_token *tokens = outline->tokens.items;
    uint32_t end = range.first + range.count;
    struct declarator next = read_declarator(tokens, range.first, end);

    if (next.name == NONE)
        return false;

    if (next.is_function && kind != DEFINITION_LOCAL)
        read_defaults(outline, next.name, end);

    struct range type = {range.first, next.name - range.first};
    bool is_static = has_word(tokens, type, "static typedef using constexpr "), runs = false;

    if (has_word(tokens, type, "extern ") && !next.is_initialised)
        return false;
    if (is_static && kind != DEFINITION_LOCAL)
        kind = DEFINITION_STATIC;
    for (uint32_t start = next.name; start < end; next = read_declarator(tokens, start, end)) {
        bool is_run =
            kind == DEFINITION_LOCAL && !is_static && (next.is_initialised || next.is_function);

        runs |= is_run;
        if (next.name != NONE && !next.is_function && (!is_run || next.is_array))
            array_push(&outline->definitions,
                       {kind, next.name, owner, type, {start, next.end - start}});
        start = next.end + 1;
    }
    return runs;
}
