/* A trained classifier and its file, which docs/errors.md describes. Needs only libc and libm. */
#ifndef GIMLET_CLASSIFIER_MODEL_H
#define GIMLET_CLASSIFIER_MODEL_H

#include "classifier/lexicon.h"
#include "classifier/terms.h"

/* Below the top of an install. */
#define MODEL_FOLDER "share/gimlet/"
#define DEFAULT_MODEL_KIND MODEL_SVM

enum {
    MODEL_VERSION = 1,
    MODEL_SIZE_LIMIT = 64 << 20,
};

extern const char *const model_kind_names[MODEL_KINDS];

/* A zeroed model is fit for model_free(), as is one that failed to load. */
struct model {
    enum model_kind kind;
    struct lexicon lexicon;
    struct interned terms;
    /* An SVM has a weight for each term and then its offset. An LSTM has a struct lstm. */
    float *parameters;
};

size_t model_parameter_count(const struct model *model);

/*
 * The file that a user means by `name`. NULL means a shipped model, below `home`, and so do "svm"
 * and "lstm" unless there is such a file. The caller frees the result.
 */
char *model_path(const char *name, const char *home);
int model_load(struct model *model, const char *path, struct error *error);
/* `name` stands for the bytes in errors. */
int model_parse(struct model *model, struct bytes file, const char *name, struct error *error);
void model_write(const struct model *model, struct buffer *file);
void model_free(struct model *model);

/* Above zero for a branch that handles an error. `terms` is from terms_encode(). */
float model_margin(const struct model *model, const index_array *terms);

#endif
