#include "ci/hidden.h"

#include "ci/route.h"
#include "fuzzer/exec/observations.h"
#include "graph/reach.h"

/* Bad fixes often bring stray accesses, plain leaks and uninitialised reads. */
static bool is_lesser(const struct symptom *symptom)
{
    return case_is_injected(case_view(&symptom->test)) ||
           (symptom->is_recovered && strcmp(symptom->kind, "out-of-bounds-index") != 0 &&
            strcmp(symptom->kind, "insufficient-object-size") != 0);
}

/* Of the head's last replay. */
static bool failed_call_is_new(const struct trial *trial)
{
    struct fault fault = {.stack = trial->head.replayer.failed_call, .site = NONE};
    struct symptom call =
        symptom_of(&fault, &trial->head.target->program, trial->head.root, (struct test_case){0});
    bool is_new = route_has_new_line(&call, &trial->change);

    symptom_free(&call);
    return is_new;
}

/* Returns 1 if the head survives the plain test case, and a failed call leads to no changed code.
 */
static int is_mended(struct trial *trial, const struct symptom *symptom, struct test_case plain,
                     struct error *error)
{
    struct test_case test = case_view(&symptom->test);
    index_array without = {0}, with = {0};
    int status = trial_list_hits(trial, plain, &without, error) < 0
                     ? -1
                     : trial->head.replayer.run.outcome != OUTCOME_CRASH;

    if (status > 0 && case_is_injected(test))
        status = trial_list_hits(trial, test, &with, error) < 0
                     ? -1
                     : !hits_lack_any(&without, &with) && !failed_call_is_new(trial);
    array_free(&without);
    array_free(&with);
    return status;
}

/* The line at which the base's last replay crashed in that function, or in a call from it. Or 0. */
static uint32_t line_of_crash(const struct side *base, const char *function)
{
    const struct map *map = &base->target->program.map;

    array_each(fault, &base->replayer.faults)
        array_each(frame, &fault->stack)
            if (!fault->is_recovered && frame->own != NONE &&
                strcmp(map_text(map, map->functions.items[frame->own].name), function) == 0)
                return frame->line;
    return 0;
}

static void list_blocks_at(const struct map *map, const struct map_function *function,
                           uint32_t line, index_array *blocks)
{
    range_each(block, function->blocks)
        range_each(i, map->blocks.items[block].lines)
            if (map->lines.items[i].place.line == line)
                array_push(blocks, block);
}

/* Whether the base's last replay ran the line that became the head's. */
static bool base_ran(const struct trial *trial, const struct spot *spot)
{
    const struct program *program = &trial->base.target->program;
    const struct map *map = &program->map;
    const struct changed_file *file = change_find(&trial->change, spot->file);
    uint32_t line = file ? hunks_old_lines(&file->hunks, spot->line).first : spot->line;
    index_array blocks = {0}, counters = {0};
    uint32_t crash = line_of_crash(&trial->base, spot->function);
    bool ran = false;

    /* Counters cannot tell that a run ended before the rest of a block. */
    if (crash && line >= crash)
        return line == crash;
    array_each(function, &map->functions)
        if (strcmp(map_text(map, function->name), spot->function) == 0)
            list_blocks_at(map, function, line, &blocks);
    reach_counters(program, (struct indexes){blocks.items, blocks.count}, &counters);
    array_each(counter, &counters)
        ran |= executor_counts(trial->base.replayer.executor)[*counter] != 0;
    array_free(&blocks);
    array_free(&counters);
    return ran;
}

/* If so, the base came by the fault's way without harm before it crashed. */
static bool base_ran_stack(const struct trial *trial, const struct symptom *symptom)
{
    array_each(spot, &symptom->stack)
        if (!base_ran(trial, spot))
            return false;
    return true;
}

int hidden_examine(struct trial *trial, struct symptom *symptom, struct error *error)
{
    struct extras extras = symptom->test.extras;
    struct test_case plain = {buffer_bytes(&symptom->test.input), &extras};

    if (!is_lesser(symptom) || route_has_new_line(symptom, &trial->change))
        return 0;
    extras.injection = (struct injection){0};
    if (replay(&trial->base.replayer, plain, error) < 0)
        return -1;

    int status = trial->base.replayer.run.outcome == OUTCOME_CRASH
                     ? is_mended(trial, symptom, plain, error)
                     : 0;

    symptom->follows_mend = status > 0;
    /* The stack of a leak or of a failed call's aftermath says nothing of when it struck. */
    symptom->was_hidden = status > 0 && !(symptom->is_recovered && base_ran_stack(trial, symptom));
    return MIN(status, 0);
}
