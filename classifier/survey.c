#include "classifier/survey.h"

#include <stdlib.h>

#include "common/base/table.h"

enum {
    /* More than this before a function's name is a macro that needed no semicolon. */
    TYPE_LEXEMES = 10
};

/* What has been seen of a declaration outside any function. */
struct declaration {
    uint32_t start;
    uint32_t parameters; /* an opening parenthesis, or NONE */
    bool is_complete;    /* later parentheses are initialisers or a trailing type */
    bool is_data;
};

struct finder {
    struct survey *survey;
    struct table by_else; /* the branch that each `else` follows */
    uint32_t routine, outer, loop_end;
};

const char *branch_kind_name(enum branch_kind kind)
{
    return kind == BRANCH_IF ? "if" : kind == BRANCH_ELSE_IF ? "else-if" : "else";
}

struct bytes branch_function(const struct survey *survey, const struct branch *branch)
{
    return code_text(&survey->code,
                     branch->routine == NONE ? 0 : survey->routines.items[branch->routine].name);
}

/* What follows the end of an arm is what follows the #endif. */
static uint32_t skip_arms(const struct code *code, uint32_t at)
{
    while (code_kind(code, at) == LEX_ARM)
        at = code_after(code, at);
    return at;
}

static uint32_t next(const struct code *code, uint32_t at)
{
    return skip_arms(code, code_after(code, at));
}

static struct span inside(const struct code *code, uint32_t bracket)
{
    uint32_t partner = code->lexemes.items[bracket].partner;

    return (struct span){bracket + 1, partner == NONE ? bracket + 1 : partner};
}

/* Takes `if constexpr (x)`, `if unlikely(x)` and `if CONDITION` too. Returns the body's start. */
static uint32_t read_head(const struct code *code, uint32_t keyword, struct span *condition)
{
    uint32_t at = next(code, keyword);

    if (code_kind(code, at) == '!')
        at = next(code, at);
    *condition = (struct span){at, at};
    if (code_kind(code, at) == LEX_WORD) {
        condition->end++;
        at = next(code, at);
    }
    if (code_kind(code, at) != '(')
        return at;
    *condition = inside(code, at);
    return next(code, at);
}

/* A macro may bring its own semicolon, or head a block as a loop does. */
static uint32_t simple_statement_end(const struct code *code, uint32_t start)
{
    bool is_macro_call = code_kind(code, start) == LEX_WORD && code_kind(code, start + 1) == '(';

    for (uint32_t at = start, end = start;; end = code_after(code, at), at = skip_arms(code, end)) {
        uint8_t kind = code_kind(code, at);

        if (kind == ';' || (kind == '{' && is_macro_call && at == next(code, start + 1)))
            return code_after(code, at);
        if (kind == '}' || kind == LEX_END || kind == LEX_ELSE ||
            (at != start && kind >= LEX_IF && kind < LEX_THROW))
            return end;
    }
}

static uint32_t statement_end(const struct code *code, uint32_t at, unsigned depth);

static uint32_t chain_end(const struct code *code, uint32_t at, unsigned depth)
{
    struct span condition;

    do {
        uint32_t end = statement_end(code, read_head(code, at, &condition), depth);

        if (end == NONE || code_kind(code, skip_arms(code, end)) != LEX_ELSE)
            return end;
        at = next(code, skip_arms(code, end));
    } while (code_kind(code, at) == LEX_IF);
    return statement_end(code, at, depth);
}

static uint32_t try_end(const struct code *code, uint32_t at)
{
    uint32_t end = code_after(code, next(code, at));

    while (code_kind(code, end) == LEX_CATCH)
        end = code_after(code, next(code, next(code, end)));
    return end;
}

