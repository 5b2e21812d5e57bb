/*
 * sync FOLDER: simulates a team of 256 workers that add 100,000 inputs, and prints the CPU
 * milliseconds that one worker's sync takes as the journals grow.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/base/hash.h"
#include "fuzzer/store/journal.h"

enum {
    WORKERS = 256,
    INPUTS = 100000,
    STEP = 1000,
};

struct simulation {
    const char *folder;
    struct journal journals[WORKERS];
    struct journal_reader reader;
    uint64_t written, heard;
    struct error error;
};

static int count(void *heard, enum record_kind kind, const char *text, struct error *error)
{
    (void)kind, (void)text, (void)error;
    ++*(uint64_t *)heard;
    return 0;
}

/* Every worker's figures change too, as they do in a live team. */
static int add_inputs(struct simulation *team, uint32_t inputs)
{
    static uint64_t flushes;
    char name[HASH_NAME_SIZE];

    for (; inputs; inputs--, team->written++) {
        hash_name(&team->written, sizeof team->written, name);
        journal_add(&team->journals[team->written % WORKERS], RECORD_INPUT, name);
    }
    for (size_t i = 0; i < WORKERS; i++)
        if (journal_flush(&team->journals[i], &(struct stats){.execs = ++flushes}, &team->error) <
            0)
            return -1;
    return 0;
}

/* Negative on an error, or if a record went missing. */
static double sync_after(struct simulation *team, uint32_t inputs)
{
    struct record_listener listener = {count, &team->heard};

    if (add_inputs(team, inputs) < 0)
        return -1;

    clock_t start = clock();

    if (journals_read(&team->reader, team->folder, listener, &team->error) < 0 ||
        team->heard != team->written)
        return -1;
    return (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    static struct simulation team;

    if (argc != 2)
        return fputs("usage: see the top of bench/sync.c\n", stderr), 2;
    team.folder = argv[1];
    for (size_t i = 0; i < WORKERS; i++)
        journal_init(&team.journals[i], team.folder);
    puts("| Inputs so far | Sync with none new, ms | With 1,000 new, ms |\n|---|---|---|");
    while (team.written < INPUTS) {
        double busy = sync_after(&team, STEP), idle = sync_after(&team, 0);

        if (busy < 0 || idle < 0)
            return fprintf(stderr, "sync failed: %s\n", team.error.message), 1;
        if (team.written == STEP || team.written == INPUTS / 10 || team.written == INPUTS)
            printf("| %u | %.1f | %.1f |\n", (unsigned)team.written, idle, busy);
    }
    return 0;
}
