/*
 * What comparing the head with the base has shown, as files of a campaign's folder:
 *
 *     behavior/ID/input, behavior/ID/difference.json       an input with two results
 *     slowdowns/ID/input, slowdowns/ID/difference.json     an input with two costs
 *     behavior/.counts/NAME, slowdowns/.counts/NAME        how many inputs one process compared
 *
 * An input without its difference.json is an earlier run's, and counts only once it has been shown
 * to differ again.
 */
#ifndef GIMLET_FUZZER_STORE_DIFFERENCES_H
#define GIMLET_FUZZER_STORE_DIFFERENCES_H

#include "fuzzer/store/store.h"

enum {
    DIFFERENCE_TEXT_LIMIT = 400
};

enum difference_kind {
    DIFFERENCE_BEHAVIOR,
    DIFFERENCE_SLOWDOWN,
    DIFFERENCE_KINDS,
};

struct difference {
    char *id;    /* the same in every run that blames the same code */
    char *input; /* a path that starts with the campaign's folder */
    /* One printable line each, of at most DIFFERENCE_TEXT_LIMIT bytes: "parse() returns 3". */
    char *base, *head;
    /* The changed code behind it. Both are NULL if the input runs none that is marked. */
    char *file, *function;
    uint32_t line;
    char *refused_seed; /* the seed that the base accepts and the head refuses, or NULL */
};

/* A zeroed one is empty. */
struct differences {
    ARRAY(struct difference) list; /* refused seeds first, then by file and line */
    uint64_t compared;             /* inputs that ran the change, and were run on both sides */
};

/* Adds those of one campaign, unless their IDs are in the list. The folder need not exist. */
int differences_load(const char *folder, enum difference_kind kind, struct differences *differences,
                     struct error *error);
void differences_free(struct differences *differences);
void difference_free(struct difference *difference);
/* Before a run with new builds: takes back every difference and count, and keeps the inputs. */
void differences_reset(const char *folder);

/* For the oracles. Returned strings belong to the caller. */

/* `function` may be NULL. */
char *difference_id(enum difference_kind kind, const char *function, uint64_t group);
/* Does not use the difference's `input`. */
int difference_save(const struct store *store, enum difference_kind kind,
                    const struct difference *difference, struct test_case test,
                    struct error *error);
/* Appends the path of each input, taken back or not. */
void differences_list_inputs(const char *folder, enum difference_kind kind, string_array *paths);
/* `name` tells the process from all others that have used the folder. */
int differences_save_count(const struct store *store, enum difference_kind kind, uint64_t name,
                           uint64_t compared, struct error *error);

#endif
