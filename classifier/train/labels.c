#include "classifier/train/labels.h"

#include <sha1.h>
#include <stdlib.h>
#include <string.h>

#include "classifier/lines.h"
#include "common/base/file.h"
#include "common/base/text.h"

#define HEADING "Start with a row of names between tabs, among them path, line and label."

enum column {
    COLUMN_PATH,
    COLUMN_LINE,
    COLUMN_LABEL,
    REQUIRED_COLUMNS,
    COLUMN_PACKAGE = REQUIRED_COLUMNS,
    COLUMN_KIND,
    COLUMN_SHA,
    COLUMNS,
};

static const char *const column_names[COLUMNS] = {"path",    "line", "label",
                                                  "package", "kind", "line_sha"};

struct reader {
    struct labels *labels;
    bool has_heading;
    uint32_t positions[COLUMNS];
};

/* Spreadsheets may put quotes around any cell. */
static char *next_cell(char **rest)
{
    char *cell = lines_trim(strsep(rest, "\t"));
    size_t size = strlen(cell);

    if (size < 2 || cell[0] != '"' || cell[size - 1] != '"')
        return cell;
    cell[size - 1] = '\0';
    return cell + 1;
}

static int read_heading(struct reader *reader, char *line, struct error *error)
{
    memset(reader->positions, 0xff, sizeof reader->positions);
    for (uint32_t position = 0; line; position++) {
        const char *name = next_cell(&line);

        for (size_t i = 0; i < COLUMNS; i++)
            if (strcasecmp(name, column_names[i]) == 0)
                reader->positions[i] = position;
    }
    for (size_t i = 0; i < REQUIRED_COLUMNS; i++)
        if (reader->positions[i] == NONE)
            return error_set(error, "there is no column named %s\n" HEADING, column_names[i]);
    reader->has_heading = true;
    return 0;
}

static int read_cells(const char *const cells[COLUMNS], struct labelled_place *place,
                      struct error *error)
{
    const char *label = cells[COLUMN_LABEL], *sha = cells[COLUMN_SHA];

    *place = (struct labelled_place){.line = lines_number(cells[COLUMN_LINE]), .kind = NONE};
    for (uint32_t kind = BRANCH_IF; kind <= BRANCH_ELSE; kind++)
        if (strcasecmp(cells[COLUMN_KIND], branch_kind_name(kind)) == 0)
            place->kind = kind;
    if (!*cells[COLUMN_PATH])
        return error_set(error, "the path is missing");
    if (!place->line)
        return error_set(error, "'%.40s' is no line number", cells[COLUMN_LINE]);
    if (strlen(label) != 1 || !strchr("01?", *label))
        return error_set(error, "'%.40s' is no label\nWrite 1 for an error, 0 or ?.", label);
    if (*cells[COLUMN_KIND] && place->kind == NONE)
        return error_set(error, "'%.40s' is no kind\nWrite if, else-if or else.",
                         cells[COLUMN_KIND]);
    if (*sha && (strlen(sha) < LINE_SHA_SIZE || sha[strspn(sha, "0123456789abcdefABCDEF")]))
        return error_set(error, "'%.40s' is not %d hexadecimal digits", sha, LINE_SHA_SIZE);
    memcpy(place->line_sha, sha, *sha ? LINE_SHA_SIZE : 0);
    place->label = *label == '?' ? LABEL_UNKNOWN : *label == '1' ? LABEL_ERROR : LABEL_NORMAL;
    place->package = string_copy(cells[COLUMN_PACKAGE]);
    place->path = string_copy(cells[COLUMN_PATH]);
    return 0;
}

static int read_row(void *context, char *line, struct error *error)
{
    struct reader *reader = context;
    const char *cells[COLUMNS] = {"", "", "", "", "", ""};
    struct labelled_place place;

    if (!reader->has_heading)
        return read_heading(reader, line, error);
    for (uint32_t position = 0; line; position++) {
        const char *cell = next_cell(&line);

        for (size_t i = 0; i < COLUMNS; i++)
            if (reader->positions[i] == position)
                cells[i] = cell;
    }
    if (read_cells(cells, &place, error) < 0)
        return -1;
    array_push(&reader->labels->places, place);
    return 0;
}

