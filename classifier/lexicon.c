#include "classifier/lexicon.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_STEM = 3,
    STEM_CLASSES = CLASS(ERROR) | CLASS(WARNING) | CLASS(CLEANUP) | CLASS(ALLOCATE) | CLASS(PRINT),
};

const char *const word_class_names[WORD_CLASSES] = {
    "error",  "errno",   "fatal",    "jump",     "warning",   "trace",
    "print",  "cleanup", "allocate", "transfer", "predicate", "lookup",
    "status", "success", "end",      "negation", "limit",
};

static bool is_upper(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static bool is_lower(uint8_t byte)
{
    return byte >= 'a' && byte <= 'z';
}

/* A run of capitals leaves its last to the word that follows, as in "TIFFError". */
static size_t word_end(struct bytes text, size_t start)
{
    size_t end = start + 1;

    if (is_upper(text.data[start]) && end < text.size && is_upper(text.data[end])) {
        while (end < text.size && is_upper(text.data[end]))
            end++;
        return end - (end < text.size && is_lower(text.data[end]));
    }
    while (end < text.size && is_lower(text.data[end]))
        end++;
    return end;
}

void words_split(struct words *words, struct bytes text)
{
    words->count = 0;
    for (size_t at = 0; at < text.size && words->count < WORDS_LIMIT;) {
        if (!is_upper(text.data[at]) && !is_lower(text.data[at])) {
            /* The letter of an escape or a conversion belongs to no word. */
            at += text.data[at] == '\\' || text.data[at] == '%' ? 2 : 1;
            continue;
        }

        size_t end = word_end(text, at), size = MIN(end - at, WORD_SIZE - 1);
        char *word = words->items[words->count++];

        for (size_t i = 0; i < size; i++)
            word[i] = (char)(text.data[at + i] | 0x20);
        word[size] = '\0';
        at = end;
    }
}

void lexicon_add(struct lexicon *lexicon, const char *word, uint32_t classes)
{
    if (intern_text(&lexicon->words, word) == lexicon->classes.count)
        array_push(&lexicon->classes, classes);
}

void lexicon_free(struct lexicon *lexicon)
{
    intern_free(&lexicon->words);
    array_free(&lexicon->classes);
}

static uint32_t listed_classes(const struct lexicon *lexicon, const char *word)
{
    uint32_t index = intern_find(&lexicon->words, word);

    return index == NONE ? 0 : lexicon->classes.items[index];
}

uint32_t lexicon_word(const struct lexicon *lexicon, const char *word)
{
    uint32_t index = intern_find(&lexicon->words, word), classes = 0;
    size_t size = strnlen(word, WORD_SIZE - 1);
    char start[WORD_SIZE];

    if (index != NONE)
        return lexicon->classes.items[index];
    memcpy(start, word, size);
    for (size_t stem = size; stem-- > SHORTEST_STEM && !classes;) {
        start[stem] = '\0';
        classes = (listed_classes(lexicon, start) | listed_classes(lexicon, word + size - stem)) &
                  STEM_CLASSES;
    }
    return classes;
}

uint32_t lexicon_text(const struct lexicon *lexicon, struct bytes text)
{
    struct words words;
    uint32_t classes = 0;

    words_split(&words, text);
    for (uint32_t i = 0; i < words.count; i++) {
        char pair[2 * WORD_SIZE];
        uint32_t joined = 0;

        if (i + 1 < words.count) {
            stpcpy(stpcpy(stpcpy(pair, words.items[i]), "_"), words.items[i + 1]);
            joined = listed_classes(lexicon, pair);
        }
        classes |= joined ? joined : lexicon_word(lexicon, words.items[i]);
        i += joined != 0;
    }
    return classes;
}
