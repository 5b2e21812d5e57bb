/* Mutations that write what the program compares its input with. */
#include <string.h>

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

/* The end of the next `count` words from `at` on, with what stands before each. */
static uint32_t skip_words(struct bytes text, uint32_t at, uint32_t count)
{
    const uint32_t end = MIN((uint32_t)text.size, at + TOKEN_SIZE);

    while (count--) {
        while (at < end && !is_word_byte(text.data[at]))
            at++;
        while (at < end && is_word_byte(text.data[at]))
            at++;
    }
    return at;
}

/* What follows a word in another input is likely to fit after that word here too. */
bool splice_after_word(struct mutant *mutant)
{
    if (!mutant_is_text(mutant))
        return false;

    struct range word = word_near(mutant, mutant_place(mutant, 0));
    struct bytes donor = mutant_donor(mutant);
    const uint8_t *found = NULL;

    if (!word.count || !donor.size)
        return false;
    for (uint32_t from = below(mutant, (uint32_t)donor.size), tries = 2; !found && tries--;
         from = 0)
        found = memmem(donor.data + from, MIN(donor.size - from, (size_t)PAGE),
                       mutant->data + word.first, word.count);
    if (!found)
        return false;

    uint32_t count = one_in(mutant, 2) ? 1 : 2 + below(mutant, 4);
    uint32_t at = word.first + word.count, start = (uint32_t)(found - donor.data) + word.count;
    uint32_t end = skip_words((struct bytes){mutant->data, mutant->size}, at,
                              one_in(mutant, 4) ? below(mutant, count) : count);

    mutant_replace(mutant, at, end - at,
                   (struct bytes){donor.data + start, skip_words(donor, start, count) - start});
    return true;
}

/* A name that is declared, opened and closed can grow only in all of its places at once. */
bool stretch_word(struct mutant *mutant)
{
    const uint32_t most_places = 16;
    struct range word = word_near(mutant, mutant_place(mutant, 0));
    uint32_t extra = mutant_copies(mutant, 2), end = 0;
    uint8_t name[TOKEN_SIZE];

    if (!word.count || !extra)
        return false;
    memcpy(name, mutant->data + word.first, word.count);
    for (uint32_t place = 0; place < most_places; place++) {
        const uint8_t *found = memmem(mutant->data + end, mutant->size - end, name, word.count);

        if (!found)
            break;
        end = (uint32_t)(found - mutant->data) + word.count;
        if ((found > mutant->data && is_word_byte(found[-1])) ||
            (end < mutant->size && is_word_byte(mutant->data[end])))
            continue;
        memset(mutant->data + end, name[word.count - 1], mutant_make_gap(mutant, end, 0, extra));
    }
    return true;
}

/* One edit may lead nowhere alone and somewhere with other changes. */
bool use_edit(struct mutant *mutant)
{
    const struct hints *hints = mutant->hints;

    if (!hints || !hints->edit_count)
        return false;

    mutant_edit(mutant, &hints->edits[below(mutant, hints->edit_count)]);
    return true;
}
