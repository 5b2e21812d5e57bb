/* Turns the rules' patterns into a lexicon: a list of plain words, which needs no PCRE2. */
#ifndef GIMLET_CLASSIFIER_TRAIN_VOCABULARY_H
#define GIMLET_CLASSIFIER_TRAIN_VOCABULARY_H

#include "classifier/train/rules.h"

/*
 * Tries the patterns on the words of the files and on those that the patterns themselves spell
 * out, and adds WordNet's synonyms. `wordnet` is its folder, or NULL to do without.
 */
int vocabulary_build(struct lexicon *lexicon, const struct rules *rules,
                     const struct interned *files, const char *wordnet, struct error *error);

#endif
