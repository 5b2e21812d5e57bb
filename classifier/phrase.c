#include "classifier/phrase.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"

enum {
    /* Longer expressions are told apart by their start. */
    HASHED_LEXEMES = 32
};

const char *const value_names[VALUE_KINDS] = {
    "none",     "null",   "zero",     "one",          "number",     "negative", "false",
    "true",     "text",   "failure",  "absence",      "success",    "end",      "limit",
    "constant", "status", "variable", "failing-call", "empty-call", "call",     "expression",
};

void reading_init(struct reading *reading, const struct code *code, const struct lexicon *lexicon)
{
    struct table known = {0};

    reading->code = code;
    reading->classes = memory_zeroed(code->lexemes.count, sizeof *reading->classes);
    for (uint32_t at = 0; at < code->lexemes.count; at++) {
        if (code_kind(code, at) != LEX_WORD && code_kind(code, at) != LEX_STRING)
            continue;

        struct bytes text = code_text(code, at);
        uint64_t hash = hash_bytes(text.data, text.size);

        reading->classes[at] = table_get(&known, hash);
        if (reading->classes[at] == NONE) {
            reading->classes[at] = lexicon_text(lexicon, text);
            table_put(&known, hash, reading->classes[at]);
        }
    }
    table_free(&known);
}

void reading_free(struct reading *reading)
{
    free(reading->classes);
}

uint32_t span_find(const struct code *code, struct span span, uint8_t kind)
{
    span_each(at, code, span) if (code_kind(code, at) == kind) return at;
    return NONE;
}

static bool ends_in(const struct code *code, uint32_t at, const char *ending)
{
    struct bytes text = code_text(code, at);
    size_t size = strlen(ending);

    return code_kind(code, at) == LEX_WORD && text.size >= size &&
           strncasecmp((const char *)text.data + text.size - size, ending, size) == 0;
}

static bool is_cast(const struct code *code, struct span span)
{
    uint32_t after = code_after(code, span.first);
    uint8_t next = after < span.end ? code_kind(code, after) : LEX_END;

    if (code_kind(code, span.first + 1) != LEX_WORD)
        return false;
    if (next == '-')
        return code_kind(code, after + 1) == LEX_NUMBER && after + 2 == span.end;
    return next == '(' || next == '~' || (next >= LEX_WORD && next <= LEX_CHARACTER);
}

/* Takes off parentheses, casts and unlikely(). */
static struct span bare(const struct code *code, struct span span)
{
    while (span.first < span.end) {
        bool opens = code_kind(code, span.first) == '(';

        if (opens && code->lexemes.items[span.first].partner + 1 == span.end)
            span = (struct span){span.first + 1, span.end - 1};
        else if (opens && is_cast(code, span))
            span.first = code_after(code, span.first);
        else if (ends_in(code, span.first, "likely") && code_kind(code, span.first + 1) == '(')
            span.first++;
        else if (ends_in(code, span.first, "_cast") && span_find(code, span, '(') != NONE)
            span.first = span_find(code, span, '(');
        else
            break;
    }
    return span;
}

static bool is_constant_name(struct bytes name)
{
    size_t capitals = 0;

    for (size_t i = 0; i < name.size; i++)
        capitals += name.data[i] >= 'A' && name.data[i] <= 'Z';
    return (name.data[0] >= 'A' && name.data[0] <= 'Z') || 2 * capitals > name.size ||
           (name.data[0] == 'k' && name.size > 1 && name.data[1] <= 'Z');
}

static enum value_kind kind_of_name(const struct reading *reading, uint32_t at, bool is_member)
{
    const struct code *code = reading->code;
    uint32_t classes = reading->classes[at];

    if (!is_member && (ends_in(code, at, "null") || code_is(code, at, "nullptr")))
        return VALUE_NULL;
    if (ends_in(code, at, "false") || ends_in(code, at, "true"))
        return ends_in(code, at, "true") ? VALUE_TRUE : VALUE_FALSE;
    if (is_member ||
        (!is_constant_name(code_text(code, at)) && code_kind(code, at - 1) != LEX_SCOPE))
        return classes & (CLASS(STATUS) | CLASS(ERROR)) ? VALUE_STATUS : VALUE_VARIABLE;
    if (classes & CLASS(SUCCESS) && !(classes & CLASS(NEGATION)))
        return VALUE_SUCCESS;
    if (classes & (CLASS(ERROR) | CLASS(ERRNO) | CLASS(FATAL)))
        return VALUE_FAILURE;
    if (classes & CLASS(NEGATION))
        return VALUE_ABSENCE;
    if (classes & CLASS(END))
        return VALUE_END;
    return classes & CLASS(LIMIT) ? VALUE_LIMIT : VALUE_CONSTANT;
}

static enum value_kind kind_of_number(struct bytes number)
{
    size_t zeros = 0;

    while (zeros < number.size && strchr("0.xXuUlL", number.data[zeros]))
        zeros++;
    if (zeros == number.size)
        return VALUE_ZERO;
    return number.size == 1 && number.data[0] == '1' ? VALUE_ONE : VALUE_NUMBER;
}

