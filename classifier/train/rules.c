#include "classifier/train/rules.h"

#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "classifier/lines.h"

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
};

static const char *const kind_names[RULE_KINDS] = {"normal",    "error", "unsure",
                                                   "heuristic", "word",  "synonyms"};

static uint32_t position_of(const char *word, const char *const *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    return NONE;
}

static int read_class(struct rule *rule, const char *name, struct error *error)
{
    uint32_t position = position_of(name, word_class_names, WORD_CLASSES);
    struct buffer names = {0};

    rule->classes = position == NONE ? 0 : 1U << position;
    if (position != NONE || strcmp(name, "plain") == 0)
        return 0;
    for (size_t i = 0; i < WORD_CLASSES; i++)
        buffer_printf(&names, ", %s", word_class_names[i]);
    error_format(error, "'%.40s' is no class of words\nThe classes are plain%s.", name,
                 buffer_text(&names));
    buffer_free(&names);
    return -1;
}

static int compile(struct rule *rule, const char *text, struct error *error)
{
    char *whole = string_format(rule->kind == RULE_WORD ? "^(?:%s)$" : "%s", text);
    PCRE2_UCHAR problem[256];
    PCRE2_SIZE offset;
    int number;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)whole, PCRE2_ZERO_TERMINATED,
                      PCRE2_EXTENDED | PCRE2_NO_AUTO_CAPTURE, &number, &offset, NULL);

    free(whole);
    if (!code) {
        pcre2_get_error_message(number, problem, sizeof problem);
        return error_set(error, "bad pattern: %s\nSee pcre2pattern(3).", (const char *)problem);
    }
    /* Where this fails, matching is only slower. */
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    rule->pattern = memory_zeroed(1, sizeof *rule->pattern);
    *rule->pattern = (struct pattern){code, pcre2_match_data_create(1, NULL)};
    return 0;
}

static int read_rule(void *context, char *line, struct error *error)
{
    struct rules *rules = context;
    const char *keyword = lines_word(&line);
    uint32_t kind = position_of(keyword, kind_names, RULE_KINDS);
    struct rule rule = {.kind = kind};

    if (kind == NONE)
        return error_set(error,
                         "'%.40s' starts no rule\n"
                         "Write error, normal, unsure, heuristic, word or synonyms.",
                         keyword);
    if (kind >= RULE_WORD && read_class(&rule, lines_word(&line), error) < 0)
        return -1;
    if (!*line)
        return error_set(error, "the rule ends too soon\nIt needs %s.",
                         kind == RULE_SYNONYMS ? "senses, such as error.n.1" : "a pattern");
    if (kind != RULE_SYNONYMS && compile(&rule, line, error) < 0)
        return -1;
    rule.text = string_copy(line);
    array_push(&rules->list, rule);
    return 0;
}

int rules_parse(struct rules *rules, struct bytes text, const char *name, struct error *error)
{
    return lines_each(text, name, read_rule, rules, error);
}

int rules_load(struct rules *rules, const char *path, struct error *error)
{
    struct buffer text = {0};
    int status = lines_load(path, &text, error);

    if (status == 0)
        status = rules_parse(rules, buffer_bytes(&text), path, error);
    buffer_free(&text);
    return status;
}

void rules_free(struct rules *rules)
{
    array_each(rule, &rules->list) {
        if (rule->pattern) {
            pcre2_match_data_free(rule->pattern->match);
            pcre2_code_free(rule->pattern->code);
        }
        free(rule->pattern);
        free(rule->text);
    }
    array_free(&rules->list);
}

/* A pattern that runs into PCRE2's limits does not match. */
static bool matches(const struct rule *rule, const char *text)
{
    return pcre2_match(rule->pattern->code, (PCRE2_SPTR)text, strlen(text), 0, 0,
                       rule->pattern->match, NULL) >= 0;
}

uint32_t rules_word(const struct rules *rules, const char *word)
{
    uint32_t classes = NONE;

    array_each(rule, &rules->list) {
        if (rule->kind != RULE_WORD || !matches(rule, word))
            continue;
        classes = (classes == NONE ? 0 : classes) | rule->classes;
        if (!rule->classes)
            break;
    }
    return classes;
}

enum label rules_label(const struct rules *rules, const char *description)
{
    array_each(rule, &rules->list)
        if (rule->kind <= RULE_UNSURE && matches(rule, description))
            return (enum label)rule->kind;
    return LABEL_UNKNOWN;
}

enum label rules_guess(const struct rules *rules, const char *description)
{
    array_each(rule, &rules->list)
        if (rule->kind == RULE_HEURISTIC && matches(rule, description))
            return LABEL_ERROR;
    return LABEL_NORMAL;
}
