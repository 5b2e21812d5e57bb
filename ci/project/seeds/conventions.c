#include "ci/project/seeds/conventions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"
#include "common/formats/protocol.h"
#include "fuzzer/store/dictionary_file.h"
#include "patchmap/diff/paths.h"

#define CORPUS_WORDS "corpus corpora seed seeds seed[-_]corpus static_seed inputs in testcases"

enum {
    LONGEST_TIMEOUT_SECONDS = 86400,
    MOST_MEGABYTES = 1 << 30,
};

struct search {
    const struct tree *tree;
    const char *harness;
    char *folder;       /* the harness's */
    string_array names; /* its own, and then that without words such as "fuzzer" */
};

static uint64_t number_up_to(const char *text, uint64_t most)
{
    return isdigit((uint8_t)*text) ? MIN((uint64_t)strtoull(text, NULL, 10), most) : 0;
}

static void read_option(struct provisions *provisions, const char *key, const char *value,
                        struct buffer *dictionary)
{
    if (path_fits(key, "max_len"))
        provisions->max_size = number_up_to(value, INPUT_LIMIT);
    else if (path_fits(key, "timeout"))
        provisions->timeout_ms = number_up_to(value, LONGEST_TIMEOUT_SECONDS) * 1000;
    else if (path_fits(key, "rss_limit_mb"))
        provisions->memory_mb = number_up_to(value, MOST_MEGABYTES);
    else if (path_fits(key, "detect_leaks"))
        provisions->ignores_leaks = path_fits(value, "0 false");
    else if (path_fits(key, "dict"))
        buffer_assign(dictionary, text_bytes(value));
}

static char *trimmed_copy(const uint8_t *start, const uint8_t *end)
{
    struct bytes text = text_trim((struct bytes){start, (size_t)(end - start)});

    return memory_copy(text.data, text.size);
}

/* Its keys have underscores, which git's syntax, and so libgit2's parser, does not allow. */
void provisions_parse_options(struct provisions *provisions, struct bytes text,
                              struct buffer *dictionary)
{
    for (struct bytes line; text_next_line(&text, &line);) {
        const uint8_t *sign = line.size ? memchr(line.data, '=', line.size) : NULL;

        if (!sign)
            continue;

        char *key = trimmed_copy(line.data, sign);
        char *value = trimmed_copy(sign + 1, line.data + line.size);

        read_option(provisions, key, value, dictionary);
        free(value);
        free(key);
    }
}

static void list_names(struct search *search, bool is_exact)
{
    static const char *const starts[] = {"fuzzer_", "fuzz_", "fuzz-"};
    static const char *const ends[] = {"_fuzzer", "-fuzzer", "_fuzz", "_harness"};
    char *stem = path_without_ending(path_base(search->harness));

    array_push(&search->names, stem);
    for (size_t i = 0; !is_exact && i < COUNT_OF(starts); i++)
        if (text_starts_with(stem, starts[i]))
            strings_add(&search->names, stem + strlen(starts[i]));
    for (size_t i = 0; !is_exact && i < COUNT_OF(ends); i++)
        if (text_ends_with(stem, ends[i]))
            array_push(&search->names, memory_copy(stem, strlen(stem) - strlen(ends[i])));
}

/* Whether a file's or folder's own name is one of the harness's, and then one of `endings`. */
static bool bears_name(const struct search *search, const char *path, const char *endings)
{
    array_each(name, &search->names) {
        const char *rest = path_base(path) + strlen(*name);

        if (text_starts_with(path_base(path), *name) &&
            (*endings ? path_fits(rest, endings) : !*rest))
            return true;
    }
    return false;
}

static const char *nearest_named(const struct search *search, const char *endings)
{
    const char *best = NULL;

    array_each(path, &search->tree->files)
        if (bears_name(search, *path, endings) &&
            (!best ||
             path_shared_depth(*path, search->harness) > path_shared_depth(best, search->harness)))
            best = *path;
    return best;
}

static bool is_near(const struct search *search, const char *parent)
{
    return strcmp(parent, search->folder) == 0 || path_fits(parent, ". test tests *fuzz*");
}

