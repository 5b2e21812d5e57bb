#include "fuzzer/stages/import.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "fuzzer/exec/allowed_options.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/store/seed_archive.h"

void importer_free(struct importer *importer)
{
    input_files_free(&importer->spare);
    input_files_free(&importer->first);
    table_free(&importer->read);
}

int import_list(struct importer *importer, struct error *error)
{
    struct search *search = importer->evaluator->search;
    const char *corpus = importer->evaluator->recorder->store.corpus;
    uint64_t size = USUAL_MAX_SIZE;

    if ((folder_exists(corpus) && input_files_add(&importer->first, corpus, error) < 0) ||
        seeds_list(&importer->first, &search->options->seed_folders, search->options->folder,
                   error) < 0)
        return -1;
    input_files_sort(&importer->first);
    array_each(file, &importer->first.files)
        size = MAX(size, MIN(file->size, (uint64_t)LARGEST_USUAL_SEED));
    search->max_size = (uint32_t)(search->options->max_size ? search->options->max_size : size);
    return 0;
}

/* The result may point to `room`. */
static struct test_case as_allowed(struct importer *importer, const char *path,
                                   struct test_case test, struct extras *room)
{
    const struct campaign_options *options = importer->evaluator->search->options;

    if (!test.extras)
        return test;
    *room = *test.extras;
    if (!extras_keep_allowed(room, &options->allowed_options) && !importer->has_dropped_arguments &&
        !options_spare(options, path)) {
        importer->has_dropped_arguments = true;
        notice(
            &options->target.notices,
            "%s has arguments that no --option allows; here and in other inputs they are left out",
            path);
    }
    return (struct test_case){test.input, room};
}

static int recheck(void *context, const char *path, struct test_case test, struct error *error)
{
    struct importer *importer = context;
    struct evaluator *evaluator = importer->evaluator;
    struct extras extras;

    if (search_is_over(evaluator->search))
        return 1;
    test = as_allowed(importer, path, test, &extras);
    return MIN(confirm_by_replay(&evaluator->confirmer, test, error), 0);
}

/* A bug that has been fixed since keeps its folder, but no longer counts. */
static int recheck_findings(struct importer *importer, struct error *error)
{
    const struct evaluator *evaluator = importer->evaluator;
    struct replay_loop loop = {recheck, importer, &evaluator->search->options->target.notices,
                               .cut = INPUT_LIMIT};
    struct input_files files = {0};
    string_array paths = {0};
    bool failed = findings_list_inputs(&evaluator->recorder->store, &paths, error) < 0 ||
                  input_files_add_all(&files, &paths, error) < 0 ||
                  input_files_replay(&files, &loop, error) < 0;

    input_files_free(&files);
    string_array_free(&paths);
    return failed ? -1 : 0;
}

static int run_file(struct importer *importer, const char *path, struct test_case test,
                    struct error *error)
{
    struct evaluator *evaluator = importer->evaluator;
    bool in_corpus = path_below(path, evaluator->recorder->store.corpus) != NULL;
    struct extras extras;

    test = as_allowed(importer, path, test, &extras);
    if (keep_if_interesting(evaluator, test, in_corpus ? FROM_CORPUS_FOLDER : FROM_SEEDS, error) <
        0)
        return -1;
    if (!in_corpus)
        techniques_tell(evaluator->feedbacks, note_seed, evaluator->search, &evaluator->trace);
    return importer->progress(importer->context, error);
}

static int run_spare(struct importer *importer, const char *path, struct test_case test,
                     struct error *error)
{
    uint64_t start = clock_now();
    int status = run_file(importer, path, test, error);

    importer->spare_time += clock_now() - start;
    return status;
}

static int take(void *context, const char *path, struct test_case test, struct error *error)
{
    struct importer *importer = context;
    const struct search *search = importer->evaluator->search;

    if (search_is_over(search))
        return 1;
    if (!search->options->spare_seed_time || !options_spare(search->options, path))
        return run_file(importer, path, test, error);
    if (importer->spare_time < search->options->spare_seed_time)
        return run_spare(importer, path, test, error);
    array_push(&importer->spare.files, {.path = string_copy(path)});
    return 0;
}

static int take_spare(struct importer *importer, struct error *error)
{
    const struct search *search = importer->evaluator->search;
    uint64_t own = search->options->spare_seed_time, passed = clock_now() - search->started;
    struct owned_case test = {0};
    int status = 0;

    while (status == 0 && importer->next_spare < importer->spare.files.count &&
           importer->spare_time < own + (passed - MIN(passed, own)) / SPARE_SHARE &&
           !search_is_over(search)) {
        const char *path = importer->spare.files.items[importer->next_spare++].path;

        if (input_read_or_skip(path, search->max_size, &test, NULL))
            status = run_spare(importer, path, case_view(&test), error);
    }
    case_free(&test);
    return status;
}

void import_tell_left_out(const struct importer *importer)
{
    uint32_t left = importer->spare.files.count - importer->next_spare;

    if (left)
        notice(&importer->evaluator->search->options->target.notices,
               "%s had no time for the largest %u of the tests' seeds",
               path_base(importer->evaluator->search->options->target.argv[0]), left);
}

