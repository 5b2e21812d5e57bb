#include "classifier/train/examples.h"

#include <stdlib.h>
#include <string.h>

#include "classifier/describe.h"
#include "classifier/source.h"
#include "common/base/file.h"
#include "common/base/hash.h"

struct describing {
    struct collection *collection;
    const struct lexicon *lexicon;
    bool all;
    struct table seen;
    uint32_t next_label;
};

static uint32_t add_file(struct collection *collection, const char *path, uint32_t project)
{
    uint32_t file = intern_text(&collection->paths, path);

    if (file == collection->projects.count)
        array_push(&collection->projects, project);
    return file;
}

int collection_add_folders(struct collection *collection, const string_array *folders,
                           const struct notices *notices, struct error *error)
{
    int status = 0;

    for (uint32_t project = 0; project < folders->count && status == 0; project++) {
        string_array paths = {0};

        status = source_files_find(folders->items[project], &paths, notices, error);
        array_each(path, &paths) {
            char *absolute = path_absolute(*path);

            add_file(collection, absolute, project);
            free(absolute);
        }
        string_array_free(&paths);
    }
    return status;
}

static uint32_t project_of(const char *path, const string_array *folders)
{
    uint32_t project = 0;

    for (uint32_t i = 0; i < folders->count; i++) {
        char *folder = path_absolute(folders->items[i]);

        project = path_below(path, folder) ? i : project;
        free(folder);
    }
    return project;
}

static int by_file(const void *a, const void *b)
{
    const struct placed_label *first = a, *second = b;

    return first->file != second->file ? ORDER(first->file, second->file)
                                       : ORDER(first->place, second->place);
}

void collection_add_labels(struct collection *collection, const struct labels *labels,
                           const string_array *folders)
{
    array_each(place, &labels->places) {
        if (place->label == LABEL_UNKNOWN)
            continue;

        char *path = label_find_file(place, folders);

        if (path)
            array_push(&collection->labels,
                       {add_file(collection, path, project_of(path, folders)), place});
        collection->lost_labels += !path;
        free(path);
    }
    array_sort(&collection->labels, by_file);
}

/* Returns a label for each branch, which the caller frees. */
static uint8_t *take_labels(struct describing *describing, uint32_t file,
                            const struct survey *survey)
{
    struct collection *collection = describing->collection;
    uint8_t *given = memory_zeroed(survey->branches.count, 1);
    struct line_shas shas = {0};

    memset(given, LABEL_UNKNOWN, survey->branches.count);
    for (; describing->next_label < collection->labels.count &&
           collection->labels.items[describing->next_label].file == file;
         describing->next_label++) {
        const struct labelled_place *place = collection->labels.items[describing->next_label].place;

        if (!shas.by_branch.count)
            line_shas_init(&shas, survey);

        uint32_t branch = label_find_branch(place, survey, &shas);

        if (branch == NONE)
            collection->lost_labels++;
        else
            given[branch] = place->label;
    }
    array_free(&shas.by_branch);
    return given;
}

static void describe_file(struct describing *describing, uint32_t file, const struct survey *survey)
{
    uint8_t *given = take_labels(describing, file, survey);
    struct buffer text = {0};
    struct context context;

    context_init(&context, survey, describing->lexicon);
    for (uint32_t i = 0; i < survey->branches.count; i++) {
        if (given[i] == LABEL_UNKNOWN && !describing->all)
            continue;
        describe_branch(&context, i, &text);
        if (table_add(&describing->seen, hash_bytes(text.data, text.size)) ||
            given[i] != LABEL_UNKNOWN)
            array_push(&describing->collection->examples,
                       {string_copy(buffer_text(&text)), file,
                        branch_position(survey, &survey->branches.items[i]).line, given[i]});
    }
    context_free(&context);
    buffer_free(&text);
    free(given);
}

void collection_describe(struct collection *collection, const struct lexicon *lexicon, bool all,
                         const struct notices *notices)
{
    struct describing describing = {.collection = collection, .lexicon = lexicon, .all = all};

    for (uint32_t file = 0; file < collection->projects.count; file++) {
        struct source_file source;
        struct error problem;

        if (source_file_read(&source, collection_path(collection, file), &problem) < 0) {
            notice(notices, "skipping a source: %s", problem.message);
            survey_free(&source.survey);
        }
        describe_file(&describing, file, &source.survey);
        source_file_free(&source);
    }
    table_free(&describing.seen);
}

void collection_free(struct collection *collection)
{
    array_each(example, &collection->examples)
        free(example->description);
    array_free(&collection->examples);
    array_free(&collection->labels);
    array_free(&collection->projects);
    intern_free(&collection->paths);
}
