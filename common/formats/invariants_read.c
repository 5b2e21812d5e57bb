/* The reader of invariant files. */
#include "common/formats/invariants.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/formula_text.h"

#define REMEDY "Make the file again with gimlet invariants mine."

enum {
    LINE_LIMIT = 1 << 16,
    WORD_LIMIT = 20,
};

struct reader {
    struct invariants *set;
    struct bytes rest;
    uint32_t line;
    struct buffer text; /* of the line, cut into words */
    char *words[WORD_LIMIT + 1];
    uint32_t word_count;
    bool in_function, in_block, ended;
    struct scope scope;
};

/* The functions that read return NULL, or what is wrong with the line. */

static const char *split(struct reader *reader, struct bytes line)
{
    char *rest;

    if (line.size > LINE_LIMIT)
        return "the line is longer than the limit of 65536 bytes";
    if (memchr(line.data, 0, line.size))
        return "the line is not text";
    buffer_assign(&reader->text, line);
    for (char *word = strtok_r((char *)reader->text.data, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest)) {
        if (reader->word_count == WORD_LIMIT)
            return "the line has too many words";
        reader->words[reader->word_count++] = word;
        reader->words[reader->word_count] = NULL;
    }
    return NULL;
}

/* Passes over blank lines and comments. At the end of the text there are no words. */
static const char *read_words(struct reader *reader)
{
    struct bytes line;

    reader->word_count = 0;
    while (text_next_line(&reader->rest, &line)) {
        reader->line++;
        line = text_trim(line);
        if (line.size && line.data[0] != '#')
            return split(reader, line);
    }
    return NULL;
}

static bool starts_with(const struct reader *reader, const char *keyword)
{
    return reader->word_count && strcmp(reader->words[0], keyword) == 0;
}

static bool parse_count(const char *word, const char *suffix, uint32_t *count)
{
    char *end;
    uint64_t value = strtoull(word, &end, 10);

    *count = (uint32_t)value;
    return isdigit((uint8_t)*word) && strcmp(end, suffix) == 0 && value < NONE;
}

static bool unescape(char *word)
{
    char *out = word;

    for (const char *in = word; *in; in++) {
        if (*in != '\\') {
            *out++ = *in;
            continue;
        }
        if (in[1] != 'x' || !isxdigit((uint8_t)in[2]) || !isxdigit((uint8_t)in[3]))
            return false;
        *out++ = (char)strtoul((const char[]){in[2], in[3], '\0'}, NULL, 16);
        in += 3;
    }
    *out = '\0';
    return true;
}

static const char *read_function(struct reader *reader)
{
    const size_t digits = 16;
    char **words = reader->words;

    if (reader->word_count != 4 || !unescape(words[1]) || !unescape(words[2]) ||
        strspn(words[3], "0123456789abcdefABCDEF") != digits || words[3][digits])
        return "expected 'function SYMBOL FILE SHAPE'";
    invariants_add_function(reader->set, words[1], words[2], strtoull(words[3], NULL, 16));
    reader->in_function = true;
    reader->in_block = false;
    return NULL;
}

static const struct mined_block *last_block(const struct reader *reader)
{
    return &reader->set->blocks.items[reader->set->blocks.count - 1];
}

static const char *read_block(struct reader *reader)
{
    uint32_t ordinal, inputs;

    if (reader->word_count != 4 || !parse_count(reader->words[1], "", &ordinal) ||
        strcmp(reader->words[2], "inputs") != 0 || !parse_count(reader->words[3], "", &inputs))
        return "expected 'block N inputs N'";
    if (!reader->in_function)
        return "the block is in no function";
    if (reader->in_block && ordinal <= last_block(reader)->ordinal)
        return "the block is repeated or out of order";
    invariants_add_block(reader->set, ordinal, inputs);
    reader->in_block = true;
    reader->scope.count = 0;
    return NULL;
}

