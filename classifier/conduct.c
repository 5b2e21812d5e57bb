#include "classifier/conduct.h"

#include "classifier/survey.h"

enum {
    /* These bound the time that generated code can take. */
    STATEMENTS_READ = 128,
    LEXEMES_READ = 128,
    /* A nested statement up to this long is usually a guarded free() or message. */
    SMALL_STATEMENT = 24,

    CHORE_CLASSES = CLASS(ERROR) | CLASS(FATAL) | CLASS(JUMP) | CLASS(WARNING) | CLASS(TRACE) |
                    CLASS(PRINT) | CLASS(CLEANUP),
};

/* Returns the classes of what the statement calls. */
static uint32_t note_words(const struct reading *reading, struct span statement,
                           struct conduct *conduct)
{
    const struct code *code = reading->code;
    uint32_t calls = 0;

    for (uint32_t at = statement.first; at < MIN(statement.end, statement.first + LEXEMES_READ);
         at++) {
        uint8_t next = code_kind(code, at + 1);
        bool is_macro_or_stream =
            at == statement.first && (next == ';' || code_is(code, at + 1, "<<"));

        if (code_kind(code, at) == LEX_STRING) {
            conduct->strings |= reading->classes[at];
            conduct->has_string = true;
        } else if (next == '(' || is_macro_or_stream) {
            calls |= reading->classes[at];
        } else if (reading->classes[at] && (next == ',' || next == ')') &&
                   value_of(reading, (struct span){at, at + 1}).kind < VALUE_STATUS) {
            conduct->constants |= reading->classes[at];
        }
    }
    conduct->calls |= calls;
    return calls;
}

/* Returns whether it only sets a status. */
static bool note_store(const struct reading *reading, struct span statement, uint32_t sign,
                       struct conduct *conduct)
{
    struct value value = value_of(reading, (struct span){sign + 1, statement.end});
    uint32_t target = reading->classes[sign - 1];

    conduct->stores |= 1U << value.kind;
    if (target & CLASS(ERROR))
        conduct->error_stores |= 1U << value.kind;
    else if (target & CLASS(STATUS))
        conduct->status_stores |= 1U << value.kind;
    /* Storing through a pointer is how a function tells where it stopped. */
    return value.kind <= VALUE_STATUS ||
           (code_kind(reading->code, statement.first) == '*' && !value_is_call(value));
}

static enum way_out way_of(const struct reading *reading, struct span statement)
{
    switch (code_kind(reading->code, statement.first)) {
    case LEX_RETURN:
        return WAY_RETURN;
    case LEX_GOTO:
        return WAY_GOTO;
    case LEX_BREAK:
        return WAY_BREAK;
    case LEX_CONTINUE:
        return WAY_CONTINUE;
    case LEX_THROW:
        return WAY_THROW;
    default:
        break;
    }

    struct value call = value_of(reading, statement);
    uint32_t classes = call.name == NONE ? 0 : reading->classes[call.name];

    if (span_find(reading->code, statement, '=') != NONE)
        return WAY_NONE;
    return classes & CLASS(FATAL) ? WAY_FATAL : classes & CLASS(JUMP) ? WAY_MACRO : WAY_NONE;
}

static void note_statement(const struct reading *reading, struct span statement,
                           struct conduct *conduct)
{
    uint32_t sign = span_find(reading->code, statement, '=');
    bool is_chore = note_words(reading, statement, conduct) & CHORE_CLASSES;

    if (sign != NONE)
        is_chore |= note_store(reading, statement, sign, conduct);
    conduct->way = way_of(reading, statement);
    if (conduct->way == WAY_RETURN || conduct->way == WAY_GOTO)
        conduct->value = value_of(reading, (struct span){statement.first + 1, statement.end});
    if (conduct->way == WAY_THROW)
        conduct->calls |= CLASS(ERROR);
    if (conduct->way == WAY_GOTO && conduct->value.name != NONE)
        conduct->constants |= reading->classes[conduct->value.name] & CLASS(ERROR);
    conduct->work += !is_chore && conduct->way == WAY_NONE;
}

struct conduct conduct_of(const struct reading *reading, struct span statements)
{
    const struct code *code = reading->code;
    struct conduct conduct = {.value = NO_VALUE};
    uint32_t at = statements.first;

    for (uint32_t left = STATEMENTS_READ; left && at < statements.end && !conduct.way; left--) {
        uint8_t kind = code_kind(code, at);

        /* Blocks, labels and the do of "do { } while (0)" change nothing. */
        if (kind == '{' || kind == '}' || kind == ';' || kind == ':' || kind == LEX_DO ||
            kind == LEX_ARM || (kind == LEX_WORD && code_kind(code, at + 1) == ':')) {
            at++;
            continue;
        }

        uint32_t end = MIN(survey_statement_end(code, at), statements.end);

        if (kind >= LEX_IF && kind <= LEX_CATCH) {
            conduct.nested += kind != LEX_LOOP || code_kind(code, at - 1) != '}' || end > at + 5;
            conduct.work += end - at > SMALL_STATEMENT;
        } else {
            note_statement(reading, (struct span){at, end - (code_kind(code, end - 1) == ';')},
                           &conduct);
        }
        at = end;
    }
    return conduct;
}

bool conduct_reports(const struct conduct *conduct)
{
    const uint32_t good = 1U << VALUE_ZERO | 1U << VALUE_NULL | 1U << VALUE_FALSE |
                          1U << VALUE_SUCCESS | 1U << VALUE_CALL;

    return (conduct->calls | conduct->strings | conduct->constants) & CLASS(ERROR) ||
           conduct->error_stores & ~good || conduct->stores & 1U << VALUE_FAILURE;
}
