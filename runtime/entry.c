#include "runtime/entry.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/batch.h"
#include "runtime/channel.h"
#include "runtime/evidence.h"
#include "runtime/input_file.h"
#include "runtime/largest_block.h"
#include "runtime/leaks.h"
#include "runtime/modules.h"
#include "runtime/server.h"

/* A runner whose harness keeps forking makes way now and then, and its children end with it. */
enum {
    FORKS_PER_RUNNER = 64
};

static bool serving, looping, is_harness_child;
static unsigned forks;

static enum run_style run_style(void)
{
    if (&__gimlet_has_harness)
        return channel.requests->setup.input_in_file ? STYLE_FORK : STYLE_HARNESS;
    return &__gimlet_has_loop ? STYLE_LOOP : STYLE_FORK;
}

/* Whether the server starts only after main() has been called. */
static bool is_deferred(void)
{
    return &__gimlet_has_harness || &__gimlet_has_loop || &__gimlet_has_init;
}

static void serve_once(void)
{
    int saved_errno = errno;

    if (serving)
        return;
    serving = true;
    server_run(run_style(), &__gimlet_wraps_main && !is_deferred());
    errno = saved_errno;
}

void __gimlet_register(uint8_t *start, const uint8_t *stop, const uint8_t *guard)
{
    int saved_errno = errno;

    if (!channel_open())
        return;
    module_connect(start, stop, guard);
    if (channel.requests->setup.start_early)
        serve_once();
    errno = saved_errno;
}

static void count_fork(void)
{
    forks++;
}

static void become_harness_child(void)
{
    is_harness_child = true;
}

static void record_exit(void)
{
    if (!is_harness_child)
        evidence_record();
}

bool __gimlet_attached(void)
{
    return channel_open();
}

bool __gimlet_start(void)
{
    if (!channel_open())
        return false;
    largest_block_start();
    serve_once();
    if (run_style() == STYLE_FORK || looping)
        return looping;
    looping = true;
    pthread_atfork(NULL, count_fork, become_harness_child);
    atexit(record_exit);
    /* An AFL loop is not expected to free what it allocates. */
    if (run_style() == STYLE_HARNESS)
        leaks_start_counting();
    return true;
}

/* The runtime is linked last, so the program's own constructors have run by now. */
__attribute__((constructor)) static void start_unless_deferred(void)
{
    if (!is_deferred())
        __gimlet_start();
}

struct main_arguments __gimlet_arguments(int argc, char **argv)
{
    /* Not on the heap, where they would be the program's leak. */
    static char text[ARGUMENTS_LIMIT], *words[2 * ARGUMENTS_LIMIT];
    const struct extras *extras = serving && !is_deferred() ? &channel.requests->extras : NULL;
    int count = 0;

    if (!extras || !extras->arguments_size)
        return (struct main_arguments){argc, argv};
    if (argc >= ARGUMENTS_LIMIT)
        channel_give_up("its command line has too many arguments for options to be added");
    memcpy(text, extras->arguments, extras->arguments_size);
    words[count++] = *argv;
    for (char *word = text; word < text + extras->arguments_size; word += strlen(word) + 1)
        words[count++] = word;
    /* With the NULL that ends them. */
    memcpy(words + count, argv + 1, (size_t)argc * sizeof *words);
    return (struct main_arguments){count + argc - 1, words};
}

const uint8_t *__gimlet_next(size_t *size, bool reject_last)
{
    /* Two processes must not both take requests. */
    if (is_harness_child)
        _exit(0);
    if (forks >= FORKS_PER_RUNNER && !reject_last)
        __gimlet_retire();
    batch_end_run(reject_last);
    *size = batch_begin_run();
    return channel.results->input;
}

void __gimlet_retire(void)
{
    if (!is_harness_child) {
        batch_end_run(false);
        batch_answer(OUTCOME_DONE);
    }
    _exit(0);
}

void __gimlet_write_input(void)
{
    input_file_write();
    input_file_reset_stream();
}
