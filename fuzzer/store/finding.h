/* The folder of one bug: findings/ID in a campaign. */
#ifndef GIMLET_FUZZER_STORE_FINDING_H
#define GIMLET_FUZZER_STORE_FINDING_H

#include "common/base/json.h"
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

bool finding_exists(const struct store *store, const struct fault *fault);

/*
 * Makes the folder, whole, unless the bug has one. An input that did not reproduce gives way to one
 * that does, as does that of another build. No input is lost: those that are not the main one are
 * "input-HASH". Returns 1 if the bug had not been shown before, 0 if it had, and -1 on an error.
 */
int finding_save(const struct store *store, const struct finding *finding, struct error *error);
/* Puts a smaller input in the bug's folder, and keeps the first as "original" too. */
int finding_save_smaller(const struct store *store, const struct finding *finding,
                         struct error *error);
/* Adds an input that takes another route to the bug. */
int finding_save_route(const struct store *store, const struct finding *finding,
                       struct error *error);

/* Gives a fault the stack that its folder describes. Returns what owns the stack's strings, for the
   caller to release, or NULL. */
json_t *finding_load_stack(const struct store *store, const struct program *program,
                           struct fault *fault);

/* Appends the path of every input of every finding. */
int findings_list_inputs(const struct store *store, string_array *paths, struct error *error);

#endif
