#include "tracer/server.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "common/base/hash.h"
#include "runtime/batch.h"
#include "runtime/channel.h"
#include "runtime/feedback.h"
#include "runtime/hooks.h"
#include "runtime/input_file.h"
#include "runtime/watchdog.h"
#include "tracer/process/forkserver.h"
#include "tracer/process/loader.h"
#include "tracer/process/trace_cache.h"
#include "tracer/pt/pt_coverage.h"
#include "tracer/supervisor.h"

/* How often one jump may trap for nothing. */
enum {
    WARM_PATIENCE = 256,       /* in a whole campaign */
    EXACT_PATIENCE = 64,       /* in one of its exact runs */
    REPORT_PATIENCE = 1 << 14, /* in a run with counters armed */
};

struct tier {
    struct tracee template;
    struct traps *traps;    /* or NULL */
    struct pt_coverage *pt; /* or NULL */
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
    struct pt_coverage pt;
    struct trace_cache cache;
    struct dispositions dispositions;
    bool keeps_dispositions;
};

static bool shows_news(const struct server *server)
{
    const uint8_t *slots = channel.results->slots, *seen = channel.pool->seen[SEEN_ALL];
    uint8_t news = 0;

#pragma omp simd reduction(| : news)
    for (uint32_t i = 0; i < server->image.slot_count; i++)
        news |= slots[i] && !seen[i];
    return news;
}

static void log_hidden_edge(const struct image *image, const struct hidden_edge *edge)
{
    const struct image_module *module = image_module_at(image, edge->from);
    struct range hooks = listing_hooks_at(&module->listing, edge->from - module->base);

    range_each(hook, hooks)
        if (image->arms.items[module->first_hook + hook])
            hook_fire(image->arms.items[module->first_hook + hook], edge->to, 0, 0);
}

/* An input that may be kept gets the full decoder. Returns whether the trace was whole. */
static bool decode_run(struct server *server)
{
    uint8_t *slots = channel.results->slots;

    if (!server->image.wants_exact) {
        bool is_whole = pt_coverage_read(&server->pt, slots);

        if (channel.requests->command != COMMAND_RUN || !shows_news(server))
            return is_whole;
    }

    bool is_whole = pt_coverage_read_fully(&server->pt, slots);

    array_each(edge, &server->pt.full.hidden_edges)
        log_hidden_edge(&server->image, edge);
    return is_whole;
}

static uint64_t time_of_children(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_CHILDREN, &usage);
    return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND +
           (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * MICROSECOND;
}

