#include "fuzzer/stages/input_to_state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzer/stages/encodings.h"
#include "fuzzer/tuning.h"
#include "runtime/mutate/length_fields.h"

enum {
    MOST_TRIES = 1 << 30
};

/* The order in which hooks share a plan's budget. */
enum tier {
    TIER_NEW_AIMED,
    TIER_NEW,    /* open and never tried, so probably what this input has just laid bare */
    TIER_URGENT, /* aimed at, or open and hardly tried */
    TIER_OPEN,
    TIER_CLOSED,
    TIERS,
};

struct attempt {
    struct input_to_state *planner;
    struct hints *hints;
    const struct map_hook *hook;
    bool decodes; /* that is slow, and so is left to a hook's first tries */
    bool unmasks; /* likewise, but in binary inputs too */
};

static bool way_is_open(const struct input_to_state *planner, const struct map_block *block,
                        uint32_t position)
{
    const struct map *map = &planner->program->map;
    uint32_t counter = map->blocks.items[map_successor(map, block, position)].counter;

    return counter != NONE && !planner->pool->seen[SEEN_ALL][counter];
}

static bool is_open(const struct input_to_state *planner, const struct map_hook *hook)
{
    const struct map_block *block = &planner->program->map.blocks.items[hook->block];

    if (map_hook_is_access(hook->kind))
        return false;
    /* Calls that compare are few, and one often serves many callers. No counter shows which ways a
       comparison has gone if its result is only stored or passed on. */
    if (map_hook_compares_bytes(hook->kind) ||
        (hook->kind == HOOK_COMPARE && !(hook->flags & HOOK_DECIDES)))
        return true;
    for (uint32_t i = 0; i < block->successors.count && block->exit != EXIT_FLOW; i++)
        if (way_is_open(planner, block, i))
            return true;
    return false;
}

bool input_to_state_is_blocked(const struct input_to_state *planner, uint32_t hook)
{
    const struct map_hook *described = &planner->program->map.hooks.items[hook];

    return described->flags & HOOK_DECIDES && is_open(planner, described) &&
           planner->records.items[hook].tried;
}

/* Decides whether a hook is worth trying now, and if so in how many places. */
static bool take_up(struct attempt *attempt, uint32_t hook, enum tier tier)
{
    struct input_to_state *planner = attempt->planner;

    attempt->hook = &planner->program->map.hooks.items[hook];

    const struct hook_record *record = &planner->records.items[hook];

    /* An overflow shows no progress until all else is right, so it deserves more than one try. */
    bool is_access = map_hook_is_access(attempt->hook->kind);

    if (tier <= TIER_NEW &&
        record->tried >= (is_access && tier == TIER_NEW_AIMED ? URGENT_TRIES : 1))
        return false;

    bool aimed = planner->is_aimed(planner->context, hook);
    /* An access has no way that is left to take, but its first tries may overflow it. */
    bool open = aimed || is_open(planner, attempt->hook) || (is_access && !record->tried);
    uint64_t allowance = (uint64_t)(open ? OPEN_ALLOWANCE : CLOSED_ALLOWANCE) * (1 + record->wins) *
                         (aimed ? AIMED_FACTOR : 1);

    bool urgent = open && record->tried < URGENT_TRIES * (aimed ? AIMED_FACTOR : 1);

    planner->editor.places = !open ? 2 : tier == TIER_URGENT ? planner->editor.limit / 2 : 8;
    attempt->decodes = planner->decodes && open && !attempt->hints->is_binary &&
                       rng_below(planner->rng, record->tried) < DECODING_TRIES;
    attempt->unmasks = planner->decodes && urgent;
    if (tier <= TIER_NEW)
        return tier == TIER_NEW ? open : aimed;
    return tier == (urgent ? TIER_URGENT
                    : open ? TIER_OPEN
                           : TIER_CLOSED) &&
           rng_below(planner->rng, record->tried) < allowance;
}

static void try_encoded_number(struct attempt *attempt, uint64_t seen, uint64_t wanted)
{
    uint8_t from[8], to[8], width = (seen | wanted) > UINT32_MAX ? 8 : 4;

    for (int big = 0; big < 2; big++) {
        number_write(from, width, big, seen);
        number_write(to, width, big, wanted);
        encodings_replace_bytes(&attempt->planner->editor, (struct bytes){from, width},
                                (struct bytes){to, width});
    }
    encodings_replace_hexadecimal(&attempt->planner->editor, seen, wanted);
}