/* NONE if it is nested too deeply. */
static uint32_t statement_end(const struct code *code, uint32_t at, unsigned depth)
{
    if (++depth > CODE_NESTING_LIMIT)
        return NONE;
    switch (code_kind(code, at)) {
    case '{':
        return code_after(code, at);
    case '[': /* [[unlikely]] */
        return statement_end(code, next(code, at), depth);
    case LEX_IF:
        return chain_end(code, at, depth);
    case LEX_LOOP:
    case LEX_SWITCH:
        return statement_end(code, next(code, next(code, at)), depth);
    case LEX_DO:
        at = statement_end(code, next(code, at), depth);
        return at == NONE ? NONE : simple_statement_end(code, skip_arms(code, at));
    case LEX_TRY:
        return try_end(code, at);
    default:
        return simple_statement_end(code, at);
    }
}

uint32_t survey_statement_end(const struct code *code, uint32_t at)
{
    uint32_t end = statement_end(code, at, 0);

    return end == NONE || end <= at ? code_after(code, at) : end;
}

static bool names_routine(const struct code *code, uint32_t at)
{
    static const char *const others[] = {"__attribute__", "noexcept", "decltype", "alignas"};

    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (code_is(code, at, others[i]))
            return false;
    return code_kind(code, at) < LEX_IF && code_kind(code, at) != LEX_END;
}

static void add_routine(struct survey *survey, const struct declaration *declaration,
                        uint32_t brace)
{
    const struct code *code = &survey->code;
    uint32_t name = declaration->parameters - 1, end = name;

    while (end >= declaration->start + 2 && code_kind(code, end - 1) == LEX_SCOPE)
        end -= 2;

    /* A macro makes the name, as in PREFIX(parse)(void). */
    name -= code_kind(code, name) == ')';

    uint32_t first = MAX(declaration->start, end - MIN(end, TYPE_LEXEMES));

    array_push(&survey->routines, {{MIN(first, end), end},
                                   name,
                                   inside(code, declaration->parameters),
                                   inside(code, brace),
                                   brace >= code->first_macro});
}

static void note_declarator(const struct code *code, uint32_t at, struct declaration *declaration)
{
    uint8_t kind = code_kind(code, at);

    if (kind == '(' && !declaration->is_complete && names_routine(code, at - 1))
        declaration->parameters = at;
    else if ((kind == ':' || kind == LEX_ARROW) && code_kind(code, at - 1) != LEX_WORD)
        declaration->is_complete = declaration->parameters != NONE;
    else if (kind == '=' && !code_is(code, at - 1, "operator"))
        declaration->is_data = true;
    else if (kind == '>') /* template <typename T = int> */
        declaration->is_data = false;
    else if (code_is(code, at, "namespace") || code_is(code, at, "class"))
        *declaration = (struct declaration){at, NONE, false, false};
    else if (kind == LEX_STRING) /* extern "C" */
        declaration->parameters = NONE;
}

/* Goes into namespaces and classes, and past everything else in braces. */
static void find_routines(struct survey *survey)
{
    const struct code *code = &survey->code;
    struct declaration now = {1, NONE, false, false}, earlier = now;

    for (uint32_t at = 1, after; at + 1 < code->lexemes.count; at = after) {
        uint8_t kind = code_kind(code, at), before = code_kind(code, at - 1);
        /* An old-style heading ends in a semicolon, and each arm of an #if may have a body. */
        bool has_no_head = before == ';' || (before == LEX_ARM && now.parameters == NONE);
        struct declaration head = has_no_head ? earlier : now;

        after = kind == LEX_ARM ? at + 1 : code_after(code, at);
        note_declarator(code, at, &now);
        if (kind == '{' && now.is_complete && before == LEX_WORD &&
            (code_kind(code, after) == ',' || code_kind(code, after) == '{'))
            continue;
        if (kind == '{' && head.parameters != NONE && !head.is_data) {
            add_routine(survey, &head, at);
            earlier = head;
        } else if (kind == '{' && !now.is_data) {
            after = at + 1;
        }
        if (kind == ';' && now.parameters != NONE &&
            code_kind(code, code_after(code, now.parameters)) == LEX_WORD)
            earlier = now;
        if (kind == ';' || kind == '{' || kind == '}' || kind == LEX_END)
            now = (struct declaration){after, NONE, false, false};
    }
}

