#include "classifier/code.h"

#include <stdlib.h>
#include <string.h>

/* The open brackets are a tree, so that each arm of an #if can start from the same ones. */
struct opening {
    uint32_t lexeme;
    uint32_t outer;       /* an opening; the first is the root, and stands for none */
    uint32_t counterpart; /* in another arm, which the code after the #endif closes in its place */
    uint32_t depth;
};

struct conditional {
    uint32_t start;  /* the innermost opening at the #if */
    uint32_t result; /* and after the first arm that changed it */
    uint32_t last_arm;
    bool is_dead; /* this arm is #if 0, and may hold anything */
};

struct row {
    lexeme_array lexemes;
    ARRAY(struct opening) openings;
    uint32_t top;
};

struct reader {
    struct code *code;
    struct lexer lexer;
    struct lexeme next;
    struct row main, macros;
    ARRAY(struct conditional) conditionals;
    uint32_t too_deep; /* a line, or 0 */
};

bool code_spells(const struct code *code, const struct lexeme *lexeme, const char *text)
{
    return strlen(text) == lexeme->size &&
           memcmp(code->text.data + lexeme->offset, text, lexeme->size) == 0;
}

bool code_same(const struct code *code, uint32_t a, uint32_t b)
{
    struct bytes first = code_text(code, a), second = code_text(code, b);

    return first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
}

static struct lexeme take(struct reader *reader)
{
    struct lexeme taken = reader->next;

    reader->next = lexer_next(&reader->lexer);
    return taken;
}

static bool in_directive(const struct reader *reader)
{
    return reader->next.kind != LEX_END && !reader->next.starts_line;
}

static uint8_t open_kind(const struct row *row, uint32_t opening)
{
    return opening ? row->lexemes.items[row->openings.items[opening].lexeme].kind : LEX_END;
}

/* A brace also ends the parentheses that were left open inside it. */
static void close_bracket(struct row *row, uint8_t wanted)
{
    while (wanted == '{' && row->top && open_kind(row, row->top) != '{')
        row->top = row->openings.items[row->top].outer;
    if (open_kind(row, row->top) != wanted)
        return;

    const struct opening *opening = &row->openings.items[row->top];

    row->lexemes.items[opening->lexeme].partner = row->lexemes.count;
    row->top = opening->outer;
}

static void add(struct reader *reader, struct row *row, struct lexeme lexeme)
{
    if (lexeme.kind == '(' || lexeme.kind == '[' || lexeme.kind == '{') {
        uint32_t depth = row->openings.items[row->top].depth + 1;

        if (depth > CODE_NESTING_LIMIT)
            reader->too_deep = lexeme.position.line;
        array_push(&row->openings, {row->lexemes.count, row->top, 0, depth});
        row->top = row->openings.count - 1;
    } else if (lexeme.kind == ')' || lexeme.kind == ']' || lexeme.kind == '}') {
        close_bracket(row, lexeme.kind == ')' ? '(' : lexeme.kind == ']' ? '[' : '{');
    }
    array_push(&row->lexemes, lexeme);
}

/* A lexeme that is not in the text, placed at the end of the row's last. */
static void add_implied(struct reader *reader, struct row *row, uint8_t kind)
{
    struct lexeme lexeme = {.partner = NONE, .kind = kind};

    if (row->lexemes.count) {
        const struct lexeme *last = &row->lexemes.items[row->lexemes.count - 1];

        lexeme.position =
            (struct position){last->position.line, last->position.column + last->size};
    }
    add(reader, row, lexeme);
}

static void read_macro(struct reader *reader)
{
    struct row *row = &reader->macros;
    struct lexeme name = take(reader);

    add(reader, row, name);
    if (reader->next.kind == '(' && reader->next.offset == name.offset + name.size) {
        do
            add(reader, row, take(reader));
        while (row->top && in_directive(reader) && !reader->too_deep);
    } else {
        add_implied(reader, row, '(');
        add_implied(reader, row, ')');
    }
    add_implied(reader, row, '{');
    while (in_directive(reader) && !reader->too_deep)
        add(reader, row, take(reader));
    while (row->top)
        add_implied(reader, row, '}');
}

static void end_arm(struct row *row, struct conditional *conditional)
{
    struct opening *openings = row->openings.items;

    if (conditional->result == conditional->start && !conditional->is_dead)
        conditional->result = row->top;
    for (uint32_t own = row->top, counterpart = conditional->result;
         own > counterpart && counterpart > conditional->start &&
         open_kind(row, own) == open_kind(row, counterpart);
         own = openings[own].outer, counterpart = openings[counterpart].outer)
        openings[own].counterpart = counterpart;
    row->top = conditional->start;
    conditional->is_dead = false;
}

