#include "patchmap/diff/diff_parse.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

struct parser {
    struct diff *diff;
    line_array lines;
    uint32_t next;
    bool in_git_header; /* the last file came from "diff --git", and has had no hunk */
    bool has_prefixes;  /* in that header */
};

/* Takes `prefix` off the line, if it starts so. */
static bool take(struct bytes *line, const char *prefix)
{
    size_t size = strlen(prefix);

    if (line->size < size || memcmp(line->data, prefix, size) != 0)
        return false;
    *line = (struct bytes){line->data + size, line->size - size};
    return true;
}

static bool line_starts(const struct parser *parser, uint32_t ahead, const char *prefix)
{
    if (parser->next + ahead >= parser->lines.count)
        return false;

    struct bytes line = parser->lines.items[parser->next + ahead];

    return take(&line, prefix);
}

static bool take_number(struct bytes *line, uint32_t *number)
{
    size_t size = line->size;

    for (*number = 0; line->size && isdigit(*line->data) && *number <= DIFF_LINE_LIMIT;
         line->data++, line->size--)
        *number = *number * 10 + (uint32_t)(*line->data - '0');
    return line->size < size && *number <= DIFF_LINE_LIMIT;
}

/* A name in C's quotes, as git and GNU diff write unusual ones. */
static char *unquote(struct bytes text)
{
    static const char letters[] = "abfnrtv", codes[] = "\a\b\f\n\r\t\v";
    struct buffer name = {0};

    buffer_append(&name, "", 0);
    for (size_t i = 1; i < text.size && text.data[i] != '"'; i++) {
        uint8_t byte = text.data[i];

        if (byte == '\\' && i + 3 < text.size && isdigit(text.data[i + 1])) {
            byte = (uint8_t)((text.data[i + 1] & 7) << 6 | (text.data[i + 2] & 7) << 3 |
                             (text.data[i + 3] & 7));
            i += 3;
        } else if (byte == '\\' && i + 1 < text.size) {
            const char *letter = memchr(letters, text.data[++i], sizeof letters - 1);

            byte = letter ? (uint8_t)codes[letter - letters] : text.data[i];
        }
        buffer_append_byte(&name, byte);
    }
    return (char *)name.data;
}

/* A tab comes before the time stamp, unless an editor or a mailer has made spaces of it. */
static size_t name_length(struct bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t *at = text.data + i;

        if (*at == '\t' || (*at == ' ' && i + 11 < text.size && isdigit(at[1]) && at[5] == '-' &&
                            at[8] == '-' && at[11] == ' '))
            return i;
    }
    return text.size;
}

static char *read_name(struct bytes text)
{
    text = text_trim(text);
    if (text.size && *text.data == '"')
        return unquote(text);
    text = text_trim((struct bytes){text.data, name_length(text)});
    return lines_equal(text, text_bytes("/dev/null")) ? NULL : memory_copy(text.data, text.size);
}

static void set_name(char **name, struct bytes text, bool has_prefix)
{
    free(*name);
    *name = read_name(text);

    const char *slash = *name && has_prefix ? strchr(*name, '/') : NULL;

    if (slash)
        memmove(*name, slash + 1, strlen(slash));
}

static struct diff_file *last_file(const struct parser *parser)
{
    return &parser->diff->files.items[parser->diff->files.count - 1];
}

/* But for a rename, the line has one name twice, with prefixes that differ or with none. */
static void read_git_header(struct parser *parser, struct bytes names)
{
    size_t half = names.size / 2;

    array_push(&parser->diff->files, {.is_git = true});
    parser->in_git_header = true;
    parser->has_prefixes = !lines_equal((struct bytes){names.data, half},
                                        (struct bytes){names.data + half, names.size - half});
}

/* These names never have prefixes, so they win over those that follow. */
static void read_rename(struct parser *parser, struct bytes line)
{
    if (take(&line, "rename from ") || take(&line, "copy from "))
        set_name(&last_file(parser)->old_name, line, false);
    else if (take(&line, "rename to ") || take(&line, "copy to "))
        set_name(&last_file(parser)->new_name, line, false);
}

static bool take_side(struct bytes *line, const char *prefix, struct range *side)
{
    side->count = 1;
    if (!take(line, prefix) || !take_number(line, &side->first) ||
        (take(line, ",") && !take_number(line, &side->count)))
        return false;
    side->first += side->count == 0;
    return side->first != 0;
}

static bool read_hunk_line(struct diff_hunk *hunk, const struct hunk *size, struct bytes line)
{
    /* Mailers and editors strip the space from an empty line of context. */
    uint8_t sign = line.size ? *line.data : ' ';
    struct bytes text = line.size ? (struct bytes){line.data + 1, line.size - 1} : line;
    bool is_first_run = hunk->leading == MAX(hunk->old_lines.count, hunk->new_lines.count);

    if (sign == '\\')
        return true;
    if (sign != ' ' && sign != '-' && sign != '+')
        return false;
    if (sign != '+')
        array_push(&hunk->old_lines, text);
    if (sign != '-')
        array_push(&hunk->new_lines, text);
    hunk->leading += sign == ' ' && is_first_run;
    hunk->trailing = sign == ' ' && !is_first_run ? hunk->trailing + 1 : 0;
    return hunk->old_lines.count <= size->removed.count &&
           hunk->new_lines.count <= size->added.count;
}

