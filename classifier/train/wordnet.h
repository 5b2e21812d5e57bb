/* Synonyms from WordNet's database files, which wndb(5WN) describes. */
#ifndef GIMLET_CLASSIFIER_TRAIN_WORDNET_H
#define GIMLET_CLASSIFIER_TRAIN_WORDNET_H

#include "common/base/buffer.h"
#include "common/base/memory.h"

#define DEFAULT_WORDNET "/usr/share/wordnet"

enum {
    PARTS_OF_SPEECH = 3
};

/* Set `folder` and zero the rest. Files are read when they are first needed. */
struct wordnet {
    const char *folder;
    struct buffer indexes[PARTS_OF_SPEECH], data[PARTS_OF_SPEECH];
};

/* Appends the single words that share a sense such as "error.n.1": a word, n, v or a, and a rank.
 */
int wordnet_synonyms(struct wordnet *wordnet, const char *sense, string_array *words,
                     struct error *error);
void wordnet_free(struct wordnet *wordnet);

#endif
