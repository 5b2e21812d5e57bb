#include "fuzzer/binary/tracer/server.h"

#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "fuzzer/binary/tracer/forkserver.h"
#include "fuzzer/binary/tracer/loader.h"
#include "fuzzer/binary/tracer/supervisor.h"
#include "fuzzer/binary/tracer/trace_cache.h"
#include "runtime/batch.h"
#include "runtime/channel.h"
#include "runtime/feedback.h"
#include "runtime/input_file.h"
#include "runtime/watchdog.h"

/* How often one jump may trap for nothing. */
enum {
    WARM_PATIENCE = 256,      /* in a campaign */
    EXACT_PATIENCE = 32,      /* in a run for a campaign */
    REPORT_PATIENCE = 1 << 14 /* in a run that was asked to be exact */
};

struct tier {
    struct tracee template;
    struct traps *traps; /* or NULL */
    bool follows_loader;
};

struct server {
    struct forkserver forkserver;
    struct image image;
    struct wiring *wirings;
    struct unwinder *unwinder;
    uint64_t loader_signal;
    struct tier plain;
    struct tier usual; /* warm, or the only other that this executor needs */
    struct tier exact; /* has no template unless `usual` is warm */
    struct trace_cache cache;
    struct dispositions dispositions;
    bool keeps_dispositions;
    bool expects_news;
};

/* Returns the outcome. */
static int run_in(struct server *server, struct tier *tier, struct error *error)
{
    const struct supervision supervision = {
        .image = &server->image,
        .results = channel.results,
        .unwinder = server->unwinder,
        .traps = tier->traps,
        .loader_signal = tier->follows_loader ? server->loader_signal : 0,
        .dispositions = tier->traps && server->keeps_dispositions ? &server->dispositions : NULL,
        .time_limit = channel.orders->time_limit,
        .memory_limit = channel.orders->setup.memory_limit,
    };
    struct tracee child;

    input_file_write();
    image_reset(&server->image);
    if (tier->traps)
        traps_begin_run(tier->traps, &tier->template);
    if (forkserver_copy(&server->forkserver, &tier->template, &child, error) < 0)
        return -1;
    return (int)supervise(&supervision, child);
}

/* The likeliest reason is the program's own use of the traps' signals. If keeping that cures the
   crash, it is kept from then on. */
static int retry_false_crash(struct server *server, struct tier *tier, struct error *error)
{
    server->keeps_dispositions = true;
    feedback_clear();

    int outcome = run_in(server, tier, error);

    server->keeps_dispositions = outcome != OUTCOME_CRASH;
    return outcome == OUTCOME_CRASH ? OUTCOME_EXIT : outcome;
}

/* A program can tell that its code has been changed, so a crash counts only if it needs no trap. */
static int run_confirmed(struct server *server, struct tier *tier, struct error *error)
{
    int outcome = run_in(server, tier, error);

    if (outcome != OUTCOME_CRASH || !tier->traps)
        return outcome;
    outcome = run_in(server, &server->plain, error);
    if (outcome != OUTCOME_EXIT || server->keeps_dispositions)
        return outcome;
    return retry_false_crash(server, tier, error);
}

static bool shows_news(const struct server *server)
{
    const uint8_t *slots = channel.results->slots, *seen = channel.pool->seen[PLANE_ALL];
    uint8_t news = 0;

#pragma omp simd reduction(| : news)
    for (uint32_t i = 0; i < server->image.slot_count; i++)
        news |= slots[i] && !seen[i];
    return news;
}

static int run_exact(struct server *server, uint64_t key, struct error *error)
{
    feedback_clear();

    int outcome = run_confirmed(server, &server->exact, error);

    if (outcome == OUTCOME_EXIT)
        trace_cache_add(&server->cache, key, channel.results->slots, server->image.slot_count);
    return outcome;
}

/* The fuzzer needs all the slots of an input only if it has kept that, or is about to. News comes
   in streaks, as when a campaign is resumed, and the warm run is then skipped. */
static int run_for_trace(struct server *server, struct error *error)
{
    uint64_t key = hash_bytes(channel.results->input, channel.results->size);
    bool is_known = trace_cache_has(&server->cache, key);
    bool skips_warm = server->expects_news && !is_known;
    int outcome = skips_warm ? OUTCOME_EXIT : run_confirmed(server, &server->usual, error);

    if (outcome == OUTCOME_EXIT && is_known)
        trace_cache_recall(&server->cache, key, channel.results->slots);
    else if (outcome == OUTCOME_EXIT && (skips_warm || shows_news(server)))
        outcome = run_exact(server, key, error);
    server->expects_news = outcome == OUTCOME_EXIT && shows_news(server);
    return outcome;
}

