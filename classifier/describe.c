#include "classifier/describe.h"

#include <string.h>

struct describer {
    const struct context *context;
    uint32_t index;
    const struct branch *branch;
    const struct effects *effects;
    struct buffer *out;
};

static const char *const way_names[WAY_KINDS] = {"none",     "return", "goto",  "break",
                                                 "continue", "throw",  "fatal", "macro"};

static void add_term(struct buffer *out, const void *text, size_t size)
{
    buffer_append(out, text, size);
    buffer_append_byte(out, ' ');
}

static void add_word(struct buffer *out, const char *word)
{
    add_term(out, word, strlen(word));
}

/* `detail` may be NULL. */
static void add_detailed(struct buffer *out, const char *name, const char *value,
                         const char *detail)
{
    buffer_append_text(out, name);
    buffer_append_byte(out, '=');
    if (detail) {
        buffer_append_text(out, value);
        buffer_append_byte(out, '.');
    }
    add_word(out, detail ? detail : value);
}

static void add_fact(struct buffer *out, const char *name, const char *value)
{
    add_detailed(out, name, value, NULL);
}

static void add_set(struct buffer *out, const char *name, uint32_t set, const char *const *names)
{
    for (; set; set &= set - 1)
        add_fact(out, name, names[__builtin_ctz(set)]);
}

static void add_classes(const struct describer *describer, const char *name, uint32_t lexeme)
{
    if (lexeme != NONE)
        add_set(describer->out, name, describer->context->reading.classes[lexeme],
                word_class_names);
}

static void add_way(struct buffer *out, const char *name, const struct effects *effects)
{
    add_detailed(out, name, way_names[effects->way],
                 effects->way == WAY_RETURN ? value_names[effects->value.kind] : NULL);
}

static const char *amount(uint32_t count)
{
    return count == 0 ? "none" : count == 1 ? "one" : count <= 3 ? "few" : "many";
}

static void describe_effects(const struct describer *describer)
{
    const struct effects *effects = describer->effects;
    const struct goto_label *target = context_target(describer->context, describer->index);
    struct buffer *out = describer->out;

    add_way(out, "exit", effects);
    add_fact(out, "reports", effects_reports(effects) ? "yes" : "no");
    add_fact(out, "work", amount(effects->work));
    if (effects->nested)
        add_fact(out, "nested", amount(effects->nested));
    add_set(out, "calls", effects->calls, word_class_names);
    add_set(out, "passes", effects->constants, word_class_names);
    if (effects->has_string)
        add_fact(out, "string", "any");
    add_set(out, "string", effects->strings, word_class_names);
    add_set(out, "stores", effects->stores, value_names);
    add_set(out, "status", effects->status_stores, value_names);
    add_set(out, "error", effects->error_stores, value_names);
    add_classes(describer, effects->way == WAY_GOTO ? "label" : "value", effects->value.name);
    if (!target)
        return;
    add_way(out, "target", &target->effects);
    add_fact(out, "target",
             target->lexeme < describer->branch->keyword ? "above"
             : target->is_fallen_into                    ? "shared"
                                                         : "apart");
    add_set(out, "target-calls", target->effects.calls & (CLASS(ERROR) | CLASS(CLEANUP)),
            word_class_names);
}

static const char *role_of(const struct describer *describer, struct value subject)
{
    if (value_is_call(subject)) {
        add_classes(describer, "subject", subject.target);
        add_classes(describer, "source", subject.name);
        return subject.target == NONE ? "call" : "result";
    }
    if (subject.name == NONE)
        return "expression";

    struct value origin = context_origin(describer->context, describer->index, subject.name);

    add_classes(describer, "subject", subject.name);
    if (value_is_call(origin)) {
        add_classes(describer, "source", origin.name);
        return "result";
    }
    if (context_is_parameter(describer->context, describer->index, subject.name))
        return "parameter";
    return subject.kind == VALUE_STATUS ? "status" : "variable";
}

static bool is_returned(const struct describer *describer, struct value subject)
{
    struct value returned = describer->effects->value;

    return describer->effects->way == WAY_RETURN &&
           (returned.hash == subject.hash ||
            (subject.target != NONE && returned.name != NONE &&
             code_same(describer->context->reading.code, subject.target, returned.name)));
}

static bool returns_pointer(const struct describer *describer)
{
    uint32_t routine = describer->branch->routine;

    return routine != NONE && strcmp(describer->context->habits[routine].type, "pointer") == 0;
}

static void describe_test(const struct describer *describer, const struct test *test)
{
    static const char *const relations[] = {"is", "not", "eq", "ne", "lt", "ge", "gt", "le"};
    uint8_t relation = test->relation, bound = test->bound.kind;
    bool is_nothing = bound == VALUE_NULL || bound == VALUE_ZERO || bound == VALUE_FALSE;
    const char *role = role_of(describer, test->subject);

    /* "x == NULL" and "!x" are the same test. */
    if (is_nothing && (relation == TEST_EQUAL || relation == TEST_UNEQUAL))
        relation = relation == TEST_EQUAL ? TEST_NOT : TEST_IS;

    /* A status that is not zero has failed, whereas a pointer that is not null is there. */
    bool is_pointer = bound == VALUE_NULL ||
                      (is_returned(describer, test->subject) && returns_pointer(describer));
    const char *name = relation == TEST_IS && is_pointer ? "set" : relations[relation];

    add_detailed(describer->out, "tests", role, name);
    if (bound != VALUE_NONE)
        add_detailed(describer->out, "bound", relations[test->relation], value_names[bound]);
    if (is_returned(describer, test->subject))
        add_fact(describer->out, "returns-tested", name);
}

