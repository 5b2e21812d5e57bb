/* Inputs that come from files: earlier findings, seeds, and the corpus folder. */
#include "fuzzer/campaign_state.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/file.h"
#include "common/hash.h"

/* A bug that has been fixed since keeps its folder, but no longer counts. */
int intake_earlier_findings(struct campaign *campaign, struct error *error)
{
    string_array paths = {0};
    struct buffer input = {0};
    int status = findings_list_inputs(&campaign->store, &paths, error);

    for (uint32_t i = 0; i < paths.count && status >= 0 && !campaign_is_over(campaign); i++) {
        status = file_read_start(paths.items[i], INPUT_LIMIT, &input, error);
        if (status == 0)
            status = triage_suspect(campaign->triage, buffer_bytes(&input), error);
    }
    buffer_free(&input);
    string_array_free(&paths);
    return MIN(status, 0);
}

static int take_file(struct campaign *campaign, const char *path, struct buffer *input,
                     struct error *error)
{
    bool in_corpus = path_below(path, campaign->store.corpus) != NULL;
    struct error unreadable;

    if (in_corpus)
        table_add(&campaign->admission.saved, hash_text(path_base(path)));
    if (file_read_start(path, campaign->max_size, input, &unreadable) < 0) {
        notice(&campaign->options.target.notices, "skipping an input: %s", unreadable.message);
        return 0;
    }
    if (admit_input(campaign, buffer_bytes(input), in_corpus ? FROM_CORPUS_FOLDER : FROM_SEEDS,
                    error) < 0)
        return -1;
    if (!in_corpus)
        error_paths_note_seed(campaign, &campaign->admission.first.features);
    return record_progress(campaign, false, error);
}

/* A file that was still being copied is read again once it has grown. */
static bool is_unread(struct campaign *campaign, const struct seed *seed)
{
    return table_add(&campaign->admission.seeds_read,
                     hash_combine(hash_text(seed->path), seed->size));
}

/* Something is needed to mutate, even if every input so far has failed or been rejected. */
static int make_first_entry(struct campaign *campaign, struct error *error)
{
    uint8_t noise[32];
    struct bytes start = {noise, MIN(sizeof noise, campaign->max_size)};

    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)(' ' + rng_below(&campaign->rng, '~' - ' '));
    /* Noise comes first. A program that reads into a zeroed buffer may treat both alike, and no
       comparison can be traced back to a place in an empty input. */
    if (!campaign->corpus.entries.count && admit_input(campaign, start, FROM_SEEDS, error) < 0)
        return -1;
    if (admit_input(campaign, (struct bytes){noise, 0}, FROM_SEEDS, error) < 0)
        return -1;
    if (!campaign->corpus.entries.count)
        corpus_add(&campaign->corpus, start, &(struct trace){0});
    return 0;
}

int intake_seeds(struct campaign *campaign, struct error *error)
{
    const struct notices *notices = &campaign->options.target.notices;
    struct buffer input = {0};
    uint32_t done = 0, cut = 0, total = campaign->seeds.files.count;
    int status = 0;

    executor_startup_features(campaign->fast, &campaign->parent.features);
    admit_note_coverage(campaign, &campaign->parent.features);
    array_each(seed, &campaign->seeds.files)
        cut += seed->size > campaign->max_size;
    if (cut)
        notice(notices,
               "%u of the seeds %s longer than %u bytes and will be cut; --max-len raises that",
               cut, cut == 1 ? "is" : "are", campaign->max_size);
    for (; done < total && status == 0 && !campaign_is_over(campaign); done++)
        if (is_unread(campaign, &campaign->seeds.files.items[done]))
            status = take_file(campaign, campaign->seeds.files.items[done].path, &input, error);
    if (done < total && status == 0 && !campaign->stats.findings)
        notice(notices, "stopped with %u of %u saved inputs and seeds not yet run", total - done,
               total);
    buffer_free(&input);
    seeds_free(&campaign->seeds);
    if (status < 0 || campaign_is_over(campaign))
        return status;
    if (make_first_entry(campaign, error) < 0)
        return -1;
    if (!campaign->target->program.edge_count)
        return error_set(error,
                         "%s has Gimlet's runtime, but ran no instrumented code\n"
                         "Compile its sources with gimlet-cc, not only link them.",
                         campaign->options.target.argv[0]);
    return 0;
}

/* The corpus folder's files are named by content, so a known name needs no look at the file. */
static int take_from_corpus(struct campaign *campaign, string_array *names, struct buffer *input,
                            struct error *error)
{
    int status = 0;

    for (uint32_t i = 0; i < names->count && status == 0 && !campaign_is_over(campaign); i++) {
        if (names->items[i][0] == '.' ||
            table_get(&campaign->admission.saved, hash_text(names->items[i])) != NONE)
            continue;

        char *path = path_join(campaign->store.corpus, names->items[i]);
        struct stat file;

        if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size)
            status = take_file(campaign, path, input, error);
        free(path);
    }
    string_array_free(names);
    return status;
}

/* A seed folder that has gone away since the start is no reason to stop. */
static int take_new_seeds(struct campaign *campaign, struct buffer *input, struct error *error)
{
    struct seeds seeds = {0};
    struct error ignored;
    int status = 0;

    array_each(folder, &campaign->options.seed_folders)
        seeds_add(&seeds, *folder, &ignored);
    for (uint32_t i = 0; i < seeds.files.count && status == 0 && !campaign_is_over(campaign); i++)
        if (is_unread(campaign, &seeds.files.items[i]))
            status = take_file(campaign, seeds.files.items[i].path, input, error);
    seeds_free(&seeds);
    return status;
}

/* For what people have put there, and for any input that a journal named before NFS showed it. */
static int search_folders(struct campaign *campaign, struct buffer *input, struct error *error)
{
    uint64_t start = clock_now();
    string_array names = {0};

    if (start < campaign->agenda.inbox)
        return 0;

    int status = folder_list(campaign->store.corpus, &names, error);
    uint64_t listing = clock_now() - start, runs;

    if (status < 0 || take_from_corpus(campaign, &names, input, error) < 0)
        return -1;
    start = clock_now();
    runs = campaign->stats.execs;
    status = take_new_seeds(campaign, input, error);
    listing += campaign->stats.execs == runs ? clock_now() - start : 0;
    /* The larger the folders, the less often they are listed. */
    campaign->agenda.inbox = start + MAX(SECOND, 200 * listing);
    return status;
}

int intake_new_files(struct campaign *campaign, struct error *error)
{
    /* Taking a file can start a sync, which adds to the list. */
    string_array from_team = campaign->sharing.unread;
    struct buffer input = {0};

    campaign->sharing.unread = (string_array){0};

    bool failed = take_from_corpus(campaign, &from_team, &input, error) < 0 ||
                  search_folders(campaign, &input, error) < 0;

    buffer_free(&input);
    return failed ? -1 : 0;
}