int labels_parse(struct labels *labels, struct bytes text, const char *name, struct error *error)
{
    struct reader reader = {.labels = labels};

    if (lines_each(text, name, read_row, &reader, error) < 0)
        return -1;
    return reader.has_heading ? 0 : error_set(error, "%s is empty\n" HEADING, name);
}

int labels_load(struct labels *labels, const char *path, struct error *error)
{
    struct buffer text = {0};
    int status = lines_load(path, &text, error);

    if (status == 0)
        status = labels_parse(labels, buffer_bytes(&text), path, error);
    buffer_free(&text);
    return status;
}

void labels_free(struct labels *labels)
{
    array_each(place, &labels->places) {
        free(place->package);
        free(place->path);
    }
    array_free(&labels->places);
}

bool folder_is_package(const char *folder, const char *package)
{
    char *absolute = path_absolute(folder);
    const char *name = path_base(absolute);
    size_t size = strlen(package);
    bool is_it = strncmp(name, package, size) == 0 && (!name[size] || name[size] == '-');

    free(absolute);
    return is_it;
}

static char *file_in(const char *folder, const char *path)
{
    char *joined = *path == '/' ? string_copy(path) : path_join(folder, path);
    char *found = file_exists(joined) ? path_absolute(joined) : NULL;

    free(joined);
    return found;
}

static char *file_below(const char *folder, const struct labelled_place *place)
{
    string_array names = {0};
    struct error ignored;
    char *found = NULL;

    folder_list(folder, &names, &ignored);
    array_each(name, &names) {
        char *tree = path_join(folder, *name);

        if (!found && text_starts_with(*name, place->package) &&
            folder_is_package(tree, place->package))
            found = file_in(tree, place->path);
        free(tree);
    }
    string_array_free(&names);
    return found;
}

char *label_find_file(const struct labelled_place *place, const string_array *folders)
{
    char *found = NULL;

    array_each(folder, folders)
        if (!found && (!*place->package || folder_is_package(*folder, place->package)))
            found = file_in(*folder, place->path);
    array_each(folder, folders)
        if (!found && *place->package)
            found = file_below(*folder, place);
    return found;
}

/* The last branch's line is hashed again only if this one is on another. */
void line_shas_init(struct line_shas *shas, const struct survey *survey)
{
    struct bytes text = survey->code.text, line;
    char digest[SHA1_DIGEST_STRING_LENGTH];
    struct line_sha sha = {""};
    uint32_t last = 0;

    *shas = (struct line_shas){0};
    array_each(branch, &survey->branches) {
        const struct lexeme *keyword = &survey->code.lexemes.items[branch->keyword];
        size_t start = keyword->offset - (keyword->position.column - 1);

        if (keyword->position.line != last) {
            text_next_line(&(struct bytes){text.data + start, text.size - start}, &line);
            line = text_trim(line);
            memcpy(sha.text, SHA1Data(line.data, line.size, digest), LINE_SHA_SIZE);
        }
        last = keyword->position.line;
        array_push(&shas->by_branch, sha);
    }
}

uint32_t label_find_branch(const struct labelled_place *place, const struct survey *survey,
                           const struct line_shas *shas)
{
    uint32_t best = NONE;
    uint64_t least = UINT64_MAX;

    for (uint32_t i = 0; i < survey->branches.count; i++) {
        const struct branch *branch = &survey->branches.items[i];
        uint32_t line = branch_position(survey, branch).line;
        uint64_t distance = MAX(line, place->line) - MIN(line, place->line);
        bool fits = *place->line_sha
                        ? strcasecmp(place->line_sha, shas->by_branch.items[i].text) == 0
                        : !distance;

        /* Of several on one line, the innermost is meant. */
        distance = 2 * distance + !branch->is_innermost;
        if (fits && (place->kind == NONE || place->kind == branch->kind) && distance < least) {
            best = i;
            least = distance;
        }
    }
    return best;
}
