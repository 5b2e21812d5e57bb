#include "ci/side.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "fuzzer/exec/executor.h"

#define BASE_REMEDY                                                                                \
    "If the base lacks the harness, give it this tree's with --carry PATH, once for each\n"        \
    "file or folder that it needs. With --no-base, every finding counts as new."

/* NULL if the path does not lie in the tree. The caller frees the result. */
static char *relative_to(const char *root, const char *path)
{
    if (*path != '/')
        return string_copy(strncmp(path, "./", 2) == 0 ? path + 2 : path);

    char *folder = path_parent(path), *resolved = path_absolute(folder);
    char *absolute = path_join(resolved, path_base(path));
    char *relative = path_below(absolute, root) ? string_copy(path_below(absolute, root)) : NULL;

    free(absolute);
    free(resolved);
    free(folder);
    return relative;
}

static int set_command(struct side *side, const struct ci_options *options, const char *head_root,
                       struct error *error)
{
    char *const *argv = options->campaign.target.argv;
    char *program = relative_to(head_root, argv[0]);

    if (!program && !options->skips_base)
        return error_set(error,
                         "%s lies outside the repository, so the base's build would replace it\n"
                         "Build the program inside the tree, and name it relative to the root.",
                         argv[0]);
    array_push(&side->argv, program ? path_join(side->root, program) : string_copy(argv[0]));
    free(program);
    while (*++argv)
        array_push(&side->argv, string_copy(*argv));
    array_push(&side->argv, NULL);
    side->options = options->campaign.target;
    side->options.argv = side->argv.items;
    side->options.trace = TRACE_PLUGIN;
    side->options.directory = side->root;
    return 0;
}

static int build(struct side *side, const struct ci_options *options, const char *log_name,
                 struct error *error)
{
    char *log = path_join(options->campaign.folder, log_name);
    int status = build_run(&options->builder, side->root, log, error);

    free(log);
    if (status == 0 && !file_exists(side->argv.items[0]))
        return error_set(error, "the build command made no %s", options->campaign.target.argv[0]);
    return status;
}

static int start(struct side *side, struct error *error)
{
    side->target = target_inspect(&side->options, error);
    return side->target ? replayer_open(&side->replayer, side->target, error) : -1;
}

int side_open_head(struct side *head, const struct ci_options *options, const char *root,
                   struct error *error)
{
    head->root = string_copy(root);
    if (set_command(head, options, root, error) < 0)
        return -1;
    notice(&head->options.notices, "building the head");
    if (build(head, options, "build-head.log", error) < 0)
        return error_set(error,
                         "on the head, %s\nThe command runs at the root of the repository, and the "
                         "program's path starts there.",
                         error->message);
    if (start(head, error) < 0)
        return error_set(error,
                         "%s\nThe build command must compile with $CC and $CXX, and must not reuse "
                         "another compiler's objects.",
                         error->message);
    /* The campaigns say the same again. */
    head->target->options.notices = (struct notices){0};
    return 0;
}

static int copy_file(const char *from, const char *to, mode_t mode, struct error *error)
{
    char *folder = path_parent(to);
    struct buffer content = {0};
    bool failed = folder_create(folder, error) < 0 ||
                  file_read(from, SOURCE_LIMIT, &content, error) < 0 ||
                  file_replace(to, NULL, buffer_bytes(&content), error) < 0 ||
                  (chmod(to, mode) < 0 && error_errno(error, "cannot write %s", to));

    buffer_free(&content);
    free(folder);
    return failed ? -1 : 0;
}

static int carry(const char *name, const char *from_root, const char *to_root, struct error *error)
{
    char *joined = *name == '/' ? string_copy(name) : path_join(from_root, name);
    char *paths[] = {path_absolute(joined), NULL};
    FTS *walk = file_exists(paths[0]) && path_below(paths[0], from_root)
                    ? fts_open(paths, FTS_LOGICAL | FTS_NOCHDIR, NULL)
                    : NULL;
    int status =
        walk ? 0
             : error_set(error, "the repository has no %s to carry\nName it relative to the root.",
                         name);

    for (FTSENT *entry; status == 0 && (entry = fts_read(walk));) {
        char *to = path_join(to_root, path_below(entry->fts_path, from_root));

        if (entry->fts_info == FTS_F)
            status = copy_file(entry->fts_path, to, entry->fts_statp->st_mode & 0777, error);
        free(to);
    }
    if (walk)
        fts_close(walk);
    free(paths[0]);
    free(joined);
    return status;
}

/* The tree has the name of the user's, since a build may depend on that. */
static int make_scratch(struct side *base, const struct side *head, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    char *pattern = path_join(parent && *parent ? parent : "/tmp", "gimlet-base-XXXXXX");

    if (mkdtemp(pattern)) {
        base->scratch = path_absolute(pattern);
        base->root = string_format("%s/tree/%s", base->scratch,
                                   *path_base(head->root) ? path_base(head->root) : "root");
    } else {
        error_format_errno(error, "cannot create the folder %s", pattern);
        error_format(error, "%s\nSet TMPDIR to a folder that you can write to.", error->message);
    }
    free(pattern);
    return base->scratch ? 0 : -1;
}

int side_open_base(struct side *base, const struct ci_options *options, const struct side *head,
                   const char *commit, struct error *error)
{
    if (make_scratch(base, head, error) < 0 || set_command(base, options, head->root, error) < 0)
        return -1;
    notice(&base->options.notices, "building the base, %.12s", commit);
    base->options.notices = (struct notices){0};
    if (checkout_create(head->root, commit, base->root, error) < 0)
        return -1;
    array_each(name, &options->carried)
        if (carry(*name, head->root, base->root, error) < 0)
            return -1;

    int status = build(base, options, "build-base.log", error);

    if (program_check_unchanged(&head->target->program, &(struct error){0}) < 0)
        return error_set(error, "building the base changed the head's program\n"
                                "Let the build command use only paths relative to its folder.");
    if (status < 0 || start(base, error) < 0)
        return error_set(error, "on the base, %s\n" BASE_REMEDY, error->message);
    return 0;
}

void side_close(struct side *side)
{
    replayer_close(&side->replayer);
    target_close(side->target);
    if (side->scratch)
        folder_remove(side->scratch);
    string_array_free(&side->argv);
    free(side->scratch);
    free(side->root);
    *side = (struct side){0};
}

int side_replay(struct side *side, struct test_case test, symptom_array *symptoms,
                struct error *error)
{
    int failed = replay(&side->replayer, test, error);

    if (failed > 0)
        array_push(symptoms,
                   symptom_of(&side->replayer.fault, &side->target->program, side->root, test));
    return failed;
}

int side_replay_file(struct side *side, const char *path, symptom_array *symptoms,
                     struct error *error)
{
    struct owned_case input = {0};
    int status = case_read(path, INPUT_LIMIT, &input, error);

    if (status == 0)
        status = side_replay(side, case_view(&input), symptoms, error);
    case_free(&input);
    return status;
}
