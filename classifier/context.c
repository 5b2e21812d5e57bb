#include "classifier/context.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"

enum {
    /* How far to look for an assignment or a parameter, in lexemes. */
    REACH = 96,
};

static uint64_t hash_of(const struct code *code, uint32_t at)
{
    return hash_bytes(code_text(code, at).data, code_text(code, at).size);
}

static bool contains(struct bytes text, const char *part)
{
    size_t size = strlen(part);

    for (size_t at = 0; at + size <= text.size; at++)
        if (strncasecmp((const char *)text.data + at, part, size) == 0)
            return true;
    return false;
}

static const char *type_named(const struct reading *reading, uint32_t at)
{
    static const char *const types[][2] = {
        {"void", "void"},   {"bool", "bool"},  {"ptr", "pointer"}, {"size", "size"},
        {"double", "real"}, {"float", "real"}, {"int", "int"},     {"long", "int"},
    };
    struct bytes name = code_text(reading->code, at);

    if (code_kind(reading->code, at) != LEX_WORD)
        return code_kind(reading->code, at) == '*' ? "pointer" : NULL;
    if (reading->classes[at] & (CLASS(STATUS) | CLASS(ERROR)))
        return "status";
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (contains(name, types[i][0]))
            return types[i][1];
    return NULL;
}

static const char *type_of(const struct reading *reading, const struct routine *routine)
{
    const char *found = NULL;

    if (routine->is_macro)
        return "macro";
    /* Macros stand on both sides of a type, so the first that is known wins, but for a star. */
    for (uint32_t at = routine->type.first; at < routine->type.end; at++)
        if (!found || code_kind(reading->code, at) == '*')
            found = type_named(reading, at);
    return found ? found : "other";
}

static struct value assigned_at(const struct reading *reading, uint32_t name)
{
    const struct code *code = reading->code;
    uint32_t end = name + 2;

    while (end < name + REACH && !strchr(";,)}", code_kind(code, end)))
        end = code_after(code, end);
    return value_of(reading, (struct span){name + 2, end});
}

static uint8_t initial_kind(const struct reading *reading, struct span body, uint32_t name)
{
    for (uint32_t at = body.first; at < body.end; at++)
        if (code_kind(reading->code, at + 1) == '=' && code_same(reading->code, at, name))
            return assigned_at(reading, at).kind;
    return VALUE_NONE;
}

static bool follows_jump(const struct code *code, uint32_t label)
{
    for (uint32_t at = label - 2; at && label - at < REACH && code_kind(code, label - 1) == ';';
         at--) {
        uint8_t kind = code_kind(code, at);

        if (kind == LEX_RETURN || kind == LEX_GOTO)
            return code_kind(code, at - 1) != ')';
        if (kind == ';' || kind == '{' || kind == '}')
            break;
    }
    return false;
}

static void add_label(struct context *context, uint32_t routine, uint32_t at)
{
    const struct code *code = context->reading.code;
    struct span rest = {at, context->survey->routines.items[routine].body.end};

    table_put(&context->label_indexes, hash_combine(hash_of(code, at), routine),
              context->labels.count);
    array_push(&context->labels,
               {at, !follows_jump(code, at), effects_of(&context->reading, rest)});
}

static void study_routine(struct context *context, uint32_t index)
{
    const struct routine *routine = &context->survey->routines.items[index];
    const struct reading *reading = &context->reading;
    const struct code *code = reading->code;
    struct habits *habits = &context->habits[index];

    habits->type = type_of(reading, routine);
    for (uint32_t at = routine->body.first; at < routine->body.end; at++) {
        if (code_kind(code, at) == LEX_WORD && code_kind(code, at + 1) == ':' &&
            strchr(";{}", code_kind(code, at - 1)))
            add_label(context, index, at);
        if (code_kind(code, at) != LEX_RETURN)
            continue;

        struct value value =
            effects_of(reading, (struct span){at, survey_statement_end(code, at)}).value;
        /* A return that only a goto reaches is not how the routine ends when all goes well. */
        const struct goto_label *label =
            context->labels.count ? &context->labels.items[context->labels.count - 1] : NULL;

        habits->returns |= 1U << value.kind;
        if (!label || label->lexeme < routine->body.first || label->is_fallen_into)
            habits->last = value;
    }
    if (strcmp(habits->type, "other") == 0 && habits->returns & 1U << VALUE_NULL)
        habits->type = "pointer";
    if (strcmp(habits->type, "other") == 0 &&
        habits->returns & (1U << VALUE_FAILURE | 1U << VALUE_SUCCESS))
        habits->type = "status";
    if (habits->last.kind == VALUE_STATUS || habits->last.kind == VALUE_VARIABLE)
        habits->initial = initial_kind(reading, routine->body, habits->last.name);
}

/* The classes that calls of a routine deserve for what it does, whatever its name. */
static uint32_t earned_classes(const struct reading *reading, const struct routine *routine)
{
    struct effects effects = effects_of(reading, routine->body);
    bool is_plain = !effects.nested && effects.work <= 1;
    uint32_t classes = is_plain && effects.calls & CLASS(ERROR) ? CLASS(ERROR) : 0;

    for (uint32_t at = routine->type.first; at < routine->type.end; at++)
        if (contains(code_text(reading->code, at), "noret"))
            return CLASS(FATAL);
    if (is_plain && (effects.way == WAY_FATAL || effects.way == WAY_THROW))
        return classes | CLASS(FATAL);
    if (is_plain && routine->is_macro && (effects.way == WAY_RETURN || effects.way == WAY_GOTO))
        return classes | CLASS(JUMP) | (effects_reports(&effects) ? CLASS(ERROR) : 0);
    return classes;
}