static const char *read_value(struct reader *reader, uint8_t type)
{
    struct invariants *set = reader->set;
    struct scope *scope = &reader->scope;

    if (reader->word_count != 2 || strchr("+-.0123456789", reader->words[1][0]))
        return "expected a type and a name";
    if (!reader->in_block)
        return "the value is in no block";
    if (scope->count == BLOCK_VALUE_LIMIT)
        return "the block has more values than the limit of 16";
    for (uint32_t i = 0; i < scope->count; i++)
        if (strcmp(scope->names[i], reader->words[1]) == 0)
            return "the block has a value of this name already";
    invariants_add_value(set, reader->words[1], type);
    scope->names[scope->count] =
        invariants_text(set, set->values.items[set->values.count - 1].name);
    scope->types[scope->count++] = type;
    return NULL;
}

static const char *read_invariant(struct reader *reader)
{
    struct formula formula;
    uint32_t line;

    if (reader->word_count < 2 || !parse_count(reader->words[1], ":", &line))
        return "expected a line number and a colon";
    if (!reader->in_block)
        return "the invariant is in no block";
    if (last_block(reader)->invariants.count == BLOCK_FORMULA_LIMIT)
        return "the block has more invariants than the limit of 64";
    if (!formula_parse(reader->words + 2, &reader->scope, &formula))
        return "this is not an invariant on the values of its block";
    invariants_add(reader->set, line, starts_with(reader, "reuse"), formula);
    return NULL;
}

static const char *read_line(struct reader *reader)
{
    if (reader->ended)
        return "there is text after 'end'";
    if (starts_with(reader, "check") || starts_with(reader, "reuse"))
        return read_invariant(reader);
    if (starts_with(reader, "block"))
        return read_block(reader);
    if (starts_with(reader, "function"))
        return read_function(reader);
    for (size_t type = 0; type < VALUE_TYPES; type++)
        if (starts_with(reader, value_type_names[type]))
            return read_value(reader, (uint8_t)type);
    reader->ended = starts_with(reader, "end") && reader->word_count == 1;
    return reader->ended ? NULL : "expected a function, a block, a value or an invariant";
}

static int read_header(struct reader *reader, const char *name, struct error *error)
{
    uint32_t format;

    if (read_words(reader) || reader->word_count < 2 || !starts_with(reader, "gimlet-invariants") ||
        !parse_count(reader->words[1], "", &format) || !format)
        return error_set(error, "%s is not an invariant file\n" REMEDY, name);
    if (format > INVARIANTS_FORMAT)
        return error_set(error,
                         "%s is an invariant file of version %" PRIu32
                         ", newer than this Gimlet's %d\nUpgrade Gimlet, or mine again.",
                         name, format, INVARIANTS_FORMAT);
    return 0;
}

static int read_body(struct reader *reader, const char *name, struct error *error)
{
    const char *problem;

    while (!(problem = read_words(reader)) && reader->word_count && !(problem = read_line(reader)))
        continue;
    if (!problem && !reader->ended)
        problem = "it is cut short before 'end'";
    if (problem)
        return error_set(error, "%s:%" PRIu32 ": corrupt invariant file: %s\n" REMEDY, name,
                         reader->line, problem);
    return 0;
}

int invariants_parse(struct invariants *set, struct bytes text, const char *name,
                     struct error *error)
{
    struct reader reader = {.set = set, .rest = text};
    bool failed = read_header(&reader, name, error) < 0 || read_body(&reader, name, error) < 0;

    buffer_free(&reader.text);
    return failed ? -1 : 0;
}

int invariants_load(struct invariants *set, const char *path, struct error *error)
{
    struct buffer text = {0};
    int status = file_read(path, INVARIANTS_FILE_LIMIT, &text, error);

    if (status == 0) {
        text_decode(&text);
        status = invariants_parse(set, buffer_bytes(&text), path, error);
    }
    buffer_free(&text);
    return status;
}
