/*
 * An entry at the brink reaches the last element of some object, and the bytes that set the index
 * or the size need not hold its value. So each byte is raised by one, lowered by one, and doubled.
 */
#include "fuzzer/stages/stage.h"

enum step {
    RAISE,
    LOWER,
    DOUBLE,
    STEPS,
};

static struct edit edit_at(struct bytes input, uint32_t at, enum step step)
{
    uint8_t byte = (uint8_t)(input.data[at] + (step == RAISE) - (step == LOWER));

    return (struct edit){at, step != DOUBLE, .size = 1, .bytes = {byte}};
}

/* Of a long input, the bytes around those that brought it to the brink. */
static struct range choose_window(const struct turn *turn)
{
    uint32_t size = (uint32_t)turn->request.test.input.size;
    uint32_t count = MIN(size, (uint32_t)NUDGE_WINDOW), focus = turn_entry(turn)->focus.first;

    return (struct range){MIN(focus - MIN(focus, count / 2), size - count), count};
}

static int nudge(void *self, struct turn *turn, struct error *error)
{
    struct hints *hints = turn->hints;

    (void)self;
    if (!turn_entry(turn)->is_at_brink || !turn_may_edit(turn, "nudging"))
        return 0;
    turn_entry(turn)->is_at_brink = false;
    for (enum step step = 0; step < STEPS; step++) {
        hints->edit_count = 0;
        range_each(at, choose_window(turn))
            hints->edits[hints->edit_count++] = edit_at(turn->request.test.input, at, step);
        if (turn_try_edits(turn, 0, error) < 0)
            return -1;
    }
    hints->edit_count = 0;
    return 0;
}

const struct stage stage_nudge = {
    .switches = "nudging",
    .run = nudge,
};