/* Returns the outcome. */
static int run_in(struct server *server, struct tier *tier, struct error *error)
{
    const struct supervision supervision = {
        .image = &server->image,
        .results = channel.results,
        .unwinder = server->unwinder,
        .traps = tier->traps,
        .capture = tier->pt ? &tier->pt->capture : NULL,
        .loader_signal = tier->follows_loader ? server->loader_signal : 0,
        .dispositions = tier->traps && server->keeps_dispositions ? &server->dispositions : NULL,
    };
    struct tracee child;

    input_file_write();
    image_reset(&server->image);
    if (tier->traps)
        traps_begin_run(tier->traps, &tier->template);
    if (forkserver_copy(&server->forkserver, &tier->template, &child, error) < 0)
        return -1;
    if (tier->pt && capture_begin(supervision.capture, child.pid, error) < 0)
        return error_set(error, "Intel PT failed: %s\nUse --trace traps.", error->message);

    bool is_timed = !tier->traps && channel.requests->command == COMMAND_RUN;
    uint64_t before = is_timed ? time_of_children() : 0;
    struct run_summary summary = supervise(&supervision, child);

    if (is_timed)
        channel.results->plain_time = time_of_children() - before;
    /* An event follows only the first thread. */
    if (tier->pt) {
        capture_end(supervision.capture);
        /* Even a program that only exits runs some instructions. */
        if (!tier->pt->capture.trace.size && !tier->pt->capture.is_cut &&
            summary.outcome == OUTCOME_EXIT)
            return error_set(error, "Intel PT recorded nothing of a run\nUse --trace traps.");
        channel.results->incomplete_runs += !decode_run(server) || summary.had_offspring;
    }
    return (int)summary.outcome;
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

/* Adds to the slots of the warm run, whose outcome stands: traps may make this one too slow. The
   schedule shuns slow inputs, so a plain run is timed for it first. */
static int run_exact(struct server *server, uint64_t key, struct error *error)
{
    if (run_in(server, &server->plain, error) < 0 ||
        run_confirmed(server, &server->exact, error) < 0)
        return -1;
    trace_cache_add(&server->cache, key, channel.results->slots, server->image.slot_count);
    return OUTCOME_EXIT;
}

/* The fuzzer needs all the slots of an input only if it has kept that, or is about to. */
static int complete_trace(struct server *server, struct error *error)
{
    uint64_t key = hash_bytes(channel.results->input, channel.results->size);

    if (trace_cache_has(&server->cache, key))
        trace_cache_recall(&server->cache, key, channel.results->slots);
    else if (shows_news(server))
        return run_exact(server, key, error);
    return OUTCOME_EXIT;
}

static int run_input(struct server *server, struct error *error)
{
    int outcome =
        run_confirmed(server, server->usual.template.pid ? &server->usual : &server->plain, error);

    return outcome == OUTCOME_EXIT && server->exact.traps &&
                   channel.requests->command == COMMAND_RUN
               ? complete_trace(server, error)
               : outcome;
}

static int add_template(struct server *server, struct tier *tier, struct error *error)
{
    const uint8_t trap = X86_INT3;

    if (forkserver_add_template(&server->forkserver, &tier->template, error) < 0)
        return -1;
    tier->follows_loader =
        server->loader_signal && tracee_write(&tier->template, server->loader_signal, &trap, 1);
    return 0;
}

static int add_tier(struct server *server, struct tier *tier, struct trap_options options,
                    struct error *error)
{
    options.image = &server->image;
    options.wirings = server->wirings;
    options.slots = channel.results->slots;
    tier->traps = traps_create(&options);
    if (add_template(server, tier, error) < 0)
        return -1;
    traps_begin_run(tier->traps, &tier->template);
    return 0;
}

static int add_pt_tier(struct server *server, struct error *error)
{
    server->usual.pt = &server->pt;
    if (pt_coverage_init(&server->pt, &server->image, &server->plain.template, error) < 0)
        return error_set(error, "Intel PT failed: %s\nUse --trace traps.", error->message);
    return add_template(server, &server->usual, error);
}

static int add_trap_tiers(struct server *server, struct error *error)
{
    const struct image *image = &server->image;
    const uint8_t *seen = channel.pool->seen[SEEN_ALL];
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

static int prepare(struct server *server, bool uses_pt, struct error *error)
{
    const struct setup *setup = &channel.requests->setup;

    server->plain.template.pid = server->forkserver.original.pid;
    server->dispositions.gate = server->forkserver.gate;
    server->unwinder = unwinder_create();
    if (setup->quiet && image_read(&server->image, setup, error) < 0)
        return -1;
    image_locate(&server->image, server->plain.template.pid, IN_TEMPLATE);
    loader_report(&server->image, channel.results);
    server->loader_signal = loader_find_signal(&server->image, server->forkserver.loader_base);
    if (!setup->quiet)
        return 0;
    return uses_pt && !server->image.logs_operands ? add_pt_tier(server, error)
                                                   : add_trap_tiers(server, error);
}

static int take_requests(struct server *server, struct error *error)
{
    batch_init(false);
    watchdog_start();
    channel.results->handshake =
        (struct handshake){.style = STYLE_FORK, .has_threads = server->forkserver.has_threads};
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
    pt_coverage_free(&server->pt);
    trace_cache_free(&server->cache);
    unwinder_free(server->unwinder);
    image_free(&server->image);
}

int server_serve(const struct server_options *options, int *status, struct error *error)
{
    const struct setup *setup = &channel.requests->setup;
    const struct forkserver_options start = {options->path, options->argv, setup->quiet,
                                             setup->start_early};
    struct server server = {0};
    int ended = forkserver_start(&server.forkserver, &start, status, error);

    if (ended)
        return MIN(ended, 0);
    if (prepare(&server, options->uses_pt, error) == 0)
        take_requests(&server, error);
    server_free(&server);
    return -1;
}