static void try_value(struct attempt *attempt, uint64_t seen, uint64_t wanted)
{
    const struct map_hook *hook = attempt->hook;
    struct editor *editor = &attempt->planner->editor;
    uint64_t mask = UINT64_MAX >> (64 - 8 * hook->width);

    seen = (seen - hook->bias) & mask;
    wanted = (wanted - hook->bias) & mask;
    if (seen == wanted)
        return;
    /* A short number is within reach of havoc, in any encoding. */
    if (!editor_replace_number(editor, seen, wanted, hook->width) && attempt->decodes &&
        hook->flags & HOOK_CONSTANT && hook->relation <= RELATION_NE && wanted > UINT16_MAX)
        try_encoded_number(attempt, seen, wanted);
    editor_resize_spans(editor, &attempt->hints->layout, seen, wanted);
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
    struct input_to_state *planner = attempt->planner;
    const struct map *map = &planner->program->map;
    struct range cases = attempt->hook->cases;
    uint32_t start = rng_below(planner->rng, cases.count);

    for (uint32_t i = 0; i < cases.count && planner->editor.count < planner->editor.limit; i++) {
        const struct map_case *item = &map->cases.items[cases.first + (start + i) % cases.count];

        if (way_is_open(planner, &map->blocks.items[attempt->hook->block], item->successor) ||
            rng_below(planner->rng, cases.count) < CASES_TRIED)
            try_value(attempt, seen, item->low);
    }
}

static double real_of(uint64_t bits, uint8_t width)
{
    uint32_t low = (uint32_t)bits;
    float narrow;
    double wide;

    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return width == sizeof narrow ? narrow : wide;
}

static void try_real(struct attempt *attempt, uint64_t seen_bits, uint64_t other_bits)
{
    struct editor *editor = &attempt->planner->editor;
    double seen = real_of(seen_bits, attempt->hook->width);
    double other = real_of(other_bits, attempt->hook->width);
    double away = seen <= other ? INFINITY : -INFINITY;

    encodings_replace_real(editor, seen, other);
    if (attempt->hook->relation <= RELATION_NE)
        return;
    /* The field may be a float even where the program compares doubles. */
    encodings_replace_real(editor, seen, nextafter(other, away));
    encodings_replace_real(editor, seen, nextafterf((float)other, (float)away));
}

/* Neither half of a 128-bit comparison shows anything until both are right. */
static void try_halves(struct attempt *attempt, struct logged_numbers low,
                       struct logged_numbers high)
{
    uint8_t sides[2][16];

    for (int big = 0; big < 2; big++) {
        for (int side = 0; side < 2; side++) {
            number_write(sides[side] + 8 * big, 8, big, low.values[side]);
            number_write(sides[side] + 8 * !big, 8, big, high.values[side]);
        }
        for (int side = 0; side < (attempt->hook->flags & HOOK_CONSTANT ? 1 : 2); side++)
            editor_replace_bytes(&attempt->planner->editor, (struct bytes){sides[side], 16},
                                 (struct bytes){sides[!side], 16}, false);
    }
}

static void try_numbers(struct attempt *attempt, const struct cmplog *log, uint32_t index)
{
    struct logged_numbers logged = log->numbers.items[index];

    if (map_hook_is_access(attempt->hook->kind))
        try_value(attempt, logged.values[0], logged.values[1]);
    /* The input may give the object's size, and not the extent. */
    if (attempt->hook->kind == HOOK_ACCESS && logged.values[0] > 1)
        try_value(attempt, logged.values[1] - !attempt->hook->constant,
                  logged.values[0] - !attempt->hook->constant);
    if (attempt->hook->kind == HOOK_REALS && attempt->planner->decodes) {
        try_real(attempt, logged.values[0], logged.values[1]);
        if (!(attempt->hook->flags & HOOK_CONSTANT))
            try_real(attempt, logged.values[1], logged.values[0]);
    }
    if (attempt->hook->flags & HOOK_UPPER_HALF && index &&
        log->numbers.items[index - 1].hook == logged.hook - 1)
        try_halves(attempt, log->numbers.items[index - 1], logged);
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
    const struct pool *pool = attempt->planner->pool;
    struct list *tokens = &attempt->hints->tokens;
    uint32_t index = token.size > 1 && pool->token_count < pool->user_token_count + LEARNT_TOKENS
                         ? dictionary_add(attempt->planner->dictionary, token)
                         : NONE;

    if (index != NONE && tokens->count < LIST_LIMIT)
        tokens->items[tokens->count++] = index;
}