static int read_hunk(struct parser *parser, struct error *error)
{
    struct bytes header = parser->lines.items[parser->next++];
    struct diff_file *file = last_file(parser);
    uint32_t header_line = parser->next;
    struct hunk size;

    if (!take_side(&header, "@@ -", &size.removed) || !take_side(&header, " +", &size.added))
        return error_set(
            error,
            "line %u: expected '@@ -LINE,COUNT +LINE,COUNT @@', with numbers up to %d\n"
            "Make the diff again.",
            header_line, DIFF_LINE_LIMIT);
    array_push(&file->hunks, {.old_first = size.removed.first, .new_first = size.added.first});

    struct diff_hunk *hunk = &file->hunks.items[file->hunks.count - 1];

    while (hunk->old_lines.count < size.removed.count || hunk->new_lines.count < size.added.count)
        if (parser->next == parser->lines.count ||
            !read_hunk_line(hunk, &size, parser->lines.items[parser->next++]))
            return error_set(error,
                             "line %u: the hunk from line %u is cut short or damaged\n"
                             "Make the diff again.",
                             parser->next, header_line);
    return 0;
}

static int read_file_patch(struct parser *parser, struct error *error)
{
    struct bytes old = parser->lines.items[parser->next++];
    struct bytes new = parser->lines.items[parser->next++];

    if (!parser->in_git_header)
        array_push(&parser->diff->files, {0});

    struct diff_file *file = last_file(parser);

    parser->in_git_header = false;
    if (!file->new_name && take(&old, "--- ") && take(&new, "+++ ")) {
        set_name(&file->old_name, old, file->is_git && parser->has_prefixes);
        set_name(&file->new_name, new, file->is_git && parser->has_prefixes);
        /* Two names with no rename are two trees, from git diff --no-index. */
        file->is_git &=
            !file->old_name || !file->new_name || strcmp(file->old_name, file->new_name) == 0;
    }
    while (line_starts(parser, 0, "@@ ")) {
        if (read_hunk(parser, error) < 0)
            return -1;
        while (line_starts(parser, 0, "\\") ||
               (parser->next < parser->lines.count && !parser->lines.items[parser->next].size))
            parser->next++;
    }
    return 0;
}

/* What is no part of a diff, such as a mail's headers and message, is passed over. */
static int read_next(struct parser *parser, struct error *error)
{
    struct bytes line = parser->lines.items[parser->next];

    if (line_starts(parser, 0, "--- ") && line_starts(parser, 1, "+++ "))
        return read_file_patch(parser, error);
    if (line_starts(parser, 0, "*** ") && line_starts(parser, 1, "--- ") &&
        line_starts(parser, 2, "***************"))
        return error_set(error,
                         "line %u: this is a context diff, not a unified diff\n"
                         "Make one with git diff or with diff -u.",
                         parser->next + 1);
    parser->next++;
    if (take(&line, "diff --cc ") || take(&line, "diff --combined "))
        return error_set(error,
                         "line %u: this is the combined diff of a merge\n"
                         "Compare the merge with one parent: git diff MERGE^ MERGE.",
                         parser->next);
    if (take(&line, "@@ -") && parser->diff->files.count)
        return error_set(error,
                         "line %u: this hunk belongs to no file, or the one before it is "
                         "damaged\nMake the diff again.",
                         parser->next);
    if (take(&line, "diff --git "))
        read_git_header(parser, line);
    else if (parser->in_git_header)
        read_rename(parser, line);
    return 0;
}

void diff_decolour(struct buffer *text)
{
    const char *start = buffer_text(text);
    size_t kept = 0;

    if (!text_starts_with(start, "\033[") && !strstr(start, "\n\033["))
        return;
    for (size_t i = 0; i < text->size; i++) {
        size_t end =
            text_starts_with(start + i, "\033[") ? 2 + strspn(start + i + 2, "0123456789;") : 0;

        if (end && start[i + end] == 'm')
            i += end;
        else
            text->data[kept++] = text->data[i];
    }
    buffer_assign(text, (struct bytes){text->data, kept});
}

int diff_parse(struct diff *diff, struct bytes text, struct error *error)
{
    struct parser parser = {.diff = diff};
    int status = 0;

    lines_split(text, &parser.lines);
    while (status == 0 && parser.next < parser.lines.count)
        status = read_next(&parser, error);
    array_free(&parser.lines);
    if (status == 0 && !diff->files.count && text_trim(text).size)
        return error_set(error, "this is not a unified diff\n"
                                "Make one with git diff or with diff -u.");
    return status;
}

void diff_free(struct diff *diff)
{
    array_each(file, &diff->files) {
        array_each(hunk, &file->hunks) {
            array_free(&hunk->old_lines);
            array_free(&hunk->new_lines);
        }
        array_free(&file->hunks);
        free(file->old_name);
        free(file->new_name);
    }
    array_free(&diff->files);
}
