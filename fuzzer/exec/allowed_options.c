#include "fuzzer/exec/allowed_options.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Returns false if a quote is left open. */
static bool split_words(const char *text, struct buffer *words)
{
    bool in_word = false;
    char quote = 0;

    for (; *text; text++) {
        bool is_space = !quote && isspace((uint8_t)*text);

        if (is_space && in_word)
            buffer_append_byte(words, 0);
        else if (quote ? *text == quote : *text == '\'' || *text == '"')
            quote = (char)(quote ? 0 : *text);
        else if (*text == '\\' && quote != '\'' && text[1])
            buffer_append_byte(words, (uint8_t) * ++text);
        else if (!is_space)
            buffer_append_byte(words, (uint8_t)*text);
        in_word = !is_space;
    }
    if (in_word)
        buffer_append_byte(words, 0);
    return !quote;
}

/* Takes the next character of an option's words. Returns -1 for a number. */
static int take_symbol(const uint8_t **at)
{
    const uint8_t *symbol = (*at)++;

    if (symbol[0] != '%' || (symbol[1] != 'd' && symbol[1] != '%'))
        return *symbol;
    ++*at;
    return symbol[1] == 'd' ? -1 : '%';
}

#define symbols_each(at, option)                                                                   \
    for (const uint8_t *at = (option)->words.data;                                                 \
         at < (option)->words.data + (option)->words.size;)

int allowed_options_parse(allowed_option_array *allowed, const string_array *texts,
                          struct error *error)
{
    array_each(text, texts) {
        array_push(allowed, {.number_count = 0});

        struct allowed_option *option = &allowed->items[allowed->count - 1];

        if (!split_words(*text, &option->words))
            return error_set(error, "--option %s leaves a quote open", *text);
        if (!option->words.size)
            return error_set(error, "--option is empty\nName an argument, as in --option=-v.");
        symbols_each(at, option) option->number_count += take_symbol(&at) < 0;
        if (option->words.size > ARGUMENTS_LIMIT || option->number_count > OPTION_NUMBER_LIMIT)
            return error_set(error, "--option %.60s is past the limit of %d bytes or %d numbers",
                             *text, ARGUMENTS_LIMIT, OPTION_NUMBER_LIMIT);
    }
    return 0;
}

void allowed_options_free(allowed_option_array *allowed)
{
    array_each(option, allowed)
        buffer_free(&option->words);
    array_free(allowed);
}

/* Returns the end of the words that match, or NULL. */
static const char *match(const struct allowed_option *option, const char *words, const char *end,
                         int64_t *numbers)
{
    symbols_each(at, option)
    {
        int symbol = take_symbol(&at);
        char *after;

        if (words == end || (symbol >= 0 && (uint8_t)*words++ != symbol))
            return NULL;
        if (symbol >= 0)
            continue;
        if (!isdigit((uint8_t)words[*words == '-']))
            return NULL;
        *numbers++ = strtoll(words, &after, 10);
        words = after;
    }
    return words;
}

/* Of several options that match, takes the one with the most words. */
static const char *match_any(const allowed_option_array *allowed, const char *words,
                             const char *end, struct chosen_option *best)
{
    const char *furthest = NULL;

    for (uint32_t i = 0; i < allowed->count; i++) {
        struct chosen_option chosen = {.option = i};
        const char *after = match(&allowed->items[i], words, end, chosen.numbers);

        if (after && (!furthest || after > furthest)) {
            furthest = after;
            *best = chosen;
        }
    }
    return furthest;
}

bool choice_read(struct choice *choice, const allowed_option_array *allowed,
                 const struct extras *extras)
{
    bool is_whole = true;

    choice->count = 0;
    if (!extras)
        return true;
    for (const char *words = extras->arguments, *end = words + extras->arguments_size;
         words < end;) {
        const char *after = choice->count < CHOICE_LIMIT
                                ? match_any(allowed, words, end, &choice->items[choice->count])
                                : NULL;

        choice->count += after != NULL;
        is_whole &= after != NULL;
        words = after ? after : words + strlen(words) + 1;
    }
    return is_whole;
}

void choice_write(const struct choice *choice, const allowed_option_array *allowed,
                  struct extras *extras)
{
    struct buffer words = {0};

    extras->arguments_size = 0;
    for (uint32_t i = 0; i < choice->count; i++) {
        const int64_t *number = choice->items[i].numbers;

        symbols_each(at, &allowed->items[choice->items[i].option])
        {
            int symbol = take_symbol(&at);

            if (symbol < 0)
                buffer_printf(&words, "%" PRId64, *number++);
            else
                buffer_append_byte(&words, (uint8_t)symbol);
        }
        if (words.size <= ARGUMENTS_LIMIT)
            extras->arguments_size = (uint32_t)words.size;
    }
    memcpy(extras->arguments, buffer_text(&words), extras->arguments_size);
    buffer_free(&words);
}

bool extras_keep_allowed(struct extras *extras, const string_array *texts)
{
    allowed_option_array allowed = {0};
    struct choice choice;
    /* The options stage has refused a text that is wrong. */
    bool is_whole = allowed_options_parse(&allowed, texts, &(struct error){""}) < 0 ||
                    choice_read(&choice, &allowed, extras);

    if (!is_whole)
        choice_write(&choice, &allowed, extras);
    allowed_options_free(&allowed);
    return is_whole;
}
