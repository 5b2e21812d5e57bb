/* Gives the mutators the user's tokens, and the constants of the functions that the entry runs. */
#include "fuzzer/stages/stage.h"
#include "fuzzer/store/dictionary_file.h"

static int read_dictionaries(void *self, struct turn *turn, struct error *error)
{
    struct pool *pool = turn->search->corpus.pool;
    struct interned tokens = {0};
    int status = 0;

    (void)self;
    array_each(path, &turn->search->options->dictionaries)
        status = status < 0 ? status
                            : dictionary_read(*path, &tokens,
                                              &turn->search->options->target.notices, error);
    array_each(token, &tokens.strings)
        dictionary_add(&turn->dictionary, *token);
    pool->user_token_count = pool->token_count;
    intern_free(&tokens);
    return status;
}

static int suggest(void *self, struct turn *turn, struct error *error)
{
    (void)self, (void)error;
    if (search_uses(turn->search, "constants"))
        dictionary_suggest(&turn->dictionary, &turn->parent.features, &turn->hints->tokens);
    return 0;
}

const struct stage stage_constants = {
    .switches = "constants",
    .open = read_dictionaries,
    .run = suggest,
};
