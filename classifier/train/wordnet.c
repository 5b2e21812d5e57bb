#include "classifier/train/wordnet.h"

#include <stdlib.h>
#include <string.h>

#include "classifier/lines.h"
#include "common/base/file.h"

enum {
    FILE_LIMIT = 64 << 20
};

static const char *const parts[PARTS_OF_SPEECH] = {"noun", "verb", "adj"};

static int load(const char *folder, const char *kind, size_t part, struct buffer *content,
                struct error *error)
{
    char *path = string_format("%s/%s.%s", folder, kind, parts[part]);
    int status = content->size ? 0 : file_read(path, FILE_LIMIT, content, error);

    free(path);
    return status;
}

static char *copy_line(const char *start)
{
    return memory_copy(start, strcspn(start, "\n"));
}

/* An index line ends with the offset of each sense, and its third field counts them. */
static size_t find_offset(const struct buffer *index, const char *word, uint32_t rank)
{
    char *start = string_format("\n%s ", word);
    const char *found = strstr(buffer_text(index), start);
    char *line = copy_line(found ? found + 1 : ""), *rest = line;
    ARRAY(const char *) fields = {0};

    while (*rest)
        array_push(&fields, lines_word(&rest));

    uint32_t senses = fields.count > 2 ? lines_number(fields.items[2]) : 0;
    size_t offset = rank && rank <= senses && senses < fields.count
                        ? lines_number(fields.items[fields.count - senses + rank - 1])
                        : 0;

    array_free(&fields);
    free(line);
    free(start);
    return offset;
}

/* A data line has three fields, a count in hexadecimal, and then each word with a number. */
static void add_words(const char *synset, string_array *words)
{
    char *line = copy_line(synset), *rest = line;

    for (int field = 0; field < 3; field++)
        lines_word(&rest);
    for (unsigned long left = strtoul(lines_word(&rest), NULL, 16); left && *rest; left--) {
        char *word = lines_word(&rest);

        word[strcspn(word, "(")] = '\0';
        if (!word[strspn(word, "abcdefghijklmnopqrstuvwxyz")])
            array_push(words, string_copy(word));
        lines_word(&rest);
    }
    free(line);
}

int wordnet_synonyms(struct wordnet *wordnet, const char *sense, string_array *words,
                     struct error *error)
{
    const char *dot = strchr(sense, '.');
    size_t part = 0;

    while (dot && part < PARTS_OF_SPEECH && dot[1] != parts[part][0])
        part++;
    if (!dot || part == PARTS_OF_SPEECH || dot[2] != '.')
        return error_set(
            error, "'%.60s' is no sense\nWrite a word, n, v or a, and a rank: error.n.1.", sense);
    if (load(wordnet->folder, "index", part, &wordnet->indexes[part], error) < 0 ||
        load(wordnet->folder, "data", part, &wordnet->data[part], error) < 0)
        return -1;

    char *word = memory_copy(sense, (size_t)(dot - sense));
    size_t offset = find_offset(&wordnet->indexes[part], word, lines_number(dot + 3));

    free(word);
    if (!offset || offset >= wordnet->data[part].size)
        return error_set(error, "WordNet has no sense %.60s\nCorrect it in the rules.", sense);
    add_words(buffer_text(&wordnet->data[part]) + offset, words);
    return 0;
}

void wordnet_free(struct wordnet *wordnet)
{
    for (size_t part = 0; part < PARTS_OF_SPEECH; part++) {
        buffer_free(&wordnet->indexes[part]);
        buffer_free(&wordnet->data[part]);
    }
}