static void follow_calls(struct context *context)
{
    struct reading *reading = &context->reading;
    const struct code *code = reading->code;
    struct table earned = {0};

    array_each(routine, &context->survey->routines) {
        uint32_t classes = earned_classes(reading, routine);

        if (classes)
            table_put(&earned, hash_of(code, routine->name), classes);
    }
    for (uint32_t at = 0; at < code->lexemes.count && earned.count; at++) {
        uint32_t classes =
            code_kind(code, at) == LEX_WORD ? table_get(&earned, hash_of(code, at)) : NONE;

        if (classes != NONE)
            reading->classes[at] |= classes;
    }
    table_free(&earned);
}

static uint64_t kin_key(const struct context *context, uint32_t branch, bool whole_file)
{
    const struct effects *effects = &context->all_effects[branch];
    uint32_t routine = context->survey->branches.items[branch].routine;
    uint64_t scope = whole_file && routine != NONE ? hash_text(context->habits[routine].type)
                                                   : (uint64_t)routine + whole_file;

    return hash_combine(hash_combine(effects->value.hash, effects->way), scope);
}

static void count_kin(struct context *context, uint32_t branch, bool whole_file)
{
    uint64_t key = kin_key(context, branch, whole_file);
    uint32_t index = table_get(&context->kin_indexes, key);

    if (index == NONE) {
        index = context->kins.count;
        table_put(&context->kin_indexes, key, index);
        array_push(&context->kins, {0});
    }
    context->kins.items[index].count++;
    context->kins.items[index].reporting += effects_reports(&context->all_effects[branch]);
}

static void spell_out_null(struct context *context, uint32_t branch)
{
    uint32_t routine = context->survey->branches.items[branch].routine;
    struct value *value = &context->all_effects[branch].value;

    if (value->kind == VALUE_ZERO && routine != NONE &&
        strcmp(context->habits[routine].type, "pointer") == 0)
        value->kind = VALUE_NULL;
}

void context_init(struct context *context, const struct survey *survey,
                  const struct lexicon *lexicon)
{
    *context = (struct context){
        .survey = survey,
        .habits = memory_zeroed(survey->routines.count, sizeof *context->habits),
        .all_effects = memory_zeroed(survey->branches.count, sizeof *context->all_effects),
    };
    reading_init(&context->reading, &survey->code, lexicon);
    follow_calls(context);
    for (uint32_t i = 0; i < survey->routines.count; i++)
        study_routine(context, i);
    for (uint32_t i = 0; i < survey->branches.count; i++) {
        context->all_effects[i] = effects_of(&context->reading, survey->branches.items[i].body);
        spell_out_null(context, i);
        count_kin(context, i, false);
        count_kin(context, i, true);
    }
}

void context_free(struct context *context)
{
    reading_free(&context->reading);
    free(context->habits);
    free(context->all_effects);
    array_free(&context->labels);
    array_free(&context->kins);
    table_free(&context->label_indexes);
    table_free(&context->kin_indexes);
}

const struct goto_label *context_target(const struct context *context, uint32_t branch)
{
    const struct effects *effects = &context->all_effects[branch];

    if (effects->way != WAY_GOTO || effects->value.name == NONE)
        return NULL;

    uint32_t index = table_get(&context->label_indexes,
                               hash_combine(hash_of(context->reading.code, effects->value.name),
                                            context->survey->branches.items[branch].routine));

    return index == NONE ? NULL : &context->labels.items[index];
}

struct kin context_kin(const struct context *context, uint32_t branch, bool whole_file)
{
    struct kin kin =
        context->kins.items[table_get(&context->kin_indexes, kin_key(context, branch, whole_file))];

    return (struct kin){kin.count - 1,
                        kin.reporting - effects_reports(&context->all_effects[branch])};
}

struct value context_origin(const struct context *context, uint32_t branch, uint32_t name)
{
    const struct code *code = context->reading.code;
    const struct branch *at_branch = &context->survey->branches.items[branch];
    uint32_t start = at_branch->condition.first, first = start - MIN(start, REACH);

    if (at_branch->routine != NONE)
        first = MAX(first, context->survey->routines.items[at_branch->routine].body.first);
    for (uint32_t at = start; at-- > first;)
        if (code_kind(code, at + 1) == '=' && code_same(code, at, name))
            return assigned_at(&context->reading, at);
    return NO_VALUE;
}

bool context_is_parameter(const struct context *context, uint32_t branch, uint32_t name)
{
    uint32_t routine = context->survey->branches.items[branch].routine;
    struct span parameters =
        routine == NONE ? (struct span){0} : context->survey->routines.items[routine].parameters;

    for (uint32_t at = parameters.first; at < MIN(parameters.end, parameters.first + REACH); at++)
        if (code_same(context->reading.code, at, name))
            return true;
    return false;
}
