/*
 * A test that the change has removed or altered leaves nothing in the head to aim at, yet the
 * inputs that it caught are the ones that now go another way. So input-to-state runs on those
 * comparisons of the base. An input that takes a new branch there joins the corpus, and one that
 * leaves such a test with an error, or as no seed does, is a *lead*, which gets turns as if it were
 * rare.
 */
#include <stdlib.h>

#include "fuzzer/stages/stage.h"

struct removed_tests {
    bool has_started;
    struct target *base;
    struct executor *executor; /* NULL if there is nothing to do */
    struct table head_blocks;  /* by block_key() */
    struct table functions;    /* of the base: those with a test that the head lacks */
    struct table seen;         /* slots of those functions */
    struct table leads;        /* by slot of a way out of a removed test: how many it has had */
    struct table edits_by_hook;
    struct share share;
    uint32_t next_entry, edits_tried, kept;
    uint64_t time_limit; /* of the base's runs; 0 for its own */
    struct cmplog log;
    struct editor editor;
    struct edit edits[BASE_EDITS_PER_ENTRY];
    struct owned_case parent, child;
    index_array features;
};

static void stage_close(void *self)
{
    struct removed_tests *stage = self;

    executor_free(stage->executor);
    target_close(stage->base);
    table_free(&stage->head_blocks);
    table_free(&stage->functions);
    table_free(&stage->seen);
    table_free(&stage->leads);
    table_free(&stage->edits_by_hook);
    cmplog_free(&stage->log);
    editor_free(&stage->editor);
    case_free(&stage->parent);
    case_free(&stage->child);
    array_free(&stage->features);
}

static uint64_t block_key(const struct map *map, uint32_t block)
{
    return hash_combine(hash_text(map_text(map, map_function_of(map, block)->name)),
                        map->blocks.items[block].fingerprint);
}

static bool is_removed(const struct removed_tests *stage, uint32_t index)
{
    const struct map *map = &stage->base->program.map;
    const struct map_hook *hook = &map->hooks.items[index];

    return hook->kind <= HOOK_STD_STRINGS && hook->kind != HOOK_INDIRECT_CALL &&
           table_get(&stage->head_blocks, block_key(map, hook->block)) == NONE;
}

static bool choose_hooks(const void *context, const struct site *site, struct arm *arm)
{
    arm->action = ARM_LOG;
    arm->id = site->index;
    return site->is_hook && is_removed(context, site->index);
}

static void note_removed(struct removed_tests *stage, const struct map_block *test)
{
    const struct map *map = &stage->base->program.map;

    table_add(&stage->functions, test->function);
    range_each(way, test->successors)
        if (map->blocks.items[map->successors.items[way]].counter != NONE &&
            test->exit != EXIT_FLOW)
            table_put(&stage->leads, map->blocks.items[map->successors.items[way]].counter, 0);
}

/* A base that cannot be run is explained by those who judge with it. */
static void start(struct removed_tests *stage, struct search *search)
{
    const struct map *head = &search->target->program.map;
    struct target_options options = *search->options->base;
    struct executor_plan plan = {ROLE_SEARCH, .arming = {choose_hooks, .context = stage}};
    struct error ignored;

    options.notices = (struct notices){0};
    options.keep_waiting = search->target->options.keep_waiting;
    options.fixes_addresses |= search->target->options.fixes_addresses;
    options.context = search->target->options.context;
    stage->editor = (struct editor){.rng = &search->rng};
    if (!(stage->base = target_inspect(&options, &ignored)) || stage->base->trace != TRACE_PLUGIN)
        return;
    for (uint32_t block = 0; block < head->blocks.count; block++)
        table_add(&stage->head_blocks, block_key(head, block));

    const struct map *map = &stage->base->program.map;

    for (uint32_t hook = 0; hook < map->hooks.count; hook++)
        if (is_removed(stage, hook))
            note_removed(stage, &map->blocks.items[map->hooks.items[hook].block]);
    if (stage->functions.count)
        stage->executor = executor_create(stage->base, plan, &ignored);
}

/* What a run of the base has shown. */
struct news {
    bool has_new_branch; /* near a removed test */
    bool is_lead;
};

/* The change may mend a hang, and each of the free edits could then take the whole timeout. */
static void beware_of_hangs(struct removed_tests *stage, const struct search *search)
{
    stage->time_limit = MIN(MAX(LEAST_TIMEOUT, TIMEOUT_IN_RUNS * (uint64_t)search->run_time),
                            target_time_limit(stage->base));
    stage->edits_tried = MAX(stage->edits_tried, (uint32_t)FREE_BASE_EDITS);
}

