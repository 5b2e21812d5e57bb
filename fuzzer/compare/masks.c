#include "fuzzer/compare/masks.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "graph/elf_file.h"

#define SCRATCH_PREFIX "/gimlet-"
/* A version, __TIME__, __DATE__, an ISO date, or the name of a commit. */
#define STAMP_PATTERN                                                                              \
    "[0-9]+(\\.[0-9]+)+([-+~][0-9A-Za-z.-]+)?|[0-9]{2}:[0-9]{2}:[0-9]{2}|"                         \
    "[A-Z][a-z]{2} [ 0-9][0-9] [0-9]{4}|[0-9]{4}-[0-9]{2}-[0-9]{2}|\\b[0-9a-f]{7,40}\\b"

enum {
    SCRATCH_SUFFIX_SIZE = 6,
    LONGEST_STAMPED_TEXT = 400,
    STAMP_LIMIT = 64,
    BOTH_SIDES = 2,
    /* As in "parse.c, line 12". */
    BYTES_FROM_FILE_TO_LINE = 8,
};

static void add_stamps_of(struct interned *stamps, const regex_t *pattern, struct bytes data)
{
    for (size_t at = 0, size; at < data.size; at += size + 1) {
        const char *text = (const char *)data.data + at;
        regmatch_t found;

        size = strnlen(text, data.size - at);
        if (at + size == data.size || size < 3 || size > LONGEST_STAMPED_TEXT ||
            !strpbrk(text, "0123456789"))
            continue;
        for (; regexec(pattern, text, 1, &found, 0) == 0; text += found.rm_eo)
            intern_bytes(stamps, text + found.rm_so, (size_t)(found.rm_eo - found.rm_so));
    }
}

static void list_stamps(struct interned *stamps, const struct program *program)
{
    static const char *const sections[] = {".rodata", ".data"};
    struct error ignored;
    regex_t pattern;

    regcomp(&pattern, STAMP_PATTERN, REG_EXTENDED);
    array_each(module, &program->modules) {
        struct elf_section section;
        struct elf_file file;

        if (elf_file_open(&file, module->path, &ignored) < 0)
            continue;
        for (size_t i = 0; i < COUNT_OF(sections); i++)
            if (elf_file_find_section(&file, sections[i], &section))
                add_stamps_of(stamps, &pattern, section.bytes);
        elf_file_close(&file);
    }
    regfree(&pattern);
}

static void add_own_stamps(struct masks *masks, const struct interned *own,
                           const struct interned *other)
{
    uint32_t limit = masks->stamps.count + STAMP_LIMIT;

    array_each(stamp, &own->strings)
        if (masks->stamps.count < limit && intern_find(other, (const char *)stamp->data) == NONE)
            array_push(&masks->stamps, string_copy((const char *)stamp->data));
}

static void add_names(struct masks *masks, const struct target *target, uint32_t side)
{
    const struct map *map = &target->program.map;

    array_each(function, &map->functions) {
        const char *name = map_text(map, function->name), *scope_end = strrchr(name, ':');

        if (function->flags & FUNCTION_SYSTEM)
            continue;

        uint64_t key = hash_text(scope_end ? scope_end + 1 : name);
        uint32_t known = table_get(&masks->functions, key);

        table_put(&masks->functions, key, known == NONE || known == side ? side : BOTH_SIDES);
        table_add(&masks->files, hash_text(path_base(map_text(map, function->file))));
    }
}

static void add_folder(struct masks *masks, const char *path)
{
    if (path && strchr(path, '/') && strlen(path) > 2)
        array_push(&masks->folders, string_copy(path));
}

static int longest_first(const void *left, const void *right)
{
    return ORDER(strlen(*(char *const *)right), strlen(*(char *const *)left));
}

void masks_open(struct masks *masks, const struct target *base, const struct target *head,
                const struct change *change)
{
    const struct target *targets[] = {base, head};
    struct interned stamps[2] = {0};

    *masks = (struct masks){.change = change};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        list_stamps(&stamps[i], &targets[i]->program);
        add_names(masks, targets[i], (uint32_t)i);
        add_folder(masks, targets[i]->options.argv[0]);
        add_folder(masks, targets[i]->options.directory);
    }
    add_folder(masks, change ? change->root : NULL);
    add_own_stamps(masks, &stamps[0], &stamps[1]);
    add_own_stamps(masks, &stamps[1], &stamps[0]);
    array_sort(&masks->folders, longest_first);
    array_sort(&masks->stamps, longest_first);
    intern_free(&stamps[0]);
    intern_free(&stamps[1]);
}

void masks_close(struct masks *masks)
{
    string_array_free(&masks->folders);
    string_array_free(&masks->stamps);
    table_free(&masks->files);
    table_free(&masks->functions);
}

/* `more` bytes after each occurrence go with it. */
static void replace(struct buffer *text, const char *old, size_t more, const char *placeholder)
{
    struct bytes rest = buffer_bytes(text);
    struct buffer result = {0};

    for (const uint8_t *found; (found = memmem(rest.data, rest.size, old, strlen(old)));) {
        size_t end = MIN((size_t)(found - rest.data) + strlen(old) + more, rest.size);

        buffer_append(&result, rest.data, (size_t)(found - rest.data));
        buffer_append_text(&result, placeholder);
        rest = (struct bytes){rest.data + end, rest.size - end};
    }
    if (!result.size)
        return;
    buffer_append(&result, rest.data, rest.size);
    buffer_free(text);
    *text = result;
}

