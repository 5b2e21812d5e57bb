#include "fuzzer/stages/input_to_state.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/tuning.h"

enum {
    MOST_TRIES = 1 << 30
};

/* The order in which hooks share a plan's budget. */
enum tier {
    TIER_NEW,    /* open and never tried, so probably what this input has just laid bare */
    TIER_URGENT, /* aimed at, or open and hardly tried */
    TIER_OPEN,
    TIER_CLOSED,
    TIERS,
};

struct attempt {
    struct solver *solver;
    struct hints *hints;
    const struct map_hook *hook;
};

static bool way_is_open(const struct solver *solver, const struct map_block *block,
                        uint32_t position)
{
    const struct map *map = &solver->program->map;
    uint32_t counter = map->blocks.items[map_successor(map, block, position)].counter;

    return counter != NONE && !solver->pool->seen[SEEN_ALL][counter];
}

static bool is_open(const struct solver *solver, const struct map_hook *hook)
{
    const struct map_block *block = &solver->program->map.blocks.items[hook->block];

    /* Calls that compare are few, and one often serves many callers. No counter shows which ways a
       comparison has gone if its result is only stored or passed on. */
    if (hook->kind > HOOK_INDIRECT_CALL ||
        (hook->kind == HOOK_COMPARE && !(hook->flags & HOOK_DECIDES)))
        return true;
    for (uint32_t i = 0; i < block->successors.count && block->exit != EXIT_FLOW; i++)
        if (way_is_open(solver, block, i))
            return true;
    return false;
}

/* Decides whether a hook is worth trying now, and if so in how many places. */
static bool take_up(struct attempt *attempt, uint32_t hook, enum tier tier)
{
    struct solver *solver = attempt->solver;

    attempt->hook = &solver->program->map.hooks.items[hook];

    const struct hook_record *record = &solver->records.items[hook];
    bool aimed = solver->is_aimed(solver->context, hook);
    bool open = aimed || is_open(solver, attempt->hook);
    uint64_t allowance = (uint64_t)(open ? OPEN_ALLOWANCE : CLOSED_ALLOWANCE) * (1 + record->wins) *
                         (aimed ? AIMED_FACTOR : 1);

    bool urgent = open && record->tried < URGENT_TRIES * (aimed ? AIMED_FACTOR : 1);

    solver->editor.places = !open ? 2 : tier == TIER_URGENT ? solver->editor.limit / 2 : 8;
    if (tier == TIER_NEW)
        return open && !record->tried;
    return tier == (urgent ? TIER_URGENT
                    : open ? TIER_OPEN
                           : TIER_CLOSED) &&
           rng_below(solver->rng, record->tried) < allowance;
}

static void try_value(struct attempt *attempt, uint64_t seen, uint64_t wanted)
{
    const struct map_hook *hook = attempt->hook;
    struct editor *editor = &attempt->solver->editor;
    uint64_t mask = UINT64_MAX >> (64 - 8 * hook->width);

    seen = (seen - hook->bias) & mask;
    wanted = (wanted - hook->bias) & mask;
    if (seen == wanted)
        return;
    editor_replace_number(editor, seen, wanted, hook->width);
    if (hook->width >= 4 && hook->kind == HOOK_COMPARE && editor->places > 2)
        editor_resize(editor, seen, wanted);
}

static void try_comparison(struct attempt *attempt, uint64_t seen, uint64_t other)
{
    const struct map_hook *hook = attempt->hook;
    /* Just past the other value, on the side where `seen` is not. */
    uint64_t sign = hook->flags & HOOK_SIGNED ? UINT64_C(1) << (8 * hook->width - 1) : 0;
    uint64_t beyond = (seen ^ sign) <= (other ^ sign) ? other + 1 : other - 1;

    try_value(attempt, seen, other);
    if (hook->relation > RELATION_NE || seen == other)
        try_value(attempt, seen, beyond);
    if (hook->relation > RELATION_NE && seen == other)
        try_value(attempt, seen, other - 1);
}

static void try_switch(struct attempt *attempt, uint64_t seen)
{
    struct solver *solver = attempt->solver;
    const struct map *map = &solver->program->map;
    struct range cases = attempt->hook->cases;
    uint32_t start = rng_below(solver->rng, cases.count);

    for (uint32_t i = 0; i < cases.count && solver->editor.count < solver->editor.limit; i++) {
        const struct map_case *item = &map->cases.items[cases.first + (start + i) % cases.count];

        if (way_is_open(solver, &map->blocks.items[attempt->hook->block], item->successor) ||
            rng_below(solver->rng, cases.count) < CASES_TRIED)
            try_value(attempt, seen, item->low);
    }
}

static void try_numbers(struct attempt *attempt, struct logged_numbers logged)
{
    if (attempt->hook->kind == HOOK_SWITCH)
        try_switch(attempt, logged.values[0]);
    if (attempt->hook->kind != HOOK_COMPARE)
        return;
    try_comparison(attempt, logged.values[0], logged.values[1]);
    if (!(attempt->hook->flags & HOOK_CONSTANT))
        try_comparison(attempt, logged.values[1], logged.values[0]);
}