static int run_on_base(struct removed_tests *stage, const struct search *search,
                       struct test_case test, bool is_seed, struct news *news, struct error *error)
{
    const struct program *program = &stage->base->program;
    struct request request = {COMMAND_RUN, test, .time_limit = stage->time_limit};
    struct run run;

    *news = (struct news){0};
    if (executor_run(stage->executor, &request, &run, error) < 0)
        return -1;
    if (run.outcome == OUTCOME_TIMEOUT)
        beware_of_hangs(stage, search);
    if (run.is_void || run_failed(&run))
        return 0;
    executor_features(stage->executor, &stage->features);
    array_each(feature, &stage->features) {
        uint32_t slot = FEATURE_SLOT(*feature), block = program_block_of(program, slot);
        uint32_t leads = table_get(&stage->leads, slot);

        if (block != NONE &&
            table_get(&stage->functions, program->map.blocks.items[block].function) != NONE)
            news->has_new_branch |= table_add(&stage->seen, slot);
        if (leads < LEADS_PER_WAY) {
            bool is_ordinary = is_seed && !(program->map.blocks.items[block].flags & BLOCK_ERROR);

            table_put(&stage->leads, slot, is_ordinary ? LEADS_PER_WAY : leads + 1);
            news->is_lead |= !is_ordinary;
        }
    }
    return 0;
}

static void propose_number(struct editor *editor, const struct map_hook *hook, uint64_t seen,
                           uint64_t wanted)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * hook->width);

    seen = (seen - hook->bias) & mask;
    wanted = (wanted - hook->bias) & mask;
    if (seen == wanted)
        return;
    editor_replace_number(editor, seen, wanted, hook->width);
    if (hook->width >= 4 && hook->kind == HOOK_COMPARE)
        editor_resize(editor, seen, wanted);
}

static void propose_numbers(struct editor *editor, const struct map *map,
                            const struct logged_numbers *logged)
{
    const struct map_hook *hook = &map->hooks.items[logged->hook];

    range_each(i, hook->cases)
        propose_number(editor, hook, logged->values[0], map->cases.items[i].low);
    if (hook->kind != HOOK_COMPARE)
        return;
    for (int side = 0; side < (hook->flags & HOOK_CONSTANT ? 1 : 2); side++) {
        uint64_t seen = logged->values[side], other = logged->values[!side];

        propose_number(editor, hook, seen, other);
        if (hook->relation > RELATION_NE)
            propose_number(editor, hook, seen, seen <= other ? other + 1 : other - 1);
    }
}

static void propose_bytes(struct editor *editor, const struct map *map,
                          const struct logged_bytes *logged)
{
    for (int side = 0; side < 2; side++)
        editor_replace_bytes(editor, (struct bytes){logged->bytes[side], logged->sizes[side]},
                             (struct bytes){logged->bytes[!side], logged->sizes[!side]},
                             map->hooks.items[logged->hook].kind != HOOK_MEMORY);
}

static uint32_t edits_of(const struct removed_tests *stage, uint32_t hook)
{
    uint32_t count = table_get(&stage->edits_by_hook, hook);

    return count == NONE ? 0 : count;
}

static void plan_edits(struct removed_tests *stage, uint32_t max_size)
{
    const struct map *map = &stage->base->program.map;
    struct editor *editor = &stage->editor;
    uint32_t numbers = stage->log.numbers.count, count = numbers + stage->log.bytes.count;
    uint32_t first = count ? rng_below(editor->rng, count) : 0;

    editor_begin(editor, buffer_bytes(&stage->parent.input), max_size, stage->edits);
    editor->limit = BASE_EDITS_PER_ENTRY;
    editor->places = BASE_PLACES;
    for (uint32_t i = 0; i < count && editor->count < editor->limit; i++) {
        uint32_t at = (first + i) % count, before = editor->count;
        uint32_t hook = at < numbers ? stage->log.numbers.items[at].hook
                                     : stage->log.bytes.items[at - numbers].hook;

        if (edits_of(stage, hook) >= BASE_EDITS_PER_HOOK)
            continue;
        if (at < numbers)
            propose_numbers(editor, map, &stage->log.numbers.items[at]);
        else
            propose_bytes(editor, map, &stage->log.bytes.items[at - numbers]);
        table_put(&stage->edits_by_hook, hook, edits_of(stage, hook) + editor->count - before);
    }
}

