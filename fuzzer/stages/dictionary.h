/* The tokens that the mutators write: the user's, the program's constants, and logged operands. */
#ifndef GIMLET_FUZZER_STAGES_DICTIONARY_H
#define GIMLET_FUZZER_STAGES_DICTIONARY_H

#include "common/formats/protocol.h"
#include "graph/program.h"

struct dictionary {
    struct pool *pool;
    const struct program *program;
    struct table by_content;
    /* What each function that has run compares with or mentions. */
    ARRAY(struct range) function_tokens; /* `first` is NONE until the function is read */
    index_array tokens;
};

void dictionary_free(struct dictionary *dictionary);

/* Returns the token's index, or NONE if it is empty, too long or one too many. */
uint32_t dictionary_add(struct dictionary *dictionary, struct bytes token);

/*
 * Lists the tokens of the functions that a run went through. The program's constants enter the
 * dictionary here, so that code which never runs does not dilute it.
 */
void dictionary_suggest(struct dictionary *dictionary, const index_array *features,
                        struct list *tokens);

#endif
