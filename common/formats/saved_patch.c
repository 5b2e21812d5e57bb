#include "common/formats/saved_patch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"

#define HEADING "gimlet patch map "

static const char *text_of(const struct saved_patch *patch, uint32_t string)
{
    return (const char *)patch->strings.strings.items[string].data;
}

static void write_name(struct buffer *out, const char *name)
{
    for (const uint8_t *at = (const uint8_t *)name; *at; at++) {
        if (*at <= ' ' || *at == '%' || *at >= 0x7f)
            buffer_printf(out, "%%%02x", *at);
        else
            buffer_append_byte(out, *at);
    }
}

void saved_patch_write(const struct saved_patch *patch, struct buffer *out)
{
    buffer_printf(out, HEADING "%d\n", SAVED_PATCH_FORMAT);
    array_each(mark, &patch->marks) {
        write_name(out, text_of(patch, mark->file));
        buffer_append_byte(out, ' ');
        write_name(out, text_of(patch, mark->function));
        buffer_printf(out, " %" PRIu32 " %08" PRIx32 " %016" PRIx64 "\n", mark->line,
                      mark->fingerprint, mark->content);
    }
    buffer_append_text(out, "end\n");
}

/* Decodes in place. Returns NONE if there is no name or a bad escape. */
static uint32_t read_name(struct saved_patch *patch, char *word)
{
    size_t size = 0;

    if (!word)
        return NONE;
    for (const char *at = word; *at; at++) {
        if (*at != '%') {
            word[size++] = *at;
            continue;
        }
        if (strspn(at + 1, "0123456789abcdefABCDEF") < 2)
            return NONE;

        const char digits[] = {at[1], at[2], '\0'};

        word[size++] = (char)strtoul(digits, NULL, 16);
        at += 2;
    }
    return intern_bytes(&patch->strings, word, size);
}

static bool read_number(const char *word, int base, uint64_t most, uint64_t *number)
{
    char *end;

    if (!word || *word == '-' || strlen(word) > 16)
        return false;
    *number = strtoull(word, &end, base);
    return end != word && !*end && *number <= most;
}

static bool read_mark(struct saved_patch *patch, struct bytes line)
{
    char *copy = memory_copy(line.data, line.size), *rest = NULL;
    uint32_t file = read_name(patch, strtok_r(copy, " \t", &rest));
    uint32_t function = read_name(patch, strtok_r(NULL, " \t", &rest));
    uint64_t number, fingerprint, content;
    bool is_valid = file != NONE && function != NONE &&
                    read_number(strtok_r(NULL, " \t", &rest), 10, UINT32_MAX, &number) &&
                    read_number(strtok_r(NULL, " \t", &rest), 16, UINT32_MAX, &fingerprint) &&
                    read_number(strtok_r(NULL, " \t", &rest), 16, UINT64_MAX, &content) &&
                    !strtok_r(NULL, " \t", &rest);

    if (is_valid)
        array_push(&patch->marks,
                   {file, function, content, (uint32_t)number, (uint32_t)fingerprint});
    free(copy);
    return is_valid;
}

bool saved_patch_is_one(struct bytes text)
{
    text = text_trim(text);
    return text.size > strlen(HEADING) && memcmp(text.data, HEADING, strlen(HEADING)) == 0;
}

static int read_heading(struct bytes line, struct error *error)
{
    char *copy = memory_copy(line.data, line.size);
    uint64_t format = 0;
    bool is_valid =
        saved_patch_is_one(line) && read_number(copy + strlen(HEADING), 10, UINT32_MAX, &format);

    free(copy);
    if (!is_valid || !format)
        return error_set(error, "this is not a patch map\nMake one with gimlet patch -o.");
    if (format > SAVED_PATCH_FORMAT)
        return error_set(error,
                         "the patch map has format %" PRIu64 ", and this Gimlet reads up to %d\n"
                         "Use a newer Gimlet.",
                         format, SAVED_PATCH_FORMAT);
    return 0;
}

int saved_patch_parse(struct saved_patch *patch, struct bytes text, struct error *error)
{
    struct bytes line = text_bytes("");
    uint32_t number = 0;

    while (!line.size && text_next_line(&text, &line))
        line = text_trim(line), number++;
    if (read_heading(line, error) < 0)
        return -1;
    while (text_next_line(&text, &line)) {
        line = text_trim(line), number++;
        if (line.size == 3 && memcmp(line.data, "end", 3) == 0)
            return 0;
        if (line.size && !read_mark(patch, line))
            return error_set(error,
                             "line %" PRIu32 " of the patch map is damaged\n"
                             "Make it again with gimlet patch -o.",
                             number);
    }
    return error_set(error, "the patch map is cut short\nMake it again with gimlet patch -o.");
}

void saved_patch_free(struct saved_patch *patch)
{
    intern_free(&patch->strings);
    array_free(&patch->marks);
}

static bool has_line(const struct map *map, uint32_t block, uint32_t file, uint32_t line)
{
    range_each(i, map->blocks.items[block].lines)
        if (map->lines.items[i].place.file == file && map->lines.items[i].place.line == line)
            return true;
    return false;
}

/* Other compiler flags give other fingerprints, and then the line alone has to do. */
static void match_mark(const struct saved_mark *mark, const struct map *map,
                       const struct map_function *function, index_array *blocks)
{
    uint32_t before = blocks->count;

    for (int exact = 1; exact >= 0 && blocks->count == before; exact--)
        range_each(block, function->blocks)
            if ((!exact || map->blocks.items[block].fingerprint == mark->fingerprint) &&
                has_line(map, block, function->file, mark->line))
                array_push(blocks, block);
}

bool saved_patch_names(const struct saved_patch *patch, const char *path, const char *function)
{
    uint32_t name = intern_find(&patch->strings, function);

    for (uint32_t i = 0; name != NONE && i < patch->marks.count; i++)
        if (patch->marks.items[i].function == name &&
            path_has_tail(path, text_of(patch, patch->marks.items[i].file)))
            return true;
    return false;
}

bool saved_patch_match(const struct saved_patch *patch, const struct map *map,
                       const struct map_function *function, index_array *blocks)
{
    const char *path = map_text(map, function->file), *name = map_text(map, function->name);

    if (!saved_patch_names(patch, path, name))
        return true;

    uint32_t wanted = intern_find(&patch->strings, name);
    uint64_t content = source_hash(path);
    bool fits = false;

    array_each(mark, &patch->marks) {
        if (mark->function != wanted || !path_has_tail(path, text_of(patch, mark->file)) ||
            (content && mark->content && content != mark->content))
            continue;
        fits = true;
        match_mark(mark, map, function, blocks);
    }
    return fits;
}
