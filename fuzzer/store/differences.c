#include "fuzzer/store/differences.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "common/base/file.h"
#include "common/base/text.h"

#define COUNTS_FOLDER ".counts"
#define DESCRIPTION_FILE "difference.json"

static const struct {
    const char *folder, *prefix;
} kinds[DIFFERENCE_KINDS] = {{"behavior", "behavior"}, {"slowdowns", "slowdown"}};

/* Appends the paths of what a folder holds, hidden files aside. */
static void list_paths(const char *folder, string_array *paths)
{
    string_array names = {0};
    struct error ignored;

    folder_list(folder, &names, &ignored);
    array_each(name, &names)
        if (**name != '.')
            array_push(paths, path_join(folder, *name));
    string_array_free(&names);
}

/* Appends the path of each file of this name that a difference has. */
static void list_files(const char *folder, enum difference_kind kind, const char *name,
                       string_array *paths)
{
    char *parent = path_join(folder, kinds[kind].folder);
    string_array folders = {0};

    list_paths(parent, &folders);
    array_each(one, &folders) {
        char *path = path_join(*one, name);

        if (file_exists(path))
            array_push(paths, path);
        else
            free(path);
    }
    string_array_free(&folders);
    free(parent);
}

static char *counts_folder(const char *folder, enum difference_kind kind)
{
    return string_format("%s/%s/" COUNTS_FOLDER, folder, kinds[kind].folder);
}

void differences_list_inputs(const char *folder, enum difference_kind kind, string_array *paths)
{
    list_files(folder, kind, "input", paths);
}

void differences_reset(const char *folder)
{
    string_array paths = {0};

    for (enum difference_kind kind = 0; kind < DIFFERENCE_KINDS; kind++) {
        list_files(folder, kind, DESCRIPTION_FILE, &paths);
        array_push(&paths, counts_folder(folder, kind));
    }
    array_each(path, &paths)
        folder_remove(*path);
    string_array_free(&paths);
}

/* Cuts between characters, so that what is left is still UTF-8. */
static char *short_line(const char *text)
{
    char *line = text_printable(text);
    size_t end = DIFFERENCE_TEXT_LIMIT - strlen("...");

    for (char *at = line; (at = strpbrk(at, "\n\t"));)
        *at = ' ';
    if (strlen(line) <= DIFFERENCE_TEXT_LIMIT)
        return line;
    while ((line[end] & 0xc0) == 0x80)
        end--;
    memcpy(line + end, "...", sizeof "...");
    return line;
}

static char *copy_of(const char *text)
{
    return text ? string_copy(text) : NULL;
}

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool is_listed(const struct differences *differences, const char *id)
{
    array_each(difference, &differences->list)
        if (strcmp(difference->id, id) == 0)
            return true;
    return false;
}

static int load_one(const char *path, struct differences *differences, struct error *error)
{
    json_t *saved = json_load_versioned(path, "a difference", CAMPAIGN_FORMAT, error);

    if (!saved)
        return -1;

    const char *base = text_in(saved, "base"), *head = text_in(saved, "head");
    char *folder = path_parent(path);
    int status = base && head ? 0 : error_set(error, "%s lacks its two results\nRemove it.", path);

    if (status == 0 && !is_listed(differences, path_base(folder)))
        array_push(&differences->list,
                   {.id = string_copy(path_base(folder)),
                    .input = path_join(folder, "input"),
                    .base = short_line(base),
                    .head = short_line(head),
                    .file = copy_of(text_in(saved, "file")),
                    .function = copy_of(text_in(saved, "function")),
                    .line = (uint32_t)json_integer_value(json_object_get(saved, "line")),
                    .refused_seed = copy_of(text_in(saved, "refused_seed"))});
    free(folder);
    json_decref(saved);
    return status;
}

static int load_count(const char *path, struct differences *differences, struct error *error)
{
    json_t *saved = json_load_versioned(path, "a count of inputs", CAMPAIGN_FORMAT, error);

    if (!saved)
        return -1;
    differences->compared += (uint64_t)json_integer_value(json_object_get(saved, "compared"));
    json_decref(saved);
    return 0;
}