static void suggest_token(struct attempt *attempt, struct bytes token)
{

    const struct pool *pool = attempt->solver->pool;
    struct list *tokens = &attempt->hints->tokens;
    uint32_t index = token.size > 1 && pool->token_count < pool->user_token_count + LEARNT_TOKENS
                         ? dictionary_add(attempt->solver->dictionary, token)
                         : NONE;

    if (index != NONE && tokens->count < LIST_LIMIT)
        tokens->items[tokens->count++] = index;
}

static void try_bytes(struct attempt *attempt, struct logged_bytes logged)
{
    struct editor *editor = &attempt->solver->editor;
    uint8_t kind = attempt->hook->kind;
    struct bytes sides[] = {{logged.bytes[0], logged.sizes[0]}, {logged.bytes[1], logged.sizes[1]}};
    bool searches = kind == HOOK_SEARCH || kind == HOOK_MEMORY_SEARCH, traced = false;

    if (sides[0].size == sides[1].size && memcmp(sides[0].data, sides[1].data, sides[0].size) == 0)
        return;
    for (int side = 0; side < 2 && sides[!side].size; side++) {
        if (editor_replace_bytes(editor, sides[side], sides[!side], kind != HOOK_MEMORY)) {
            traced = true;
            if (!memmem(editor->input.data, editor->input.size, sides[!side].data,
                        sides[!side].size))
                suggest_token(attempt, sides[!side]);
        }
    }
    if (!sides[1].size)
        editor_insert(editor, sides[0]);
    else if (searches || !traced)
        editor_insert(editor, sides[1]);
    if (!sides[0].size || !sides[1].size)
        editor_append(editor, sides[!sides[0].size]);
}

static void shuffle(struct solver *solver, uint32_t count)
{
    solver->order.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = rng_below(solver->rng, i + 1);

        array_push(&solver->order, i);
        solver->order.items[i] = solver->order.items[other];
        solver->order.items[other] = i;
    }
}

static void try_entry(struct attempt *attempt, const struct cmplog *log, uint32_t index,
                      uint32_t bytes_count, enum tier tier)
{
    struct solver *solver = attempt->solver;
    uint32_t hook = index < bytes_count ? log->bytes.items[index].hook
                                        : log->numbers.items[index - bytes_count].hook;
    uint32_t before = solver->editor.count;

    if (!take_up(attempt, hook, tier))
        return;
    if (index < bytes_count)
        try_bytes(attempt, log->bytes.items[index]);
    else
        try_numbers(attempt, log->numbers.items[index - bytes_count]);
    /* A search that finds nothing has a cost too. */
    solver->records.items[hook].tried += MAX(1, solver->editor.count - before);
    solver->records.items[hook].tried = MIN(solver->records.items[hook].tried, MOST_TRIES);
    while (solver->edit_hooks.count < solver->editor.count)
        array_push(&solver->edit_hooks, hook);
}

/* The last comparisons of a run are the likeliest to have ended it. Each log is in order of time.
 */
static uint32_t latest_first(uint32_t index, uint32_t bytes_count, uint32_t count)
{
    return index < bytes_count ? bytes_count - 1 - index : count - 1 - (index - bytes_count);
}

/* A hook is new only once, and this input may be the only one to get there, so none is put off. */
static uint32_t edits_allowed(enum tier tier, uint32_t budget, uint32_t planned)
{
    if (tier == TIER_NEW)
        return EDIT_LIMIT;
    return tier == TIER_CLOSED ? MIN(budget, planned + budget / 4) : budget;
}

void solver_plan(struct solver *solver, const struct problem *problem, struct hints *hints)
{
    struct attempt attempt = {solver, hints, NULL};
    struct editor *editor = &solver->editor;
    uint32_t bytes = problem->log->bytes.count;

    while (solver->records.count < solver->program->map.hooks.count)
        array_push(&solver->records, {0});
    editor->rng = solver->rng;
    editor_begin(editor, problem->input, problem->max_size, hints->edits);
    solver->edit_hooks.count = 0;
    shuffle(solver, bytes + problem->log->numbers.count);
    for (enum tier tier = 0; tier < TIERS; tier++) {
        editor->limit = MIN(edits_allowed(tier, problem->budget, editor->count), EDIT_LIMIT);
        for (uint32_t i = 0; i < solver->order.count && editor->count < editor->limit; i++)
            try_entry(&attempt, problem->log,
                      tier == TIER_NEW ? latest_first(i, bytes, solver->order.count)
                                       : solver->order.items[i],
                      bytes, tier);
    }
    hints->edit_count = editor->count;
}

void solver_reward(struct solver *solver, uint32_t edit)
{
    if (edit < solver->edit_hooks.count)
        solver->records.items[solver->edit_hooks.items[edit]].wins++;
}

void solver_forgo(struct solver *solver, uint32_t first_edit)
{
    for (uint32_t edit = first_edit; edit < solver->edit_hooks.count; edit++) {
        struct hook_record *record = &solver->records.items[solver->edit_hooks.items[edit]];

        record->tried -= record->tried != 0;
    }
}

void solver_penalize(struct solver *solver, uint32_t edit)
{
    if (edit >= solver->edit_hooks.count)
        return;

    struct hook_record *record = &solver->records.items[solver->edit_hooks.items[edit]];

    record->tried = MIN(2 * record->tried + OPEN_ALLOWANCE, MOST_TRIES);
}

void solver_free(struct solver *solver)
{
    editor_free(&solver->editor);
    array_free(&solver->records);
    array_free(&solver->edit_hooks);
    array_free(&solver->order);
}
