/* The two questions about a run, kept apart: is this a bug, and is this input worth keeping? */
#include "fuzzer/campaign_state.h"

#include <stdlib.h>

#include "common/hash.h"

enum edge_flag {
    EDGE_COVERED = 1 << 0,
    EDGE_UNSTABLE = 1 << 1,
};

enum novelty {
    NOTHING_NEW,
    NEW_COUNT, /* a hit count, a value, or an edge that is new only in its plane */
    NEW_EDGE,
};

void admission_free(struct admission *admission)
{
    buffer_free(&admission->input);
    array_free(&admission->first.features);
    array_free(&admission->again.features);
    table_free(&admission->saved);
    table_free(&admission->seeds_read);
    free(admission->edge_flags);
}

static bool flag_edge(struct campaign *campaign, uint32_t slot, enum edge_flag flag)
{
    uint8_t *flags = campaign->admission.edge_flags;

    if (program_block_of(&campaign->target->program, slot) == NONE || flags[slot] & flag)
        return false;
    flags[slot] |= (uint8_t)flag;
    return true;
}

void admit_note_coverage(struct campaign *campaign, const index_array *features)
{
    uint32_t before = campaign->stats.edges_covered;

    array_each(feature, features)
        campaign->stats.edges_covered += flag_edge(campaign, FEATURE_SLOT(*feature), EDGE_COVERED);
    if (campaign->stats.edges_covered == before)
        return;
    campaign->stats.last_edge_seconds = campaign->stats.seconds;
    campaign->stats.stall.count = 0;
    if (campaign->steering.aim)
        aim_observe(campaign->steering.aim, features);
}

void admit_explain_stall(struct campaign *campaign)
{
    struct stats *stats = &campaign->stats;

    if (stats->stall.edges == stats->edges_covered ||
        !stall_has_begun(stats->seconds - stats->last_edge_seconds,
                         stats->seconds - stats->earlier_seconds))
        return;
    stats->stall.edges = stats->edges_covered;
    stall_explain(&stats->stall, &campaign->target->program, campaign->admission.edge_flags,
                  EDGE_COVERED);
}

static void read_trace(const struct campaign *campaign, const struct run *run, struct trace *trace)
{
    executor_features(campaign->fast, &trace->features);
    trace->plane = run->gated && !run_failed(run) ? PLANE_GATED : PLANE_ALL;
}

/* What only a failing run has covered counts as reached, but stays unseen, so that an input which
   gets there and survives is still kept. */
static int report_failure(struct campaign *campaign, const struct run *run, struct error *error)
{
    read_trace(campaign, run, &campaign->admission.again);
    admit_note_coverage(campaign, &campaign->admission.again.features);
    if (!run->stopped_early)
        return triage_failure(campaign->triage, campaign->fast, run, error);

    uint64_t place;

    if (triage_is_unknown(campaign->triage, campaign->fast, run, &place))
        backlog_add(&campaign->backlog, place, run);
    return 0;
}

static int check_for_leak(struct campaign *campaign, struct bytes input, struct error *error)
{
    if (!target_checks_leaks(campaign->target) || !triage_has_time(campaign->triage))
        return 0;
    return triage_suspect(campaign->triage, input, error);
}

int admit_measure(struct campaign *campaign, struct bytes input, struct trace *trace,
                  struct error *error)
{
    struct run run;

    trace->features.count = 0;
    if (campaign_execute(campaign, &(struct order){.command = COMMAND_RUN, .input = input}, &run,
                         error) < 0)
        return -1;
    if (run_failed(&run))
        return MIN(report_failure(campaign, &run, error), 0);
    if (run.is_void || run.outcome == OUTCOME_REJECTED)
        return 0;
    read_trace(campaign, &run, trace);
    trace->duration = run.duration;
    return run.unbalanced && check_for_leak(campaign, input, error) < 0 ? -1 : 1;
}

static enum novelty novelty_of(const struct campaign *campaign, const struct trace *trace)
{
    const struct corpus *corpus = &campaign->corpus;
    enum novelty novelty = NOTHING_NEW;

    array_each(feature, &trace->features) {
        uint32_t slot = FEATURE_SLOT(*feature);

        if (corpus_has_seen(corpus, trace->plane, *feature))
            continue;
        if (slot < COUNTER_LIMIT && !corpus->pool->seen[PLANE_ALL][slot])
            return NEW_EDGE;
        novelty = NEW_COUNT;
    }
    return novelty;
}

/*
 * Marks as seen what the first run showed and the second did not, or it would be reported for ever.
 * Such an edge depends on more than the input, so from then on its count is ignored altogether.
 */
