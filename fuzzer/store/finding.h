/* The folder of one bug: findings/ID in a campaign. */
#ifndef GIMLET_FUZZER_STORE_FINDING_H
#define GIMLET_FUZZER_STORE_FINDING_H

#include "fuzzer/store/store.h"
#include "fuzzer/triage/fault.h"

struct finding {
    const struct fault *fault;
    struct test_case test;
    bool reproduced;
    const struct target *target; /* for the command that reproduces it */
    struct bytes hints;          /* a further part of its report */
};

/* As "heap-buffer-overflow-parse_string-1f0c9a3e". The caller frees it. */
char *finding_id(const struct fault *fault);

/*
 * Makes the folder, whole, unless the bug has one. One that did not reproduce gives way to one that
 * does. Returns 1 if it wrote the folder, 0 if not, and -1 on an error.
 */
int finding_save(const struct store *store, const struct finding *finding, struct error *error);
/* Puts a smaller input in the bug's folder, and keeps the first as "original". */
int finding_save_smaller(const struct store *store, const struct finding *finding,
                         struct error *error);
/* Adds an input that shows the bug on another line, as "input-line-N". */
int finding_save_variant(const struct store *store, const struct finding *finding,
                         struct error *error);

/* Appends the path of every input of every finding. */
int findings_list_inputs(const struct store *store, string_array *paths, struct error *error);

#endif