static uint32_t routine_at(struct finder *finder, uint32_t at)
{
    const struct routine *routines = finder->survey->routines.items;
    uint32_t count = finder->survey->routines.count;

    while (finder->routine < count && routines[finder->routine].body.end <= at)
        finder->routine++;
    return finder->routine < count && routines[finder->routine].body.first <= at ? finder->routine
                                                                                 : NONE;
}

/* Arms of an #if may each have an `if` for one body, and then neither is inside the other. */
static void link_outer(struct finder *finder, struct branch *branch)
{
    struct branch *branches = finder->survey->branches.items;

    while (finder->outer != NONE && (branches[finder->outer].body.end <= branch->keyword ||
                                     branches[finder->outer].body.first > branch->keyword))
        finder->outer = branches[finder->outer].outer;
    branch->outer = finder->outer;
    if (branch->outer != NONE)
        branches[branch->outer].is_innermost = false;
    finder->outer = finder->survey->branches.count;
}

static int add_branch(struct finder *finder, uint32_t at)
{
    struct survey *survey = finder->survey;
    const struct code *code = &survey->code;
    bool is_else = code_kind(code, at) == LEX_ELSE;
    bool follows_else = code_kind(code, at - 1) == LEX_ELSE;
    struct branch branch = {
        .kind = is_else        ? BRANCH_ELSE
                : follows_else ? BRANCH_ELSE_IF
                               : BRANCH_IF,
        .is_innermost = true,
        .in_loop = at < finder->loop_end,
        .keyword = at,
        .routine = routine_at(finder, at),
        .previous = table_get(&finder->by_else, is_else ? at : at - 1),
    };

    if (is_else && branch.previous != NONE)
        branch.condition = survey->branches.items[branch.previous].condition;
    branch.body.first = is_else ? next(code, at) : read_head(code, at, &branch.condition);
    branch.body.end = statement_end(code, branch.body.first, 0);
    if (branch.body.end == NONE)
        return -1;
    if (!is_else && code_kind(code, skip_arms(code, branch.body.end)) == LEX_ELSE)
        table_put(&finder->by_else, skip_arms(code, branch.body.end), survey->branches.count);
    link_outer(finder, &branch);
    array_push(&survey->branches, branch);
    return 0;
}

static int find_branches(struct survey *survey, struct error *error)
{
    const struct code *code = &survey->code;
    struct finder finder = {.survey = survey, .outer = NONE};
    int status = 0;

    for (uint32_t at = 1; at < code->lexemes.count && status == 0; at++) {
        uint8_t kind = code_kind(code, at);

        if ((kind == LEX_LOOP || kind == LEX_DO) && at >= finder.loop_end) {
            finder.loop_end = statement_end(code, at, 0);
            status = finder.loop_end == NONE ? -1 : 0;
        } else if (kind == LEX_IF || (kind == LEX_ELSE && code_kind(code, at + 1) != LEX_IF)) {
            status = add_branch(&finder, at);
        }
        if (status < 0)
            error_format(error, "the statement on line %u is nested deeper than the limit of %d",
                         code->lexemes.items[at].position.line, CODE_NESTING_LIMIT);
    }
    table_free(&finder.by_else);
    return status;
}

int survey_read(struct survey *survey, struct bytes text, struct error *error)
{
    *survey = (struct survey){0};
    if (code_read(&survey->code, text, error) < 0)
        return -1;
    find_routines(survey);
    return find_branches(survey, error);
}

void survey_free(struct survey *survey)
{
    code_free(&survey->code);
    array_free(&survey->routines);
    array_free(&survey->branches);
}