static void try_bytes(struct attempt *attempt, struct logged_bytes logged)
{
    struct editor *editor = &attempt->planner->editor;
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
    for (int side = 0; side < 2 && attempt->decodes && !traced; side++)
        traced = encodings_replace_bytes(editor, sides[side], sides[!side]);
    for (int side = 0; side < 2 && attempt->unmasks && !traced; side++)
        encodings_replace_masked(editor, sides[side], sides[!side]);
    if (!sides[1].size)
        editor_insert(editor, sides[0]);
    else if (searches || !traced)
        editor_insert(editor, sides[1]);
    if (!sides[0].size || !sides[1].size)
        editor_append(editor, sides[!sides[0].size]);
}

static void shuffle(struct input_to_state *planner, uint32_t count)
{
    planner->order.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = rng_below(planner->rng, i + 1);

        array_push(&planner->order, i);
        planner->order.items[i] = planner->order.items[other];
        planner->order.items[other] = i;
    }
}

static void try_entry(struct attempt *attempt, const struct cmplog *log, uint32_t index,
                      uint32_t bytes_count, enum tier tier)
{
    struct input_to_state *planner = attempt->planner;
    uint32_t hook = index < bytes_count ? log->bytes.items[index].hook
                                        : log->numbers.items[index - bytes_count].hook;
    uint32_t before = planner->editor.count;

    if (!take_up(attempt, hook, tier))
        return;
    if (index < bytes_count)
        try_bytes(attempt, log->bytes.items[index]);
    else
        try_numbers(attempt, log, index - bytes_count);
    /* A search that finds nothing has a cost too. */
    planner->records.items[hook].tried += MAX(1, planner->editor.count - before);
    planner->records.items[hook].tried = MIN(planner->records.items[hook].tried, MOST_TRIES);
    while (planner->edit_hooks.count < planner->editor.count)
        array_push(&planner->edit_hooks, hook);
}

/* A run's last comparisons are the likeliest to have ended it. Each log is in order of time. */
static uint32_t latest_first(uint32_t index, uint32_t bytes_count, uint32_t count)
{
    return index < bytes_count ? bytes_count - 1 - index : count - 1 - (index - bytes_count);
}

/* A hook is new only once, and this input may be the only one to get there, so none is put off. */
static uint32_t edits_allowed(enum tier tier, uint32_t budget, uint32_t planned)
{
    if (tier <= TIER_NEW)
        return EDIT_LIMIT;
    return tier == TIER_CLOSED ? MIN(budget, planned + budget / 4) : budget;
}

void input_to_state_plan(struct input_to_state *planner, const struct problem *problem,
                         struct hints *hints)
{
    struct attempt attempt = {.planner = planner, .hints = hints};
    struct editor *editor = &planner->editor;
    uint32_t bytes = problem->log->bytes.count;

    while (planner->records.count < planner->program->map.hooks.count)
        array_push(&planner->records, {0});
    editor->rng = planner->rng;
    editor_begin(editor, problem->input, problem->max_size, hints->edits);
    planner->edit_hooks.count = 0;
    shuffle(planner, bytes + problem->log->numbers.count);
    for (enum tier tier = 0; tier < TIERS; tier++) {
        editor->limit = MIN(edits_allowed(tier, problem->budget, editor->count), EDIT_LIMIT);
        for (uint32_t i = 0; i < planner->order.count && editor->count < editor->limit; i++)
            try_entry(&attempt, problem->log,
                      tier <= TIER_NEW ? latest_first(i, bytes, planner->order.count)
                                       : planner->order.items[i],
                      bytes, tier);
    }
    hints->edit_count = editor->count;
}

void input_to_state_reward(struct input_to_state *planner, uint32_t edit)
{
    if (edit < planner->edit_hooks.count)
        planner->records.items[planner->edit_hooks.items[edit]].wins++;
}

void input_to_state_forgo(struct input_to_state *planner, uint32_t first_edit)
{
    for (uint32_t edit = first_edit; edit < planner->edit_hooks.count; edit++) {
        struct hook_record *record = &planner->records.items[planner->edit_hooks.items[edit]];

        record->tried -= record->tried != 0;
    }
}

void input_to_state_penalize(struct input_to_state *planner, uint32_t edit)
{
    if (edit >= planner->edit_hooks.count)
        return;

    struct hook_record *record = &planner->records.items[planner->edit_hooks.items[edit]];

    record->tried = MIN(2 * record->tried + OPEN_ALLOWANCE, MOST_TRIES);
}

void input_to_state_free(struct input_to_state *planner)
{
    editor_free(&planner->editor);
    array_free(&planner->records);
    array_free(&planner->edit_hooks);
    array_free(&planner->order);
}
