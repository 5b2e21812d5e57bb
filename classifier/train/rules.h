/* The labelling rules and the error vocabulary: PCRE2 patterns in files that users can write. */
#ifndef GIMLET_CLASSIFIER_TRAIN_RULES_H
#define GIMLET_CLASSIFIER_TRAIN_RULES_H

#include "classifier/lexicon.h"
#include "classifier/model.h"

#define DEFAULT_RULES MODEL_FOLDER "errors.rules"

enum label {
    LABEL_NORMAL,
    LABEL_ERROR,
    LABEL_UNKNOWN,
};

enum rule_kind {
    RULE_NORMAL = LABEL_NORMAL,
    RULE_ERROR = LABEL_ERROR,
    RULE_UNSURE = LABEL_UNKNOWN,
    RULE_HEURISTIC,
    RULE_WORD,
    RULE_SYNONYMS,
    RULE_KINDS,
};

struct rule {
    enum rule_kind kind;
    uint32_t classes; /* of a word or its synonyms */
    char *text;       /* the pattern, or for synonyms a list of senses */
    struct pattern *pattern;
};

/* Zeroed rules are empty. Earlier ones win. They need rules_free() after an error too. */
struct rules {
    ARRAY(struct rule) list;
};

/* Both append. `name` stands for the text in errors. */
int rules_load(struct rules *rules, const char *path, struct error *error);
int rules_parse(struct rules *rules, struct bytes text, const char *name, struct error *error);
void rules_free(struct rules *rules);

/* The classes that the patterns give a word, or NONE if none matches. */
uint32_t rules_word(const struct rules *rules, const char *word);
enum label rules_label(const struct rules *rules, const char *description);
/* By the published heuristics, which always decide. */
enum label rules_guess(const struct rules *rules, const char *description);

#endif
