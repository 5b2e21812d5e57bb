#include "ci/project/base_guess.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/kinds.h"
#include "ci/project/tree/tree.h"
#include "common/base/file.h"
#include "common/base/json.h"
#include "common/base/string_set.h"
#include "patchmap/git/repository.h"
#include "patchmap/load.h"

#define NAME_IT "Name it with --base REV, or " ADD_TO_CONFIG "base = REV"

/* Each way of guessing returns 1 if it has set the guess, 0 to leave it to the next, or -1. */
struct guesser {
    git_repository *repository;
    git_commit *head;
    json_t *event; /* GitHub's description of what started the job, or NULL */
    struct base_guess *guess;
    struct error *error;
};

bool revision_is_zeros(const char *revision)
{
    return strlen(revision) >= GIT_OID_MINPREFIXLEN && !revision[strspn(revision, "0")];
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static bool resolve(const struct guesser *guesser, const char *revision, git_oid *commit)
{
    return revision &&
           repository_resolve(guesser->repository, revision, commit, &(struct error){0}) == 0;
}

static bool is_head(const struct guesser *guesser, const char *revision)
{
    git_oid commit;

    return resolve(guesser, revision, &commit) &&
           git_oid_equal(&commit, git_commit_id(guesser->head));
}

static int choose(const struct guesser *guesser, const char *revision, const char *reason)
{
    free(guesser->guess->revision);
    *guesser->guess = (struct base_guess){string_copy(revision), reason};
    return 1;
}

/*
 * A forced push leaves the commit before it out of every clone. In a shallow one it may only be out
 * of reach, and a nearer base would then leave part of the push untested.
 */
static int choose_commit(const struct guesser *guesser, const char *commit, const char *reason)
{
    if (!commit || revision_is_zeros(commit) || is_head(guesser, commit))
        return 0;
    if (!resolve(guesser, commit, &(git_oid){0}) &&
        git_repository_is_shallow(guesser->repository) != 1)
        return 0;
    return choose(guesser, commit, reason);
}

static int choose_branch(const struct guesser *guesser, const char *branch, const char *reason)
{
    if (!branch)
        return 0;

    char *remote = string_format("origin/%s", branch);
    int status = resolve(guesser, remote, &(git_oid){0})   ? choose(guesser, remote, reason)
                 : resolve(guesser, branch, &(git_oid){0}) ? choose(guesser, branch, reason)
                                                           : -1;

    if (status < 0)
        error_format(guesser->error,
                     "the base is %s, %s, but this clone lacks it\n"
                     "Run first: git fetch origin +refs/heads/%s:refs/remotes/origin/%s",
                     branch, reason, branch, branch);
    free(remote);
    return status;
}

/* The path ends at the first NULL. */
static const char *event_text(const struct guesser *guesser, const char *const path[4])
{
    json_t *value = guesser->event;

    for (; *path; path++)
        value = json_object_get(value, *path);
    return json_string_value(value);
}

/* The event's base.sha can be older than the merge's first parent, and so bring in others' bugs. */
static int from_github(const struct guesser *guesser)
{
    const char *target = variable("GITHUB_BASE_REF"), *checked_out = variable("GITHUB_SHA");
    const char *tip = event_text(guesser, (const char *[4]){"pull_request", "head", "sha"});
    const char *queued = event_text(guesser, (const char *[4]){"merge_group", "base_sha"});

    if (!target && !tip)
        return choose_commit(guesser,
                             queued ? queued : event_text(guesser, (const char *[4]){"before"}),
                             "which GitHub says came before");
    if (git_commit_parentcount(guesser->head) == 2 && !is_head(guesser, tip) &&
        (!checked_out || is_head(guesser, checked_out)))
        return choose(guesser, "HEAD^1", "into which GitHub merged the pull request");
    return choose_branch(guesser, target, "the target of GitHub's pull request");
}

static int from_gitlab(const struct guesser *guesser)
{
    const char *kind = variable("CI_MERGE_REQUEST_EVENT_TYPE");

    if (kind && path_fits(kind, "merged_result merge_train"))
        return choose(guesser, "HEAD^1", "into which GitLab merged the request");
    if (choose_commit(guesser, variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
                      "where GitLab's merge request starts"))
        return 1;

    int status = choose_branch(guesser, variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
                               "the target of GitLab's merge request");

    return status ? status
                  : choose_commit(guesser, variable("CI_COMMIT_BEFORE_SHA"),
                                  "which GitLab says came before");
}

static int from_jenkins(const struct guesser *guesser)
{
    int status =
        choose_branch(guesser, variable("CHANGE_TARGET"), "the target of Jenkins's pull request");

    return status ? status
                  : choose_commit(guesser, variable("GIT_PREVIOUS_SUCCESSFUL_COMMIT"),
                                  "which Jenkins last built with success");
}

/*
 * How many commits HEAD has that a revision lacks, or SIZE_MAX if there is no such revision.
 * Counting can fail in a shallow clone. The revision then still stands, though behind any other,
 * since a nearer base would leave part of the branch untested.
 */
static size_t lead_over(const struct guesser *guesser, const char *revision)
{
    const git_oid *head = git_commit_id(guesser->head);
    size_t ahead, behind;
    git_oid commit, fork;

    if (!resolve(guesser, revision, &commit))
        return SIZE_MAX;
    if (git_graph_ahead_behind(&ahead, &behind, guesser->repository, head, &commit) == 0)
        return ahead;

    bool has_head =
        repository_merge_base(guesser->repository, &commit, head, &fork, &(struct error){0}) == 0 &&
        git_oid_equal(&fork, head);

    return has_head ? 0 : SIZE_MAX - 1;
}

static void list_main_branches(const struct guesser *guesser, string_array *names)
{
    const char *remote_head = "refs/remotes/origin/HEAD", *named = variable("CI_DEFAULT_BRANCH");
    git_reference *reference = NULL;

    if (named)
        strings_add(names, named);
    if (git_reference_lookup(&reference, guesser->repository, remote_head) == 0 &&
        git_reference_symbolic_target(reference))
        strings_add(names, path_base(git_reference_symbolic_target(reference)));
    strings_add(names, "main");
    strings_add(names, "master");
    strings_add(names, "trunk");
    git_reference_free(reference);
}

/* Of the main branch's copies, the one that HEAD has left most recently. */
static size_t choose_nearest(const struct guesser *guesser, const string_array *branches)
{
    static const char *const places[] = {"origin/", "upstream/", ""};
    size_t least = SIZE_MAX;

    array_each(branch, branches) {
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            char *name = string_format("%s%s", places[i], *branch);
            size_t lead = lead_over(guesser, name);

            if (lead < least)
                choose(guesser, name, "where this branch left it");
            least = MIN(least, lead);
            free(name);
        }
    }
    return least;
}

