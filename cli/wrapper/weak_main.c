#include "cli/wrapper/weak_main.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/subprocess.h"

/* Not subprocess_run(), since the source may come from standard input. */
static int run(char *const *argv)
{
    pid_t child;
    int status;

    if ((errno = posix_spawnp(&child, argv[0], NULL, NULL, argv, environ)) != 0 ||
        waitpid(child, &status, 0) < 0)
        return -1;
    return status;
}

static bool has_weak_main(const char *program)
{
    char *const argv[] = {"nm", "--portability", "--extern-only", "--", (char *)program, NULL};
    struct buffer symbols = {0};

    buffer_append_byte(&symbols, '\n');
    subprocess_capture((struct subprocess){argv, .merges_errors = true}, &symbols);

    bool is_weak = strstr(buffer_text(&symbols), "\nmain W ") != NULL;

    buffer_free(&symbols);
    return is_weak;
}

int link_past_weak_main(string_array *line, const char *output)
{
    int status = run(line->items);

    if (status != 0 || !has_weak_main(output))
        return status;
    line->items[line->count - 1] = string_copy("-u__gimlet_main");
    array_push(line, NULL);
    return run(line->items);
}