static void apply(struct buffer *out, struct bytes input, const struct edit *edit, size_t max_size)
{
    size_t end = MIN((size_t)edit->offset + edit->removed, input.size);

    buffer_assign(out, (struct bytes){input.data, MIN(edit->offset, input.size)});
    buffer_append(out, edit->bytes, edit->size);
    for (uint32_t i = 0; i < edit->padding; i++)
        buffer_append_byte(out, out->size ? out->data[out->size - 1] : 0);
    buffer_append(out, input.data + end, input.size - end);
    out->size = MIN(out->size, max_size);
}

/* The head most often shows nothing new for it, but the oracles are to see it all the same. */
static int keep(struct removed_tests *stage, struct turn *turn, struct error *error)
{
    struct test_case test = case_view(&stage->child);
    struct search *search = turn->search;
    const struct trace *trace = &turn->evaluator->trace;
    int kept = keep_if_interesting(turn->evaluator, test, FROM_MUTATION, error);

    /* A run that failed, or that the harness rejected, leaves no trace. */
    if (kept || !trace->features.count || !search_uses(search, "keeping") ||
        stage->kept == MOST_KEPT_FOR_BASE || !corpus_has_room(&search->corpus, test.input.size))
        return MIN(kept, 0);
    stage->kept++;
    corpus_add(&search->corpus, test, &(struct trace){.seen_map = trace->seen_map});
    return recorder_save_case(turn->evaluator->recorder, test, error);
}

static int try_edit(struct removed_tests *stage, struct turn *turn, const struct edit *edit,
                    struct error *error)
{
    struct corpus *corpus = &turn->search->corpus;
    uint32_t child = corpus->entries.count;
    struct news news;

    apply(&stage->child.input, buffer_bytes(&stage->parent.input), edit, turn->search->max_size);
    if (run_on_base(stage, turn->search, case_view(&stage->child), false, &news, error) < 0 ||
        ((news.has_new_branch || news.is_lead) && keep(stage, turn, error) < 0))
        return -1;
    if (child < corpus->entries.count)
        corpus->entries.items[child].is_lead = news.is_lead;
    return 0;
}

static int edit_entry(struct removed_tests *stage, struct turn *turn, struct error *error)
{
    struct search *search = turn->search;
    uint32_t entry = stage->next_entry++;
    struct news news;

    case_assign(&stage->parent, corpus_case(&search->corpus, entry));
    case_assign(&stage->child, case_view(&stage->parent));
    if (run_on_base(stage, search, case_view(&stage->parent), entry < search->seed_count, &news,
                    error) < 0)
        return -1;
    search->corpus.entries.items[entry].is_lead |= news.is_lead;
    executor_cmplog(stage->executor, &stage->log);
    plan_edits(stage, search->max_size);
    for (uint32_t i = 0; i < stage->editor.count && turn_may_run(turn); i++)
        if (try_edit(stage, turn, &stage->edits[i], error) < 0)
            return -1;
    stage->edits_tried += stage->editor.count;
    /* The runs of the base are not among the campaign's. */
    if (search_counts_runs(search) && stage->edits_tried > FREE_BASE_EDITS)
        stage->share.credit -= 1 + stage->editor.count;
    return 0;
}

static bool has_work(const struct removed_tests *stage, const struct search *search)
{
    return stage->executor && stage->next_entry < search->corpus.entries.count;
}

static int run(void *self, struct turn *turn, struct error *error)
{
    struct removed_tests *stage = self;
    struct search *search = turn->search;

    if (!stage->has_started && search->options->base && turn_may_edit(turn, "removed-tests"))
        start(stage, search);
    stage->has_started = true;

    bool is_free = stage->edits_tried < FREE_BASE_EDITS;

    if (!is_free && !turn_affords(turn, "removed-tests", &stage->share, REMOVED_TESTS_SHARE))
        return 0;
    for (int i = 0; i < BASE_ENTRIES_PER_TURN && has_work(stage, search) && turn_may_run(turn); i++)
        if (edit_entry(stage, turn, error) < 0)
            return -1;
    if (!is_free)
        turn_charge(turn, &stage->share);
    return 0;
}

const struct stage stage_removed_tests = {
    .switches = "removed-tests",
    .size = sizeof(struct removed_tests),
    .close = stage_close,
    .run = run,
};
