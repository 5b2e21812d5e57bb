/*
 * gimlet-tracer traps|pt PATH ARG0 [ARG]...    serves a program that has no runtime
 * gimlet-tracer test-pt                        exits 0, or prints why Intel PT cannot be used
 *
 * Only gimlet starts it, from lib/gimlet.
 */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "runtime/channel.h"
#include "tracer/pt/pt_coverage.h"
#include "tracer/server.h"

static void give_up_for_memory(void)
{
    channel_give_up("its tracer ran out of memory");
}

/* The fuzzer explains a failed start from the way in which its child ended. */
static int end_like(int status)
{
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    return WEXITSTATUS(status);
}

static int test_pt(void)
{
    struct error error;

    if (pt_self_test(&error) == 0)
        return 0;
    fputs(error.message, stdout);
    return 1;
}

int main(int argc, char **argv)
{
    struct error error;
    int status;

    if (argc == 2 && strcmp(argv[1], "test-pt") == 0)
        return test_pt();
    if (argc < 4 || !channel_open()) {
        fputs("gimlet-tracer is a part of gimlet, and is not run by hand\n", stderr);
        return 2;
    }
    memory_on_exhaustion(give_up_for_memory);

    const struct server_options options = {argv[2], argv + 3, strcmp(argv[1], "pt") == 0};

    if (server_serve(&options, &status, &error) < 0)
        channel_give_up(error.message);
    return end_like(status);
}
