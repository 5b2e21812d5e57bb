#include "patchmap/git/command.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/base/subprocess.h"
#include "common/base/text.h"

#define INDEX_VARIABLE "GIT_INDEX_FILE="

/* A git hook that runs Gimlet passes on variables which name its own repository. */
static void make_environment(const char *index, string_array *environment)
{
    for (char **variable = environ; *variable; variable++)
        if (!text_starts_with(*variable, INDEX_VARIABLE) &&
            !text_starts_with(*variable, "GIT_WORK_TREE="))
            array_push(environment, string_copy(*variable));
    if (index)
        array_push(environment, string_format(INDEX_VARIABLE "%s", index));
    array_push(environment, NULL);
}

int git_command_run(git_repository *repository, const char *index, const char *const *arguments,
                    struct buffer *output, struct error *error)
{
    const char *const opening[] = {"git", "-c", "core.hooksPath=/dev/null", "--git-dir",
                                   git_repository_path(repository)};
    string_array argv = {0}, environment = {0};

    for (size_t i = 0; i < COUNT_OF(opening); i++)
        array_push(&argv, string_copy(opening[i]));
    while (*arguments)
        array_push(&argv, string_copy(*arguments++));
    array_push(&argv, NULL);
    make_environment(index, &environment);

    int status =
        subprocess_capture((struct subprocess){.argv = argv.items,
                                               .environment = environment.items,
                                               .directory = git_repository_workdir(repository)},
                           output);

    if (status < 0)
        error_format_errno(error, "cannot run git, which this repository needs");
    else if (status)
        error_format(error, "git failed, as it says above\n"
                            "Fetch what is missing, or mend the repository's filters.");
    string_array_free(&argv);
    string_array_free(&environment);
    return status ? -1 : 0;
}