/* Frees the list. A file that was still being copied is read again once it has grown. */
static int take_unread(struct importer *importer, struct input_files *list, uint32_t *left,
                       struct error *error)
{
    const struct search *search = importer->evaluator->search;
    struct recorder *recorder = importer->evaluator->recorder;
    struct replay_loop loop = {take, importer, &search->options->target.notices,
                               .cut = search->max_size};
    struct input_files unread = {0};

    array_each(file, &list->files) {
        if (path_below(file->path, recorder->store.corpus))
            table_add(&recorder->known, hash_text(path_base(file->path)));
        if (table_add(&importer->read, hash_combine(hash_text(file->path), file->size)))
            array_push(&unread.files, *file);
    }

    int status = input_files_replay(&unread, &loop, error);

    *left = unread.files.count - loop.visited;
    array_free(&unread.files);
    input_files_free(list);
    return status;
}

/* Something is needed to mutate, even if every input so far has failed or been rejected. */
static int make_first_entry(struct evaluator *evaluator, struct error *error)
{
    struct search *search = evaluator->search;
    uint8_t noise[32];
    struct test_case start = {.input = {noise, MIN(sizeof noise, search->max_size)}};

    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)(' ' + rng_below(&search->rng, '~' - ' '));
    /* Noise comes first. A program that reads into a zeroed buffer may treat both alike, and no
       comparison can be traced back to a place in an empty input. */
    if ((!search->corpus.entries.count &&
         keep_if_interesting(evaluator, start, FROM_SEEDS, error) < 0) ||
        keep_if_interesting(evaluator, (struct test_case){.input = {noise, 0}}, FROM_SEEDS, error) <
            0)
        return -1;
    if (!search->corpus.entries.count)
        corpus_add(&search->corpus, start, &(struct trace){0});
    if (!search->target->program.edge_count)
        return error_set(error,
                         "%s has Gimlet's runtime, but ran no instrumented code\n"
                         "Compile its sources with gimlet-cc, not only link them.",
                         search->options->target.argv[0]);
    return 0;
}

int import_first(struct importer *importer, struct error *error)
{
    struct evaluator *evaluator = importer->evaluator;
    struct search *search = evaluator->search;
    const struct notices *notices = &search->options->target.notices;
    uint32_t left, cut = 0, total = importer->first.files.count;

    if (recheck_findings(importer, error) < 0)
        return -1;
    executor_startup_features(search->executor, &evaluator->trace.features);
    techniques_tell(evaluator->feedbacks, note_coverage, search, &evaluator->trace.features);
    array_each(file, &importer->first.files)
        cut += file->size > search->max_size;
    if (cut)
        notice(notices,
               "%u of the seeds %s longer than %u bytes and will be cut; --max-len raises that",
               cut, cut == 1 ? "is" : "are", search->max_size);
    if (take_unread(importer, &importer->first, &left, error) < 0)
        return -1;
    if (left && !search->stats.findings)
        notice(notices, "stopped with %u of %u saved inputs and seeds not yet run", left, total);
    if (!search_is_over(search) && make_first_entry(evaluator, error) < 0)
        return -1;
    search->seed_count = search->corpus.entries.count;
    return 0;
}

/* The corpus folder's files are named by content, so a known name needs no look at the file. */
static void list_unknown(const struct recorder *recorder, string_array *names,
                         struct input_files *list)
{
    array_each(name, names) {
        if (**name == '.' || table_get(&recorder->known, hash_text(*name)) != NONE)
            continue;

        char *path = path_join(recorder->store.corpus, *name);
        struct stat file;

        if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size)
            array_push(&list->files, {.path = path, .size = (uint64_t)file.st_size});
        else
            free(path);
    }
    string_array_free(names);
}

/* For what people have put there, and for any input that a journal named before NFS showed it. */
static int list_folders(struct importer *importer, struct input_files *list, struct error *error)
{
    const struct recorder *recorder = importer->evaluator->recorder;
    uint64_t start = clock_now();
    string_array names = {0};

    if (start < importer->due)
        return 0;

    int status = folder_list(recorder->store.corpus, &names, error);

    list_unknown(recorder, &names, list);
    /* A seed folder that has gone away since the start is no reason to stop. An archive is not
       a folder, and its members have been read. */
    array_each(folder, &importer->evaluator->search->options->seed_folders)
        if (folder_exists(*folder))
            input_files_add(list, *folder, &(struct error){""});
    /* The larger the folders, the less often they are listed. */
    importer->due = start + MAX(SECOND, 200 * (clock_now() - start));
    return status;
}

int import_new(struct importer *importer, struct error *error)
{
    struct recorder *recorder = importer->evaluator->recorder;
    struct input_files list = {0};
    uint32_t left;

    list_unknown(recorder, &recorder->unread, &list);
    if (list_folders(importer, &list, error) == 0)
        return take_unread(importer, &list, &left, error) < 0 ? -1 : take_spare(importer, error);
    input_files_free(&list);
    return -1;
}
