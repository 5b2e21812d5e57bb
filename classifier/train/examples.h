/* The branches that a model learns from or is scored on. */
#ifndef GIMLET_CLASSIFIER_TRAIN_EXAMPLES_H
#define GIMLET_CLASSIFIER_TRAIN_EXAMPLES_H

#include "classifier/train/labels.h"

struct example {
    char *description;
    uint32_t file, line;
    uint8_t given; /* its label in a label file, or LABEL_UNKNOWN */
};

struct placed_label {
    uint32_t file;
    const struct labelled_place *place;
};

/* A zeroed collection is empty. */
struct collection {
    struct interned paths; /* absolute */
    index_array projects;  /* by file: the position of its folder */
    ARRAY(struct placed_label) labels;
    ARRAY(struct example) examples;
    uint32_t lost_labels; /* whose file or branch is not there */
};

/* Adds the sources below each folder. */
int collection_add_folders(struct collection *collection, const string_array *folders,
                           const struct notices *notices, struct error *error);
/* Adds labels, which must outlive the collection, and their files. Ambiguous ones are left out. */
void collection_add_labels(struct collection *collection, const struct labels *labels,
                           const string_array *folders);
/* Describes the labelled branches of the files, and if `all`, each other that is not a repeat. */
void collection_describe(struct collection *collection, const struct lexicon *lexicon, bool all,
                         const struct notices *notices);
void collection_free(struct collection *collection);

static inline const char *collection_path(const struct collection *collection, uint32_t file)
{
    return (const char *)collection->paths.strings.items[file].data;
}

#endif
