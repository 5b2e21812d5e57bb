/* The campaign folder. Every file in it appears whole, by rename. docs/formats.md describes it. */
#ifndef GIMLET_FUZZER_STORE_STORE_H
#define GIMLET_FUZZER_STORE_STORE_H

#include "common/base/json.h"
#include "fuzzer/exec/test_case.h"

enum {
    CAMPAIGN_FORMAT = 1
};

/* In a campaign with a base: inputs that may fail on the head alone, though their bug is known. */
#define SUSPECTS_FOLDER "suspects"

struct store {
    char *root, *corpus, *findings;
    char *staging; /* for files that are not whole yet */
};

/* Sets the paths, and touches nothing. `corpus` may be NULL, for the usual place. */
void store_init(struct store *store, const char *root, const char *corpus);
/* Makes the folders that are missing. */
int store_create(const struct store *store, struct error *error);
void store_free(struct store *store);

/* Saves a test case in the corpus, under case_name(). */
int store_save_case(const struct store *store, struct test_case test, struct error *error);

/* `name` is relative to the root. Saving takes over the reference to `value`. */
int store_save_json(const struct store *store, const char *name, json_t *value,
                    struct error *error);
/* Sets `value` to NULL if there is no such file. */
int store_load_json(const struct store *store, const char *name, json_t **value,
                    struct error *error);

#endif