static int run_input(struct server *server, struct error *error)
{
    if (server->exact.traps && channel.orders->command == COMMAND_RUN)
        return run_for_trace(server, error);
    /* The order after a batch is for its last input if that was new, and else for a known one. */

    int outcome =
        run_confirmed(server, server->usual.traps ? &server->usual : &server->plain, error);

    server->expects_news = outcome == OUTCOME_EXIT;
    return outcome;
}

static int add_tier(struct server *server, struct tier *tier, struct trap_options options,
                    struct error *error)
{
    const uint8_t trap = X86_INT3;

    if (forkserver_add_template(&server->forkserver, &tier->template, error) < 0)
        return -1;
    options.image = &server->image;
    options.wirings = server->wirings;
    options.slots = channel.results->slots;
    tier->traps = traps_create(&options);
    tier->follows_loader =
        server->loader_signal && tracee_write(&tier->template, server->loader_signal, &trap, 1);
    return 0;
}

static int add_tiers(struct server *server, struct error *error)
{
    const struct image *image = &server->image;
    const uint8_t *seen = channel.pool->seen[PLANE_ALL];
    const struct trap_options report = {
        .patience = REPORT_PATIENCE, .covers = true, .logs = image->logs};
    const struct trap_options logging = {.seen = seen, .logs = true};
    const struct trap_options warm = {.seen = seen, .patience = WARM_PATIENCE, .covers = true};
    const struct trap_options exact = {.patience = EXACT_PATIENCE, .covers = true};

    server->wirings = memory_zeroed(image->modules.count, sizeof *server->wirings);
    for (uint32_t i = 0; i < image->modules.count; i++)
        wiring_build(&server->wirings[i], &image->modules.items[i].listing);
    if (image->wants_exact || image->logs)
        return add_tier(server, &server->usual, image->wants_exact ? report : logging, error);
    if (add_tier(server, &server->usual, warm, error) < 0)
        return -1;
    return add_tier(server, &server->exact, exact, error);
}

static int prepare(struct server *server, struct error *error)
{
    const struct setup *setup = &channel.orders->setup;

    server->plain.template.pid = server->forkserver.original.pid;
    server->dispositions.gate = server->forkserver.gate;
    server->unwinder = unwinder_create();
    if (setup->quiet && image_read(&server->image, setup, error) < 0)
        return -1;
    image_locate(&server->image, server->plain.template.pid, IN_TEMPLATE);
    loader_report(&server->image, channel.results);
    server->loader_signal = loader_find_signal(&server->image, server->forkserver.loader_base);
    return setup->quiet ? add_tiers(server, error) : 0;
}

static int take_orders(struct server *server, struct error *error)
{
    batch_init(false);
    watchdog_start();
    channel.results->greeting =
        (struct greeting){.style = STYLE_FORK, .has_threads = server->forkserver.has_threads};
    word_publish(&channel.results->ready, 1);
    for (;;) {
        batch_begin_run();

        int outcome = run_input(server, error);

        if (outcome < 0)
            return -1;
        if (outcome == OUTCOME_EXIT)
            batch_end_run(false);
        else
            batch_answer((enum outcome)outcome);
    }
}

static void server_free(struct server *server)
{
    for (uint32_t i = 0; server->wirings && i < server->image.modules.count; i++)
        wiring_free(&server->wirings[i]);
    free(server->wirings);
    traps_free(server->usual.traps);
    traps_free(server->exact.traps);
    trace_cache_free(&server->cache);
    unwinder_free(server->unwinder);
    image_free(&server->image);
}

int server_serve(const struct server_options *options, int *status, struct error *error)
{
    const struct setup *setup = &channel.orders->setup;
    const struct forkserver_options start = {options->path, options->argv, setup->quiet,
                                             setup->start_early};
    struct server server = {.expects_news = true};
    int ended = forkserver_start(&server.forkserver, &start, status, error);

    if (ended)
        return MIN(ended, 0);
    if (prepare(&server, error) == 0)
        take_orders(&server, error);
    server_free(&server);
    return -1;
}
