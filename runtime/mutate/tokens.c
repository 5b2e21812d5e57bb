/* Mutations that write what the program compares its input with. */
#include "runtime/mutate/mutant.h"

static bool pick_token(struct mutant *mutant, struct bytes *bytes)
{
    const struct pool *pool = mutant->pool;
    const struct hints *hints = mutant->hints;
    uint32_t index;

    if (!pool || !pool->token_count)
        return false;
    if (pool->user_token_count && one_in(mutant, 2))
        index = below(mutant, pool->user_token_count);
    else if (hints && hints->tokens.count && !one_in(mutant, 3))
        index = hints->tokens.items[below(mutant, hints->tokens.count)];
    else
        index = below(mutant, pool->token_count);
    *bytes = (struct bytes){pool->tokens[index].bytes, pool->tokens[index].size};
    return true;
}

bool insert_token(struct mutant *mutant)
{
    struct bytes token;

    if (!pick_token(mutant, &token) || token.size > mutant->max_size - mutant->size)
        return false;
    mutant_replace(mutant, mutant_place(mutant, 0), 0, token);
    return true;
}

bool overwrite_token(struct mutant *mutant)
{
    struct bytes token;

    if (!pick_token(mutant, &token))
        return false;
    mutant_replace(mutant, mutant_place(mutant, 0), (uint32_t)token.size, token);
    return true;
}

/* The word at or after `at`, which may be empty. */
static struct range word_near(const struct mutant *mutant, uint32_t at)
{
    const uint32_t longest = 32;
    uint32_t start = at, end;

    while (start < mutant->size && start - at < longest && !is_word_byte(mutant->data[start]))
        start++;
    for (end = start;
         end < mutant->size && end - start < longest && is_word_byte(mutant->data[end]);)
        end++;
    while (start && end > start && end - start < longest && is_word_byte(mutant->data[start - 1]))
        start--;
    return (struct range){start, end - start};
}

/* With a keyword, or with another of the input's words, since names must often match. */
bool replace_word(struct mutant *mutant)
{
    struct range word = word_near(mutant, mutant_place(mutant, 0));
    uint8_t copy[TOKEN_SIZE];
    struct bytes token;

    if (!word.count)
        return false;
    if (one_in(mutant, 2) || !pick_token(mutant, &token)) {
        struct range other = word_near(mutant, below(mutant, mutant->size));

        token = (struct bytes){__builtin_memcpy(copy, mutant->data + other.first, other.count),
                               other.count};
    }
    mutant_replace(mutant, word.first, word.count, token);
    return true;
}

/* One edit may lead nowhere alone and somewhere with other changes. */
bool use_edit(struct mutant *mutant)
{
    const struct hints *hints = mutant->hints;

    if (!hints || !hints->edit_count)
        return false;

    const struct edit *edit = &hints->edits[below(mutant, hints->edit_count)];

    mutant->last = MIN(edit->offset, mutant->size);
    mutant->size = edit_apply(edit, mutant->data, mutant->size, mutant->max_size);
    return true;
}
