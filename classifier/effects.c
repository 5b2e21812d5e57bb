#include "classifier/effects.h"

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
                           struct effects *effects)
{
    const struct code *code = reading->code;
    uint32_t calls = 0;

    for (uint32_t at = statement.first; at < MIN(statement.end, statement.first + LEXEMES_READ);
         at++) {
        uint8_t next = code_kind(code, at + 1);
        bool is_macro_or_stream =
            at == statement.first && (next == ';' || code_is(code, at + 1, "<<"));

        if (code_kind(code, at) == LEX_STRING) {
            effects->strings |= reading->classes[at];
            effects->has_string = true;
        } else if (next == '(' || is_macro_or_stream) {
            calls |= reading->classes[at];
        } else if (reading->classes[at] && (next == ',' || next == ')') &&
                   value_of(reading, (struct span){at, at + 1}).kind < VALUE_STATUS) {
            effects->constants |= reading->classes[at];
        }
    }
    effects->calls |= calls;
    return calls;
}

/* Returns whether it only sets a status. */
static bool note_store(const struct reading *reading, struct span statement, uint32_t sign,
                       struct effects *effects)
{
    struct value value = value_of(reading, (struct span){sign + 1, statement.end});
    uint32_t target = reading->classes[sign - 1];

    effects->stores |= 1U << value.kind;
    if (target & CLASS(ERROR))
        effects->error_stores |= 1U << value.kind;
    else if (target & CLASS(STATUS))
        effects->status_stores |= 1U << value.kind;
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
                           struct effects *effects)
{
    uint32_t sign = span_find(reading->code, statement, '=');
    bool is_chore = note_words(reading, statement, effects) & CHORE_CLASSES;

    if (sign != NONE)
        is_chore |= note_store(reading, statement, sign, effects);
    effects->way = way_of(reading, statement);
    if (effects->way == WAY_RETURN || effects->way == WAY_GOTO)
        effects->value = value_of(reading, (struct span){statement.first + 1, statement.end});
    if (effects->way == WAY_THROW)
        effects->calls |= CLASS(ERROR);
    if (effects->way == WAY_GOTO && effects->value.name != NONE)
        effects->constants |= reading->classes[effects->value.name] & CLASS(ERROR);
    effects->work += !is_chore && effects->way == WAY_NONE;
}

struct effects effects_of(const struct reading *reading, struct span statements)
{
    const struct code *code = reading->code;
    struct effects effects = {.value = NO_VALUE};
    uint32_t at = statements.first;

    for (uint32_t left = STATEMENTS_READ; left && at < statements.end && !effects.way; left--) {
        uint8_t kind = code_kind(code, at);

        /* Blocks, labels and the do of "do { } while (0)" change nothing. */
        if (kind == '{' || kind == '}' || kind == ';' || kind == ':' || kind == LEX_DO ||
            kind == LEX_ARM || (kind == LEX_WORD && code_kind(code, at + 1) == ':')) {
            at++;
            continue;
        }

        uint32_t end = MIN(survey_statement_end(code, at), statements.end);

        if (kind >= LEX_IF && kind <= LEX_CATCH) {
            effects.nested += kind != LEX_LOOP || code_kind(code, at - 1) != '}' || end > at + 5;
            effects.work += end - at > SMALL_STATEMENT;
        } else {
            note_statement(reading, (struct span){at, end - (code_kind(code, end - 1) == ';')},
                           &effects);
        }
        at = end;
    }
    return effects;
}

bool effects_reports(const struct effects *effects)
{
    const uint32_t good = 1U << VALUE_ZERO | 1U << VALUE_NULL | 1U << VALUE_FALSE |
                          1U << VALUE_SUCCESS | 1U << VALUE_CALL;

    return (effects->calls | effects->strings | effects->constants) & CLASS(ERROR) ||
           effects->error_stores & ~good || effects->stores & 1U << VALUE_FAILURE;
}
