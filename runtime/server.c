#include "runtime/server.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "runtime/batch.h"
#include "runtime/channel.h"
#include "runtime/evidence.h"
#include "runtime/heap_room.h"
#include "runtime/held_blocks.h"
#include "runtime/leaks.h"
#include "runtime/open_files.h"
#include "runtime/reuse.h"
#include "runtime/shared_pages.h"
#include "runtime/warm_up.h"
#include "runtime/watchdog.h"
#include "runtime/work_folder.h"

static volatile pid_t runner;

static bool has_threads(void)
{
    struct stat tasks;

    /* A folder has a link for itself, its parent and each folder in it. */
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3;
}

static void silence(void)
{
    int nowhere = open("/dev/null", O_WRONLY);

    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

static void shake_hands(enum run_style style, bool takes_arguments)
{
    channel.results->handshake = (struct handshake){
        .style = style,
        .takes_arguments = takes_arguments,
        .has_threads = has_threads(),
        .has_leak_checker = leaks_can_check(),
        .has_custom_mutator = batch_has_custom_mutator(),
    };
    word_publish(&channel.results->ready, 1);
}

static void serve_forks(void)
{
    for (;;) {
        batch_begin_run();

        enum outcome outcome = reuse_or_fork();

        if (outcome == IN_CHILD)
            return;
        /* An ordinary program may exit as it likes. */
        if (outcome == OUTCOME_EXIT)
            batch_end_run(false);
        else
            batch_answer(outcome);
    }
}

/* The server only ever waits, so no lock of the program's is held. */
static void quit(int number)
{
    (void)number;
    if (runner > 0)
        kill(-runner, SIGKILL);
    exit(0); /* NOLINT(bugprone-signal-handler) */
}

static void serve_runners(void)
{
    const struct requests *requests = channel.requests;
    struct results *results = channel.results;

    for (uint32_t answered = 0;;) {
        while (word_load(&requests->sequence) == answered)
            word_wait(&requests->sequence, answered, NULL);

        uint32_t first = requests->sequence;

        runner = child_spawn();
        /* Both sides set the group, since either may come first. */
        setpgid(runner, 0);
        if (runner == 0) {
            signal(QUIT_SIGNAL, SIG_DFL);
            return;
        }

        enum outcome outcome = watchdog_wait(runner);
        uint32_t current = word_load(&requests->sequence);

        kill(-runner, SIGKILL);
        runner = 0;
        if (word_load(&results->done) == current) {
            answered = current;
        } else if (results->started == current || current == first) {
            results->outcome = outcome;
            word_publish(&results->done, answered = current);
        }
        /* Otherwise the runner left between requests, and the next one takes this request. */
    }
}

void server_run(enum run_style style, bool takes_arguments)
{
    /* What is buffered now would be written again by every child. */
    fflush(NULL);
    if (channel.requests->setup.quiet)
        silence();
    evidence_install_handlers();
    batch_init(style != STYLE_FORK);
    if (style == STYLE_FORK) {
        open_files_save();
        shared_pages_start();
        work_folder_enter();
        warm_up();
        if (channel.requests->setup.quiet)
            held_blocks_start();
        if (channel.requests->setup.reuses)
            heap_room_start();
    }
    watchdog_start();
    if (style != STYLE_FORK)
        signal(QUIT_SIGNAL, quit);
    shake_hands(style, takes_arguments);
    if (style == STYLE_FORK)
        serve_forks();
    else
        serve_runners();
}