/* A link could lead to any file of the machine, and seeds end up in published results. */
static void add_inside(const struct tree *tree, const char *path, string_array *paths)
{
    char *whole = path_join(tree->root, path), *resolved = path_absolute(whole);

    if (path_below(resolved, tree->root) && file_exists(resolved))
        strings_add(paths, resolved);
    free(resolved);
    free(whole);
}

static void consider_folder(const struct search *search, const char *folder, bool wants_named,
                            string_array *seeds)
{
    char *parent = path_parent(folder);
    bool is_named = bears_name(search, folder, "[-_.]corpus [-_]seed[-_]corpus [-_]seeds") ||
                    (bears_name(search, folder, "") && path_fits(path_base(parent), CORPUS_WORDS));

    if (wants_named ? is_named
                    : path_fits(path_base(folder), CORPUS_WORDS) && is_near(search, parent))
        add_inside(search->tree, folder, seeds);
    free(parent);
}

static void find_folders(const struct search *search, bool wants_named, string_array *seeds)
{
    const char *previous = "";

    array_each(path, &search->tree->files) {
        uint32_t seen = path_shared_depth(*path, previous), depth = 0;

        for (const char *end = *path; (end = strchr(end, '/')); end++) {
            char *folder = depth++ < seen ? NULL : memory_copy(*path, (size_t)(end - *path));

            if (folder)
                consider_folder(search, folder, wants_named, seeds);
            free(folder);
        }
        previous = *path;
    }
}

/* One that is named after another harness is that one's. */
static void find_shared_dictionaries(const struct search *search, string_array *dictionaries)
{
    array_each(path, &search->tree->files) {
        if (!path_fits(*path, "*.dict"))
            continue;

        char *parent = path_parent(*path), *stem = path_without_ending(*path);
        bool is_taken = false;

        array_each(other, &search->tree->files)
            is_taken |=
                text_starts_with(*other, stem) && path_fits(*other + strlen(stem), ".c .c[cpx]*");
        if (!is_taken && is_near(search, parent))
            add_inside(search->tree, *path, dictionaries);
        free(stem);
        free(parent);
    }
}

static void find_dictionaries(const struct search *search, const char *given, bool is_exact,
                              string_array *dictionaries)
{
    const char *named = nearest_named(search, ".dict");

    array_each(path, &search->tree->files)
        if (*given && path_has_tail(*path, path_base(given)))
            add_inside(search->tree, *path, dictionaries);
    if (named)
        add_inside(search->tree, named, dictionaries);
    if (!dictionaries->count && !is_exact)
        find_shared_dictionaries(search, dictionaries);
}

/* The user did not ask for these, so a bad one must not stop the run. */
static void keep_readable(string_array *dictionaries, const struct notices *notices)
{
    uint32_t kept = 0;

    array_each(path, dictionaries) {
        struct interned tokens = {0};
        struct error error;

        if (dictionary_read(*path, &tokens, &(struct notices){0}, &error) == 0) {
            dictionaries->items[kept++] = *path;
        } else {
            notice(notices, "skipping a dictionary: %s", error.message);
            free(*path);
        }
        intern_free(&tokens);
    }
    dictionaries->count = kept;
}

void provisions_find(struct provisions *provisions, const struct tree *tree, const char *harness,
                     const char *program, bool is_exact, const struct notices *notices)
{
    struct search search = {tree, harness, .folder = path_parent(harness)};
    struct buffer text = {0}, dictionary = {0};

    list_names(&search, is_exact);
    strings_add(&search.names, program);

    const char *options = nearest_named(&search, ".options");
    const char *archive = nearest_named(&search, "_seed_corpus.zip");

    if (options && source_read(tree->root, options, &text))
        provisions_parse_options(provisions, buffer_bytes(&text), &dictionary);
    find_dictionaries(&search, buffer_text(&dictionary), is_exact, &provisions->dictionaries);
    keep_readable(&provisions->dictionaries, notices);
    if (archive)
        add_inside(tree, archive, &provisions->seeds);
    find_folders(&search, true, &provisions->seeds);
    if (!provisions->seeds.count && !is_exact)
        find_folders(&search, false, &provisions->seeds);
    buffer_free(&dictionary);
    buffer_free(&text);
    string_array_free(&search.names);
    free(search.folder);
}

void provisions_free(struct provisions *provisions)
{
    string_array_free(&provisions->seeds);
    string_array_free(&provisions->dictionaries);
}