/* The last word of something like *a.b[i]->c, a::b or either with arguments. Else NONE. */
static uint32_t last_name(const struct code *code, struct span span)
{
    uint32_t name = NONE;

    span.first += code_kind(code, span.first) == '*';
    span_each(at, code, span)
    {
        uint8_t kind = code_kind(code, at);

        if (kind == LEX_WORD)
            name = at;
        else if (kind == '(' && at == span.first) /* (*a->b)(c) */
            name = code_after(code, at) - 2;
        else if (kind != '.' && kind != LEX_ARROW && kind != LEX_SCOPE && kind != '[' &&
                 kind != '(')
            return NONE;
    }
    return name != NONE && code_kind(code, name) == LEX_WORD ? name : NONE;
}

static enum value_kind kind_of_operation(const struct reading *reading, struct span span)
{
    const struct code *code = reading->code;
    uint8_t first = code_kind(code, span.first);

    if ((first == '-' || first == '~') && span.first + 2 == span.end)
        return code_kind(code, span.first + 1) == LEX_NUMBER ||
                       reading->classes[span.first + 1] & (CLASS(ERROR) | CLASS(ERRNO))
                   ? VALUE_NEGATIVE
                   : VALUE_EXPRESSION;
    if (span.first + 1 == span.end && first == LEX_NUMBER)
        return kind_of_number(code_text(code, span.first));
    return first == LEX_STRING || first == LEX_CHARACTER ? VALUE_TEXT : VALUE_EXPRESSION;
}

struct value value_of(const struct reading *reading, struct span expression)
{
    const struct code *code = reading->code;
    struct span span = bare(code, expression);
    struct value value = NO_VALUE;

    /* An assignment has the value of its right side. */
    for (uint32_t sign; (sign = span_find(code, span, '=')) != NONE;) {
        value.target = sign - 1;
        span = bare(code, (struct span){sign + 1, span.end});
    }
    if (span.first >= span.end)
        return value;
    for (uint32_t at = span.first; at < MIN(span.end, span.first + HASHED_LEXEMES); at++)
        value.hash = hash_combine(value.hash,
                                  hash_bytes(code_text(code, at).data, code_text(code, at).size));

    bool is_new = span.first + 1 < span.end && code_is(code, span.first, "new");

    value.name = is_new ? span.first : last_name(code, span);
    if (is_new)
        value.kind = VALUE_CALL;
    else if (value.name == NONE)
        value.kind = kind_of_operation(reading, span);
    else if (code_kind(code, span.end - 1) != ')')
        value.kind = kind_of_name(reading, value.name,
                                  code_kind(code, value.name - 1) == '.' ||
                                      code_kind(code, value.name - 1) == LEX_ARROW);
    else if (reading->classes[value.name] & (CLASS(ERROR) | CLASS(FATAL)))
        value.kind = VALUE_FAILING_CALL;
    else
        value.kind = code_kind(code, span.end - 2) == '(' ? VALUE_EMPTY_CALL : VALUE_CALL;
    return value;
}

static uint32_t find_comparison(const struct code *code, struct span span, uint8_t *relation)
{
    static const uint8_t lexemes[] = {
        [TEST_EQUAL] = LEX_EQUAL,       [TEST_UNEQUAL] = LEX_UNEQUAL, [TEST_BELOW] = '<',
        [TEST_AT_LEAST] = LEX_AT_LEAST, [TEST_ABOVE] = '>',           [TEST_AT_MOST] = LEX_AT_MOST,
    };

    for (*relation = TEST_EQUAL; *relation < COUNT_OF(lexemes); ++*relation) {
        uint32_t at = span_find(code, span, lexemes[*relation]);

        if (at != NONE)
            return at;
    }
    *relation = TEST_IS;
    return NONE;
}

static struct test test_of(const struct reading *reading, struct span clause, bool negated)
{
    const struct code *code = reading->code;
    struct span span = bare(code, clause);
    struct test test = {.bound = NO_VALUE};

    for (; span.first < span.end && code_kind(code, span.first) == '!'; negated = !negated)
        span = bare(code, (struct span){span.first + 1, span.end});

    uint32_t sign = find_comparison(code, span, &test.relation);

    test.subject = value_of(reading, (struct span){span.first, MIN(sign, span.end)});
    if (sign != NONE)
        test.bound = value_of(reading, (struct span){sign + 1, span.end});
    if (test.subject.kind < VALUE_STATUS && test.bound.kind >= VALUE_STATUS)
        test = (struct test){test.relation < TEST_BELOW ? test.relation : test.relation ^ 2,
                             test.bound, test.subject};
    test.relation ^= negated;
    return test;
}

struct condition condition_of(const struct reading *reading, struct span expression, bool negated)
{
    const struct code *code = reading->code;
    struct span rest = bare(code, expression);
    uint8_t join = span_find(code, rest, LEX_OR) != NONE ? LEX_OR : LEX_AND;
    struct condition condition = {0};

    while (rest.first < rest.end && condition.count < TESTS_LIMIT) {
        uint32_t end = MIN(span_find(code, rest, join), rest.end);

        condition.tests[condition.count++] =
            test_of(reading, (struct span){rest.first, end}, negated);
        rest.first = end + 1;
    }
    if (condition.count > 1)
        condition.join = (join == LEX_OR) != negated ? LEX_OR : LEX_AND;
    return condition;
}
