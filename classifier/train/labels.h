/* Label files: tables that say, by place, which branches handle errors. See docs/errors.md. */
#ifndef GIMLET_CLASSIFIER_TRAIN_LABELS_H
#define GIMLET_CLASSIFIER_TRAIN_LABELS_H

#include "classifier/survey.h"
#include "classifier/train/rules.h"

enum {
    LINE_SHA_SIZE = 12
};

struct labelled_place {
    char *package; /* may be empty */
    char *path;
    uint32_t line;
    uint32_t kind;                    /* of branch, or NONE for any */
    char line_sha[LINE_SHA_SIZE + 1]; /* may be empty */
    enum label label;
};

/* Zeroed labels are empty. They need labels_free() after an error too. */
struct labels {
    ARRAY(struct labelled_place) places;
};

/* Both append. `name` stands for the text in errors. */
int labels_load(struct labels *labels, const char *path, struct error *error);
int labels_parse(struct labels *labels, struct bytes text, const char *name, struct error *error);
void labels_free(struct labels *labels);

/*
 * The absolute path of a place's file, which the caller frees, or NULL. Each folder is a package's
 * tree, or holds such trees, named PACKAGE or PACKAGE-VERSION.
 */
char *label_find_file(const struct labelled_place *place, const string_array *folders);
/* Whether a folder is named PACKAGE or PACKAGE-VERSION. */
bool folder_is_package(const char *folder, const char *package);

/* The hash of the line on which each branch starts, with which labels follow lines that move. */
struct line_shas {
    ARRAY(struct line_sha { char text[LINE_SHA_SIZE + 1]; }) by_branch;
};

void line_shas_init(struct line_shas *shas, const struct survey *survey);
/* The nearest branch that fits a place, or NONE. Without a hash, it must be on that very line. */
uint32_t label_find_branch(const struct labelled_place *place, const struct survey *survey,
                           const struct line_shas *shas);

#endif