void masks_apply(const struct masks *masks, struct bytes text, struct buffer *out)
{
    buffer_assign(out, text);
    array_each(folder, &masks->folders)
        replace(out, *folder, 0, "PATH");
    replace(out, SCRATCH_PREFIX, SCRATCH_SUFFIX_SIZE, "/SCRATCH");
    array_each(stamp, &masks->stamps)
        replace(out, *stamp, 0, "STAMP");
}

static bool is_word_byte(uint8_t byte)
{
    return isalnum(byte) || byte == '_' || byte == '/' || byte == '-' || byte == '.';
}

struct bytes next_word(struct bytes *rest)
{
    struct bytes word = {rest->data, 0};

    while (word.size < rest->size && is_word_byte(word.data[word.size]))
        word.size++;
    /* A full stop ends the sentence, not the word. */
    if ((word.size > 1 && word.data[word.size - 1] == '.') || (!word.size && rest->size))
        word.size = word.size ? word.size - 1 : 1;
    *rest = (struct bytes){rest->data + word.size, rest->size - word.size};
    return word;
}

static bool is_among(const struct table *names, struct bytes word)
{
    return table_get(names, hash_bytes(word.data, word.size)) != NONE;
}

bool masks_name_source(const struct masks *masks, struct bytes word)
{
    const uint8_t *slash = word.size ? memrchr(word.data, '/', word.size) : NULL;
    size_t start = slash ? (size_t)(slash + 1 - word.data) : 0;

    return is_among(&masks->files, (struct bytes){word.data + start, word.size - start});
}

static bool read_number(struct bytes word, int radix, uint64_t *number)
{
    char text[24] = "", *end;

    if (!word.size || word.size >= sizeof text || !isdigit(*word.data))
        return false;
    memcpy(text, word.data, word.size);
    *number = strtoull(text, &end, radix);
    return !*end;
}

static bool is_address(struct bytes word)
{
    uint64_t number;

    return (read_number(word, 16, &number) && word.size > 2 && word.data[1] == 'x' &&
            LOOKS_LIKE_ADDRESS(number));
}

/* Takes the last word off `before`, with the punctuation that follows it. */
static struct bytes last_word(struct bytes *before)
{
    size_t end = before->size;

    while (end && !is_word_byte(before->data[end - 1]) && before->data[end - 1] != '\n')
        end--;
    for (before->size = end; before->size && is_word_byte(before->data[before->size - 1]);)
        before->size--;
    return (struct bytes){before->data + before->size, end - before->size};
}

static bool word_is(struct bytes word, const char *text)
{
    return word.size == strlen(text) && strncasecmp((const char *)word.data, text, word.size) == 0;
}

static bool follows_source(const struct masks *masks, struct bytes before)
{
    size_t end = before.size;

    for (struct bytes word = last_word(&before);
         word.size && end - before.size - word.size <= BYTES_FROM_FILE_TO_LINE;
         word = last_word(&before))
        if (masks_name_source(masks, word))
            return true;
    return false;
}

static bool is_moved_line(const struct change *change, uint64_t old_line, uint64_t new_line)
{
    array_each(file, &change->files) {
        struct range old = hunks_old_lines(&file->hunks, (uint32_t)new_line);
        line_array lines = {0};

        if (old_line - old.first >= old.count)
            continue;
        lines_split(buffer_bytes(&file->new_text), &lines);

        /* Only a call can pass __LINE__ on. Other numbers are lines of the input. */
        bool is_code = new_line - 1 < lines.count &&
                       memchr(lines.items[new_line - 1].data, '(', lines.items[new_line - 1].size);

        array_free(&lines);
        if (is_code)
            return true;
    }
    return false;
}

static bool is_version(struct bytes word, struct bytes previous)
{
    bool has_mark = word.size > 1 && word.data[0] == 'v';

    return (has_mark || word_is(previous, "version")) && word.size &&
           isdigit(word.data[has_mark]) && memchr(word.data, '.', word.size);
}

/* Names that both programs have may just as well be words of the output, such as "add" and "sub".
 */
static bool is_renamed_function(const struct masks *masks, struct bytes base, struct bytes head)
{
    uint32_t old = table_get(&masks->functions, hash_bytes(base.data, base.size));
    uint32_t new = table_get(&masks->functions, hash_bytes(head.data, head.size));

    return old != NONE && new != NONE && (old != BOTH_SIDES || new != BOTH_SIDES);
}

bool masks_excuse(const struct masks *masks, struct bytes before, struct bytes base,
                  struct bytes head)
{
    struct bytes earlier = before, previous = last_word(&earlier);
    uint64_t old_line, new_line;

    if (read_number(base, 10, &old_line) && read_number(head, 10, &new_line))
        return follows_source(masks, before) || (word_is(previous, "line") && masks->change &&
                                                 is_moved_line(masks->change, old_line, new_line));
    return (masks_name_source(masks, base) && masks_name_source(masks, head)) ||
           is_renamed_function(masks, base, head) || (is_address(base) && is_address(head)) ||
           (is_version(base, previous) && is_version(head, previous));
}
