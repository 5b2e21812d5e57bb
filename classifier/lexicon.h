/* What the words in identifiers and strings suggest. Training builds a lexicon; models store it. */
#ifndef GIMLET_CLASSIFIER_LEXICON_H
#define GIMLET_CLASSIFIER_LEXICON_H

#include "common/base/intern.h"

/* A word of class N has bit N in a set of classes. Model files store these numbers. */
enum word_class {
    WORD_ERROR,
    WORD_ERRNO,
    WORD_FATAL,
    WORD_JUMP,
    WORD_WARNING,
    WORD_TRACE,
    WORD_PRINT,
    WORD_CLEANUP,
    WORD_ALLOCATE,
    WORD_TRANSFER,
    WORD_PREDICATE,
    WORD_LOOKUP,
    WORD_STATUS,
    WORD_SUCCESS,
    WORD_END,
    WORD_NEGATION,
    WORD_LIMIT,
    WORD_CLASSES,
};

#define CLASS(name) (1U << WORD_##name)

extern const char *const word_class_names[WORD_CLASSES];

enum {
    WORD_SIZE = 24,
    WORDS_LIMIT = 16,
};

/* "readPNG_header2" is "read", "png" and "header". What exceeds either limit is cut off. */
struct words {
    uint32_t count;
    char items[WORDS_LIMIT][WORD_SIZE];
};

void words_split(struct words *words, struct bytes text);

/* A zeroed lexicon is empty. */
struct lexicon {
    struct interned words;
    index_array classes; /* by word */
};

/* A word with no class stops lexicon_word() from guessing. The first entry for a word stands. */
void lexicon_add(struct lexicon *lexicon, const char *word, uint32_t classes);
void lexicon_free(struct lexicon *lexicon);

/* An unknown word, such as "runerror", may take its class from how it starts or ends. */
uint32_t lexicon_word(const struct lexicon *lexicon, const char *word);
/* Of all its words. Two that the lexicon has as one, such as "no_error", count as that one. */
uint32_t lexicon_text(const struct lexicon *lexicon, struct bytes text);

#endif
