/*
 * Finds which bytes matter for the comparisons that input-to-state has not moved, by flipping one
 * bit of each byte and logging the comparisons again. How an operand follows its byte shows what to
 * write there, even if the program adds to the field, scales it or xors it, or if the operand's
 * value stands in a thousand places.
 */
#include <stdlib.h>

#include "fuzzer/stages/stage.h"

struct influence {
    struct cmplog log;
    struct table wanted;      /* from a hook and its place among the hook's lines, to a line */
    struct table occurrences; /* by hook, in the log that is being read */
    struct table visits;      /* by hook: in how many entries it has been looked at */
    struct editor editor;
    struct buffer probe;
    struct share share;
};

/* An operand as the entry has it and with a bit flipped, and the value that it is compared with. */
struct response {
    uint64_t before, after, goal;
};

static void influence_close(void *self)
{
    struct influence *stage = self;

    cmplog_free(&stage->log);
    table_free(&stage->wanted);
    table_free(&stage->occurrences);
    table_free(&stage->visits);
    editor_free(&stage->editor);
    buffer_free(&stage->probe);
}

/* Adds one to a count in a table, and returns what it was. */
static uint32_t count_up(struct table *counts, uint32_t key)
{
    uint32_t count = table_get(counts, key);

    count = count == NONE ? 0 : count;
    table_put(counts, key, count + 1);
    return count;
}

static uint64_t next_key(struct influence *stage, uint32_t hook)
{
    return (uint64_t)count_up(&stage->occurrences, hook) << 32 | hook;
}

static bool is_wanted(struct influence *stage, const struct turn *turn, uint32_t hook)
{
    const struct input_to_state *planner = turn->input_to_state;
    uint8_t kind = planner->program->map.hooks.items[hook].kind;
    bool is_aimed = planner->is_aimed(planner->context, hook);

    if (kind != HOOK_COMPARE && !map_hook_is_access(kind))
        return false;
    return (is_aimed || input_to_state_is_blocked(planner, hook)) &&
           count_up(&stage->visits, hook) < INFLUENCE_VISITS * (is_aimed ? AIMED_FACTOR : 1);
}

static void choose_comparisons(struct influence *stage, const struct turn *turn)
{
    table_clear(&stage->wanted);
    table_clear(&stage->occurrences);
    for (uint32_t i = 0; i < turn->log->numbers.count; i++) {
        uint32_t hook = turn->log->numbers.items[i].hook;
        uint64_t key = next_key(stage, hook);

        if (key == hook ? is_wanted(stage, turn, hook) : table_get(&stage->wanted, hook) != NONE)
            table_put(&stage->wanted, key, i);
    }
}

static int64_t signed_difference(uint64_t a, uint64_t b, uint8_t width)
{
    int shift = 64 - 8 * width;

    return (int64_t)((a - b) << shift) >> shift;
}

static void propose(struct editor *editor, uint32_t at, const struct map_hook *hook,
                    struct response response)
{
    uint64_t flipped = response.before ^ response.after;
    __int128 slope = signed_difference(response.after, response.before, hook->width);
    __int128 needed = signed_difference(response.goal, response.before, hook->width);
    bool is_equality = hook->kind == HOOK_COMPARE && hook->relation <= RELATION_NE;

    slope = editor->input.data[at] & 1 ? -slope : slope;
    if (!slope || (is_equality && !needed))
        return;
    if (!is_equality || needed % slope == 0)
        editor_adjust(editor, at, (uint64_t)(needed / slope), 0);
    if (!is_equality)
        editor_adjust(editor, at,
                      (uint64_t)(needed / slope + ((needed < 0) == (slope < 0) ? 1 : -1)), 0);
    if (needed && __builtin_popcountll(flipped) == 1 &&
        (response.before ^ response.goal) % flipped == 0)
        editor_adjust(editor, at, 0, (response.before ^ response.goal) / flipped);
}

static void compare_logs(struct influence *stage, const struct turn *turn, uint32_t at)
{
    const struct map *map = &turn->search->target->program.map;

    table_clear(&stage->occurrences);
    stage->editor.limit =
        MIN(stage->editor.count + EDITS_PER_BYTE, EDIT_LIMIT - turn->hints->edit_count);
    array_each(after, &stage->log.numbers) {
        uint32_t line = table_get(&stage->wanted, after->hook) == NONE
                            ? NONE
                            : table_get(&stage->wanted, next_key(stage, after->hook));

        for (int side = 0; line != NONE && side < 2; side++) {
            const uint64_t *before = turn->log->numbers.items[line].values;

            if (before[!side] == after->values[!side])
                propose(&stage->editor, at, &map->hooks.items[after->hook],
                        (struct response){before[side], after->values[side], before[!side]});
        }
    }
}

/* Of a long input: its start, where headers are, or the bytes around a random place. */
static struct range choose_window(const struct turn *turn)
{
    uint32_t size = (uint32_t)turn->request.test.input.size;
    uint32_t count = MIN(size, (uint32_t)INFLUENCE_WINDOW);
    struct rng *rng = &turn->search->rng;

    return (struct range){rng_one_in(rng, 2) ? 0 : rng_below(rng, size - count + 1), count};
}

static int probe_and_edit(struct influence *stage, struct turn *turn, struct error *error)
{
    struct hints *hints = turn->hints;
    struct test_case probe = turn->request.test;
    struct range window = choose_window(turn);
    uint32_t first_edit = hints->edit_count;

    editor_begin(&stage->editor, probe.input, turn->search->max_size, hints->edits + first_edit);
    buffer_assign(&stage->probe, probe.input);
    probe.input = buffer_bytes(&stage->probe);
    range_each(at, window) {
        struct run run;

        stage->probe.data[at] ^= 1;

        int logged = turn_log(turn, turn->logger, probe, &stage->log, &run, error);

        /* The logger's runs have no oracle. */
        if (logged > 0 && run_failed(&run) &&
            evaluator_try_mutant(turn->evaluator, probe, turn->request.time_limit, error) < 0)
            return -1;
        stage->probe.data[at] ^= 1;
        if (logged < 0)
            return -1;
        if (logged)
            compare_logs(stage, turn, at);
    }
    hints->edit_count += stage->editor.count;
    return turn_try_edits(turn, first_edit, error);
}

static int solve(void *self, struct turn *turn, struct error *error)
{
    struct influence *stage = self;

    if (!turn->log || !turn->earlier_turns ||
        !turn_affords(turn, "influence", &stage->share, INFLUENCE_SHARE))
        return 0;
    choose_comparisons(stage, turn);

    int status = stage->wanted.count ? probe_and_edit(stage, turn, error) : 0;

    turn_charge(turn, &stage->share);
    return status;
}

const struct stage stage_influence = {
    .switches = "influence",
    .size = sizeof(struct influence),
    .close = influence_close,
    .run = solve,
};