/* Until the #endif, the partner of each LEX_ARM is the one before it. */
static void next_arm(struct reader *reader, struct conditional *conditional)
{
    struct row *row = &reader->main;

    end_arm(row, conditional);
    add_implied(reader, row, LEX_ARM);
    row->lexemes.items[row->lexemes.count - 1].partner = conditional->last_arm;
    conditional->last_arm = row->lexemes.count - 1;
}

static void end_conditional(struct reader *reader)
{
    struct conditional *conditional = &reader->conditionals.items[--reader->conditionals.count];
    struct row *row = &reader->main;

    end_arm(row, conditional);
    row->top = conditional->result;
    for (uint32_t arm = conditional->last_arm, earlier; arm != NONE; arm = earlier) {
        earlier = row->lexemes.items[arm].partner;
        row->lexemes.items[arm].partner = row->lexemes.count;
    }
}

static void begin_conditional(struct reader *reader, const struct lexeme *name)
{
    bool is_dead = name->kind == LEX_IF && code_spells(reader->code, &reader->next, "0");

    if (reader->conditionals.count == CODE_NESTING_LIMIT)
        reader->too_deep = name->position.line;
    array_push(&reader->conditionals, {reader->main.top, reader->main.top, NONE, is_dead});
}

static void read_pragma(struct reader *reader)
{
    if (!code_spells(reader->code, &reader->next, "gimlet"))
        return;

    struct lexeme word = take(reader);

    if (in_directive(reader))
        word = take(reader);
    array_push(&reader->code->pragmas, {word, reader->main.lexemes.count});
}

static bool begins_with(const struct code *code, const struct lexeme *lexeme, const char *start)
{
    return lexeme->size >= strlen(start) &&
           memcmp(code->text.data + lexeme->offset, start, strlen(start)) == 0;
}

static void read_directive(struct reader *reader)
{
    const struct code *code = reader->code;
    struct lexeme name = take(reader);
    uint32_t depth = reader->conditionals.count;

    if (begins_with(code, &name, "if"))
        begin_conditional(reader, &name);
    else if (begins_with(code, &name, "el") && depth)
        next_arm(reader, &reader->conditionals.items[depth - 1]);
    else if (code_spells(code, &name, "endif") && depth)
        end_conditional(reader);
    else if (code_spells(code, &name, "define") && in_directive(reader))
        read_macro(reader);
    else if (code_spells(code, &name, "pragma") && in_directive(reader))
        read_pragma(reader);
    while (in_directive(reader))
        take(reader);
}

static void pair_counterparts(struct row *row)
{
    array_each(opening, &row->openings) {
        struct lexeme *lexeme = &row->lexemes.items[opening->lexeme];
        uint32_t partner =
            row->lexemes.items[row->openings.items[opening->counterpart].lexeme].partner;

        if (opening->counterpart && lexeme->partner == NONE && partner > opening->lexeme)
            lexeme->partner = partner;
    }
}

static void join_rows(struct reader *reader)
{
    struct code *code = reader->code;

    while (reader->conditionals.count)
        end_conditional(reader);
    pair_counterparts(&reader->main);
    add_implied(reader, &reader->main, LEX_END);
    add_implied(reader, &reader->macros, LEX_END);
    code->lexemes = reader->main.lexemes;
    code->first_macro = code->lexemes.count;
    array_each(lexeme, &reader->macros.lexemes) {
        if (lexeme->partner != NONE)
            lexeme->partner += code->first_macro;
        array_push(&code->lexemes, *lexeme);
    }
}

int code_read(struct code *code, struct bytes text, struct error *error)
{
    struct reader reader = {.code = code, .lexer.text = text};

    *code = (struct code){.text = text};
    if (text.size > CODE_SIZE_LIMIT)
        return error_set(error, "it is larger than the limit of %d MB", CODE_SIZE_LIMIT >> 20);
    if (text.size && memchr(text.data, 0, text.size))
        return error_set(error, "it holds a zero byte, so it is not C or C++ source");
    array_push(&reader.main.openings, {0});
    array_push(&reader.macros.openings, {0});
    add_implied(&reader, &reader.main, LEX_END);
    for (take(&reader); reader.next.kind != LEX_END && !reader.too_deep;) {
        struct lexeme lexeme = take(&reader);

        if (lexeme.kind != '#' || !lexeme.starts_line)
            add(&reader, &reader.main, lexeme);
        else if (in_directive(&reader))
            read_directive(&reader);
    }
    join_rows(&reader);
    array_free(&reader.main.openings);
    array_free(&reader.macros.openings);
    array_free(&reader.macros.lexemes);
    array_free(&reader.conditionals);
    if (reader.too_deep)
        return error_set(error, "line %u is nested deeper than the limit of %d", reader.too_deep,
                         CODE_NESTING_LIMIT);
    return 0;
}

void code_free(struct code *code)
{
    array_free(&code->lexemes);
    array_free(&code->pragmas);
}