static void describe_condition(const struct describer *describer)
{
    const struct branch *branch = describer->branch;
    struct condition condition =
        condition_of(&describer->context->reading, branch->condition, branch->kind == BRANCH_ELSE);

    if (condition.join)
        add_fact(describer->out, "join", condition.join == LEX_OR ? "or" : "and");
    for (uint32_t i = 0; i < condition.count; i++)
        describe_test(describer, &condition.tests[i]);
}

static void describe_kin(const struct describer *describer, const char *name, bool whole_file)
{
    struct kin kin = context_kin(describer->context, describer->index, whole_file);

    add_fact(describer->out, name,
             !kin.count                       ? "none"
             : !kin.reporting                 ? "silent"
             : 3 * kin.reporting >= kin.count ? "report"
                                              : "some-report");
}

static void describe_routine(const struct describer *describer)
{
    const struct routine *routine =
        &describer->context->survey->routines.items[describer->branch->routine];
    const struct habits *habits = &describer->context->habits[describer->branch->routine];
    const struct effects *effects = describer->effects;
    const uint32_t telling = 1U << VALUE_ZERO | 1U << VALUE_ONE | 1U << VALUE_NEGATIVE |
                             1U << VALUE_FAILURE | 1U << VALUE_FAILING_CALL;
    struct buffer *out = describer->out;

    add_fact(out, "type", habits->type);
    add_classes(describer, "function", routine->name);
    if (effects->way == WAY_RETURN && effects->value.kind != VALUE_NONE) {
        add_fact(out, "last", habits->last.hash == effects->value.hash ? "same" : "different");
        add_fact(out, "last", value_names[habits->last.kind]);
        add_set(out, "others", habits->returns & telling & ~(1U << effects->value.kind),
                value_names);
    }
    if (habits->initial && (effects->way == WAY_GOTO || habits->last.hash == effects->value.hash))
        add_fact(out, "initial", value_names[habits->initial]);
}

static const char *surroundings(const struct describer *describer)
{
    const struct branch *branch = describer->branch;

    if (branch->in_loop || branch->outer != NONE)
        return branch->in_loop ? "loop" : "branch";
    return !describer->index || branch[-1].routine != branch->routine ? "start" : "body";
}

static void describe_place(const struct describer *describer)
{
    const struct branch *branch = describer->branch;
    const struct reading *reading = &describer->context->reading;
    uint32_t after = branch->body.end;
    struct effects next = {0};

    if (code_kind(reading->code, after) == LEX_RETURN)
        next =
            effects_of(reading, (struct span){after, survey_statement_end(reading->code, after)});

    add_fact(describer->out, "kind", branch_kind_name(branch->kind));
    add_fact(describer->out, "in", surroundings(describer));
    if (next.way == WAY_RETURN)
        add_way(describer->out, "next", &next);
    if (branch->previous != NONE)
        add_way(describer->out, "previous", &describer->context->all_effects[branch->previous]);
    if (branch->routine != NONE)
        describe_routine(describer);
    if (describer->effects->way != WAY_NONE) {
        add_fact(describer->out, "kin-count",
                 amount(context_kin(describer->context, describer->index, false).count));
        describe_kin(describer, "kin", false);
        describe_kin(describer, "file-kin", true);
    }
}

/* Returns how many tokens it added. */
static uint32_t add_tokens(const struct describer *describer, uint32_t at, uint32_t room)
{
    const struct reading *reading = &describer->context->reading;
    struct bytes text = code_text(reading->code, at);
    uint8_t kind = code_kind(reading->code, at);
    struct words words;

    if (kind == LEX_WORD) {
        words_split(&words, text);
        for (uint32_t i = 0; i < MIN(words.count, room); i++)
            add_word(describer->out, words.items[i]);
        return MIN(words.count, room);
    }
    if (kind == LEX_STRING)
        add_word(describer->out, reading->classes[at] & CLASS(ERROR) ? "errstr" : "str");
    else if (kind == LEX_NUMBER || kind == LEX_CHARACTER)
        add_word(describer->out, "num");
    else if (text.size && !strchr("(){},.", kind) && kind != LEX_ARROW)
        add_term(describer->out, text.data, text.size);
    else
        return 0;
    return 1;
}

static void add_span(const struct describer *describer, const char *heading, struct span span,
                     uint32_t room)
{
    add_word(describer->out, heading);
    for (uint32_t at = span.first; at < span.end && room; at++)
        room -= add_tokens(describer, at, room);
}

void describe_branch(const struct context *context, uint32_t branch, struct buffer *description)
{
    const struct describer describer = {context, branch, &context->survey->branches.items[branch],
                                        &context->all_effects[branch], description};

    buffer_clear(description);
    buffer_append_byte(description, ' ');
    describe_effects(&describer);
    describe_condition(&describer);
    describe_place(&describer);
    add_span(&describer, "IF", describer.branch->condition, CONDITION_TOKENS);
    add_span(&describer, "THEN", describer.branch->body, BODY_TOKENS);
}

bool description_next(struct bytes *rest, struct bytes *term)
{
    const uint8_t *end = rest->size > 1 ? memchr(rest->data + 1, ' ', rest->size - 1) : NULL;

    if (!end)
        return false;
    *term = (struct bytes){rest->data + 1, (size_t)(end - rest->data - 1)};
    *rest = (struct bytes){end, rest->size - term->size - 1};
    return true;
}
