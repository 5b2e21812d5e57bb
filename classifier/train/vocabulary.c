#include "classifier/train/vocabulary.h"

#include <stdlib.h>
#include <string.h>

#include "classifier/lines.h"
#include "classifier/source.h"
#include "classifier/train/wordnet.h"
#include "common/base/hash.h"

static void add_words_of(struct interned *candidates, struct bytes text)
{
    struct words words;

    words_split(&words, text);
    for (uint32_t i = 0; i < words.count; i++)
        intern_text(candidates, words.items[i]);
}

/* A file that cannot be read is reported later, when its branches are wanted. */
static void add_file(struct interned *candidates, struct table *seen, const char *path)
{
    struct source_file source;
    struct error ignored;
    const struct code *code = &source.survey.code;

    source_file_read(&source, path, &ignored);
    for (uint32_t at = 0; at < code->lexemes.count; at++)
        if ((code_kind(code, at) == LEX_WORD || code_kind(code, at) == LEX_STRING) &&
            table_add(seen, hash_bytes(code_text(code, at).data, code_text(code, at).size)))
            add_words_of(candidates, code_text(code, at));
    source_file_free(&source);
}

static void add_pattern(struct interned *candidates, const char *pattern)
{
    for (size_t size; *pattern; pattern += size ? size : 1) {
        size = strspn(pattern, "abcdefghijklmnopqrstuvwxyz_");
        if (size)
            intern_bytes(candidates, pattern, size);
    }
}

/* A pattern has the last word, so that "plain" can strike a synonym out. */
static int add_synonyms(struct lexicon *lexicon, const struct rules *rules, const struct rule *rule,
                        struct wordnet *wordnet, struct error *error)
{
    char *senses = string_copy(rule->text), *rest = senses;
    string_array words = {0};
    int status = 0;

    while (*rest && status == 0)
        status = wordnet_synonyms(wordnet, lines_word(&rest), &words, error);
    array_each(word, &words) {
        uint32_t classes = rules_word(rules, *word);

        lexicon_add(lexicon, *word, classes == NONE ? rule->classes : classes);
    }
    string_array_free(&words);
    free(senses);
    return status;
}

int vocabulary_build(struct lexicon *lexicon, const struct rules *rules,
                     const struct interned *files, const char *wordnet, struct error *error)
{
    struct wordnet database = {.folder = wordnet};
    struct interned candidates = {0};
    struct table seen = {0};
    int status = 0;

    array_each(rule, &rules->list)
        if (rule->kind == RULE_WORD)
            add_pattern(&candidates, rule->text);
    array_each(path, &files->strings)
        add_file(&candidates, &seen, (const char *)path->data);
    array_each(word, &candidates.strings) {
        uint32_t classes = rules_word(rules, (const char *)word->data);

        if (classes != NONE)
            lexicon_add(lexicon, (const char *)word->data, classes);
    }
    array_each(rule, &rules->list)
        if (rule->kind == RULE_SYNONYMS && wordnet && status == 0)
            status = add_synonyms(lexicon, rules, rule, &database, error);
    wordnet_free(&database);
    table_free(&seen);
    intern_free(&candidates);
    return status;
}
