/* The parts of gimlet errors. Each takes what follows its name, and returns the exit status. */
#ifndef GIMLET_CLI_GIMLET_ERRORS_H
#define GIMLET_CLI_GIMLET_ERRORS_H

#include <jansson.h>

#include "classifier/train/labels.h"
#include "classifier/train/score.h"

int errors_scan(char **argv);
int errors_train(char **argv);
int errors_eval(char **argv);
int errors_sites(char **argv);

/* `path` may be NULL for the default, or "svm" or "lstm" for a shipped model. */
int errors_load_model(struct model *model, const char *path, struct error *error);
/* The user's files, then the shipped rules. */
int errors_load_rules(struct rules *rules, const string_array *paths, struct error *error);

void errors_print_score(const char *title, struct score score);
json_t *errors_score_json(struct score score);
/* Takes over the reference. */
void errors_print_json(json_t *value);

#endif