static void write_off_unstable(struct campaign *campaign, const struct trace *first,
                               const struct trace *again)
{
    struct pool *pool = campaign->corpus.pool;
    uint32_t at = 0;

    array_each(feature, &first->features) {
        uint32_t slot = FEATURE_SLOT(*feature);

        while (at < again->features.count && again->features.items[at] < *feature)
            at++;
        if (corpus_has_seen(&campaign->corpus, first->plane, *feature) ||
            (at < again->features.count && again->features.items[at] == *feature))
            continue;
        states_note_unstable(campaign->states, *feature);
        campaign->stats.edges_unstable += flag_edge(campaign, slot, EDGE_UNSTABLE);
        pool->seen[PLANE_ALL][slot] = pool->seen[first->plane][slot] = UINT8_MAX;
    }
}

static int keep(struct campaign *campaign, const struct trace *trace, enum novelty novelty,
                enum origin origin, struct error *error)
{
    struct admission *admission = &campaign->admission;
    struct bytes input = buffer_bytes(&admission->input);
    char name[HASH_NAME_SIZE];

    admit_note_coverage(campaign, &trace->features);
    if (origin != FROM_CORPUS_FOLDER) {
        hash_name(input.data, input.size, name);
        table_add(&admission->saved, hash_text(name));
        if (store_save_input(&campaign->store, input, error) < 0)
            return -1;
        share_record(campaign, RECORD_INPUT, name);
    }
    if (origin == FROM_MUTATION && !campaign_uses(campaign, TECHNIQUE_KEEPING)) {
        corpus_mark_seen(&campaign->corpus, trace);
        return 0;
    }
    if (!corpus_has_room(&campaign->corpus, input.size))
        return error_set(error,
                         "the corpus has reached the limit of %d inputs or %u MB\n"
                         "Shrink it with gimlet merge, or lower --max-len.",
                         CORPUS_LIMIT, POOL_BYTES >> 20);

    states_note_kept(campaign->states, &campaign->corpus, trace);

    uint32_t entry = corpus_add(&campaign->corpus, input, trace);

    /* A slow entry is charged in advance, or its first turn could take seconds. */
    double slowness = campaign_counts_runs(campaign) ? 0 : (double)trace->duration / MILLISECOND;

    campaign->corpus.entries.items[entry].spent = (float)(slowness * slowness / 4);
    if (novelty == NEW_EDGE && (slowness < 10 || (double)trace->duration < 20 * campaign->run_time))
        schedule_soon(&campaign->schedule, entry);
    return 1;
}

int admit_input(struct campaign *campaign, struct bytes input, enum origin origin,
                struct error *error)
{
    struct admission *admission = &campaign->admission;

    buffer_assign(&admission->input, input);

    int status = admit_measure(campaign, buffer_bytes(&admission->input), &admission->first, error);
    enum novelty novelty = status > 0 ? novelty_of(campaign, &admission->first) : NOTHING_NEW;

    return novelty == NOTHING_NEW ? MIN(status, 0)
                                  : keep(campaign, &admission->first, novelty, origin, error);
}

/* The batch left only the slots around the new features, so a second run gives the whole trace, and
   shows which of them the input alone accounts for. */
static int admit_mutant(struct campaign *campaign, const struct run *run, struct error *error)
{
    struct admission *admission = &campaign->admission;

    buffer_assign(&admission->input, run->input);
    read_trace(campaign, run, &admission->first);

    enum novelty claimed = novelty_of(campaign, &admission->first);
    int status = admit_measure(campaign, buffer_bytes(&admission->input), &admission->again, error);

    if (status < 0)
        return -1;
    if (status == 0)
        admission->again.features.count = 0;
    admit_note_coverage(campaign, &admission->first.features);
    write_off_unstable(campaign, &admission->first, &admission->again);

    enum novelty novelty = novelty_of(campaign, &admission->again);

    /* An edge that a process takes only once, as in lazy set-up, is still this input's doing. */
    if (novelty == NOTHING_NEW && (claimed != NEW_EDGE || status == 0))
        return 0;
    return keep(campaign, &admission->again, novelty, FROM_MUTATION, error);
}

int admit_outcome(struct campaign *campaign, const struct run *run, struct error *error)
{
    struct buffer *input = &campaign->admission.input;

    if (run->outcome == OUTCOME_NEW)
        return admit_mutant(campaign, run, error);
    if (run->outcome == OUTCOME_UNBALANCED)
        return MIN(check_for_leak(campaign, run->input, error), 0);
    if (!run_failed(run))
        return 0;
    buffer_assign(input, run->input);

    int harmless = report_failure(campaign, run, error);

    return harmless > 0 ? admit_input(campaign, buffer_bytes(input), FROM_MUTATION, error)
                        : harmless;
}
