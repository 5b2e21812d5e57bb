#include "fuzzer/stages/dictionary.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"

void dictionary_free(struct dictionary *dictionary)
{
    table_free(&dictionary->by_content);
    array_free(&dictionary->function_tokens);
    array_free(&dictionary->tokens);
}

uint32_t dictionary_add(struct dictionary *dictionary, struct bytes token)
{
    struct pool *pool = dictionary->pool;
    uint64_t key = hash_bytes(token.data, token.size);
    uint32_t index = table_get(&dictionary->by_content, key);

    if (index != NONE || !token.size || token.size > TOKEN_SIZE || pool->token_count == TOKEN_LIMIT)
        return index;
    index = pool->token_count;
    pool->tokens[index].size = (uint8_t)token.size;
    memcpy(pool->tokens[index].bytes, token.data, token.size);
    pool->token_count++;
    table_put(&dictionary->by_content, key, index);
    return index;
}

static void add_for_function(struct dictionary *dictionary, struct bytes token)
{
    uint32_t index = dictionary_add(dictionary, token);

    if (index != NONE)
        array_push(&dictionary->tokens, index);
}

/* Sentences and formats are what a program writes, not what it reads. */
static bool is_message(struct bytes text)
{
    size_t spaces = 0;

    for (size_t i = 0; i < text.size; i++)
        spaces += text.data[i] == ' ';
    return text.size > 40 || (text.size > 10 && spaces > 1) ||
           (text.size > 4 &&
            (memchr(text.data, '%', text.size) || text.data[text.size - 1] == '\n'));
}

/* Numbers near zero, on either side, are ones that the mutators try anyway. */
static void add_number(struct dictionary *dictionary, uint64_t value, uint8_t width)
{
    uint64_t negated = -value & (UINT64_MAX >> (64 - 8 * width));
    uint8_t little[8], big[8];
    size_t size = value <= UINT8_MAX ? 1 : value <= UINT16_MAX ? 2 : value <= UINT32_MAX ? 4 : 8;

    if (value < ' ' || (width > 1 && negated < 256))
        return;
    for (size_t i = 0; i < size; i++)
        little[i] = big[size - 1 - i] = (uint8_t)(value >> 8 * i);
    add_for_function(dictionary, (struct bytes){little, size});
    if (size > 1)
        add_for_function(dictionary, (struct bytes){big, size});
}

static void add_hook_constants(struct dictionary *dictionary, const struct map_hook *hook)
{
    const struct map *map = &dictionary->program->map;

    if (hook->kind == HOOK_COMPARE && hook->flags & HOOK_CONSTANT && hook->relation <= RELATION_NE)
        add_number(dictionary, hook->constant, hook->width);
    range_each(i, hook->cases)
        add_number(dictionary, map->cases.items[i].low, hook->width);
}

static struct range read_function(struct dictionary *dictionary,
                                  const struct map_function *function)
{
    const struct map *map = &dictionary->program->map;
    uint32_t first = dictionary->tokens.count;

    range_each(block, function->blocks) {
        range_each(i, map->blocks.items[block].refs) {
            struct bytes text = map->strings.strings.items[map->refs.items[i].name];

            if (map->refs.items[i].kind == REF_STRING && !is_message(text))
                add_for_function(dictionary, text);
        }
    }
    range_each(i, function->hooks)
        add_hook_constants(dictionary, &map->hooks.items[i]);
    return (struct range){first, dictionary->tokens.count - first};
}

void dictionary_suggest(struct dictionary *dictionary, const index_array *features,
                        struct list *tokens)
{
    const struct map *map = &dictionary->program->map;
    uint32_t previous = NONE;

    while (dictionary->function_tokens.count < map->functions.count)
        array_push(&dictionary->function_tokens, {NONE, 0});
    tokens->count = 0;
    array_each(feature, features) {
        uint32_t block = program_block_of(dictionary->program, FEATURE_SLOT(*feature));

        if (block == NONE || map->blocks.items[block].function == previous)
            continue;
        previous = map->blocks.items[block].function;

        struct range *known = &dictionary->function_tokens.items[previous];

        if (known->first == NONE)
            *known = read_function(dictionary, &map->functions.items[previous]);
        range_each(i, *known)
            if (tokens->count < LIST_LIMIT)
                tokens->items[tokens->count++] = dictionary->tokens.items[i];
    }
}