/* A branch's upstream is often only its own pushed copy, which says nothing of where it began. */
static int from_branches(const struct guesser *guesser)
{
    git_reference *head = NULL, *upstream = NULL;
    string_array mains = {0};
    size_t lead = 0;

    list_main_branches(guesser, &mains);
    if (git_repository_head(&head, guesser->repository) == 0 &&
        !strings_have(&mains, git_reference_shorthand(head))) {
        const char *name =
            git_branch_upstream(&upstream, head) == 0 ? git_reference_shorthand(upstream) : NULL;

        if (!name || path_has_tail(name, git_reference_shorthand(head)))
            lead = choose_nearest(guesser, &mains);
        else
            lead = SIZE_MAX;
        if (lead == SIZE_MAX && name && (lead = lead_over(guesser, name)) != SIZE_MAX)
            choose(guesser, name, "where this branch left its upstream");
    }
    git_reference_free(upstream);
    git_reference_free(head);
    string_array_free(&mains);
    return lead && lead != SIZE_MAX;
}

/* A source that git has not been told of may be a build's, or a harness for the last commit. */
static bool is_an_edit(const struct changed_file *file, git_index *index)
{
    return !path_fits(path_base(file->path), CONFIG_FILE " .gitignore") &&
           (file->old_text.size || (index && git_index_get_bypath(index, file->path, 0)));
}

static int from_history(const struct guesser *guesser)
{
    struct change *change =
        change_load(WORK_TREE, git_repository_workdir(guesser->repository), guesser->error);
    git_index *index = NULL;
    bool has_edits = false;

    if (!change)
        return -1;
    git_repository_index(&index, guesser->repository);
    array_each(file, &change->files)
        has_edits |= is_an_edit(file, index);
    git_index_free(index);
    change_free(change);
    if (has_edits)
        return choose(guesser, "HEAD", "since there are uncommitted edits");
    if (git_commit_parentcount(guesser->head) ||
        git_repository_is_shallow(guesser->repository) == 1)
        return choose(guesser, "HEAD~1", "the commit before the last");
    return error_set(guesser->error, "there is no base to compare with: HEAD is the first commit, "
                                     "and has not been edited\n" NAME_IT);
}

int base_guess(const char *root, struct base_guess *guess, struct error *error)
{
    static int (*const ways[])(const struct guesser *) = {from_github, from_gitlab, from_jenkins,
                                                          from_branches, from_history};
    const char *event = variable("GITHUB_EVENT_PATH");
    struct guesser guesser = {repository_open(root, error), .guess = guess, .error = error};
    git_oid head;
    int status =
        guesser.repository ? repository_resolve(guesser.repository, "HEAD", &head, error) : -1;

    *guess = (struct base_guess){0};
    if (status == 0 && git_commit_lookup(&guesser.head, guesser.repository, &head) < 0)
        status = repository_failure(guesser.repository, "cannot read HEAD", "Run git fsck.", error);
    guesser.event = event ? json_load_file(event, 0, NULL) : NULL;
    for (size_t i = 0; status == 0 && i < COUNT_OF(ways); i++)
        status = ways[i](&guesser);
    json_decref(guesser.event);
    git_commit_free(guesser.head);
    repository_close(guesser.repository);
    return status < 0 ? -1 : 0;
}
