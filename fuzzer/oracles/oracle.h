/*
 * An oracle: one question about a test case, which is answered with a fault or with nothing. It
 * chooses its suspects, and hands each to the confirmer with its struct question. Every function is
 * optional, and each returns -1 on an error.
 */
#ifndef GIMLET_FUZZER_ORACLES_ORACLE_H
#define GIMLET_FUZZER_ORACLES_ORACLE_H

#include "fuzzer/oracles/confirmer.h"

struct oracle {
    const char *switches; /* its names in --without, with commas between */
    size_t size;          /* of `self`, which starts zeroed */
    bool sees_injected;   /* examine() also gets the runs in which a call was to fail */
    void (*close)(void *self);
    /* Before each batch, to ask for what it needs. */
    void (*prepare)(void *self, struct confirmer *confirmer, struct request *request);
    /* After each request. Returns 1 if the run failed, but its test case does no harm. */
    int (*examine)(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error);
    /*
     * For costly checks: between turns, and with `is_last` at the end for as long as it returns 1.
     * It returns 1 after a check, and sets `harmless` to offer that test case to the corpus.
     */
    int (*catch_up)(void *self, struct confirmer *confirmer, bool is_last,
                    struct test_case *harmless, struct error *error);
};

typedef TECHNIQUES(struct oracle) oracle_set;

/* Made from table.def, and ends in NULL. */
extern const struct oracle *const oracle_table[];

#endif