static int by_importance(const void *left, const void *right)
{
    const struct difference *a = left, *b = right;
    int order = ORDER(!a->refused_seed, !b->refused_seed);

    if (!order)
        order = a->file && b->file ? strcmp(a->file, b->file) : ORDER(!a->file, !b->file);
    if (!order)
        order = ORDER(a->line, b->line);
    return order ? order : strcmp(a->id, b->id);
}

int differences_load(const char *folder, enum difference_kind kind, struct differences *differences,
                     struct error *error)
{
    char *parent = counts_folder(folder, kind);
    string_array descriptions = {0}, counts = {0};
    int status = 0;

    list_files(folder, kind, DESCRIPTION_FILE, &descriptions);
    list_paths(parent, &counts);
    array_each(path, &descriptions)
        status = status < 0 ? status : load_one(*path, differences, error);
    array_each(path, &counts)
        status = status < 0 ? status : load_count(*path, differences, error);
    array_sort(&differences->list, by_importance);
    string_array_free(&descriptions);
    string_array_free(&counts);
    free(parent);
    return status;
}

void difference_free(struct difference *difference)
{
    free(difference->id);
    free(difference->input);
    free(difference->base);
    free(difference->head);
    free(difference->file);
    free(difference->function);
    free(difference->refused_seed);
}

void differences_free(struct differences *differences)
{
    array_each(difference, &differences->list)
        difference_free(difference);
    array_free(&differences->list);
    differences->compared = 0;
}

char *difference_id(enum difference_kind kind, const char *function, uint64_t group)
{
    char *id = string_format("%s-%.40s%s%08" PRIx32, kinds[kind].prefix, function ? function : "",
                             function ? "-" : "", (uint32_t)group);

    for (char *at = id; *at; at++)
        if (!isalnum((uint8_t)*at) && *at != '-')
            *at = '_';
    return id;
}

static json_t *text_or_null(const char *text)
{
    return text ? json_text(text) : json_null();
}

static json_t *describe(const struct difference *difference)
{
    char *base = short_line(difference->base), *head = short_line(difference->head);
    json_t *value =
        json_pack("{s:i, s:s, s:s, s:o, s:o, s:I, s:o}", "format", CAMPAIGN_FORMAT, "base", base,
                  "head", head, "file", text_or_null(difference->file), "function",
                  text_or_null(difference->function), "line", (json_int_t)difference->line,
                  "refused_seed", text_or_null(difference->refused_seed));

    free(base);
    free(head);
    return value;
}

/* Workers may find one difference at once. The lock keeps an input with its own description. */
int difference_save(const struct store *store, enum difference_kind kind,
                    const struct difference *difference, struct test_case test, struct error *error)
{
    char *folder = string_format("%s/%s/%s", store->root, kinds[kind].folder, difference->id);
    char *input = path_join(folder, "input"), *description = path_join(folder, DESCRIPTION_FILE);
    int status = folder_create(folder, error), lock = open(folder, O_RDONLY | O_CLOEXEC);

    flock(lock, LOCK_EX);
    if (status == 0 && (case_write(input, store->staging, test, error) < 0 ||
                        json_save(description, store->staging, describe(difference), error) < 0))
        status = -1;
    close(lock);
    free(description);
    free(input);
    free(folder);
    return status;
}

int differences_save_count(const struct store *store, enum difference_kind kind, uint64_t name,
                           uint64_t compared, struct error *error)
{
    char *folder = counts_folder(store->root, kind);
    char *path = string_format("%s/%016" PRIx64, folder, name);
    int status = folder_create(folder, error);

    if (status == 0)
        status = json_save(
            path, store->staging,
            json_pack("{s:i, s:I}", "format", CAMPAIGN_FORMAT, "compared", (json_int_t)compared),
            error);
    free(path);
    free(folder);
    return status;
}
