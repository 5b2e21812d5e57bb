/* Points the mutators at the bytes that made the entry interesting. */
#include <string.h>

#include "fuzzer/stages/stage.h"

/* Binary inputs mostly share a layout, so a field that mattered in one is worth trying in all. */
static void borrow_focus(struct turn *turn, struct hints *hints)
{
    const struct corpus *corpus = &turn->search->corpus;

    for (; hints->focus_count && hints->focus_count < FOCUS_RANGES / 4; hints->focus_count++)
        hints->focus[hints->focus_count] = hints->focus[0];
    for (uint32_t i = 0; i < FOCUS_DRAWS && hints->focus_count < FOCUS_RANGES; i++) {
        struct range focus =
            corpus->entries.items[rng_below(&turn->search->rng, corpus->entries.count)].focus;

        if (focus.count && focus.count <= WIDEST_FIELD &&
            focus.first < turn->request.test.input.size)
            hints->focus[hints->focus_count++] = focus;
    }
}

static int set_focus(void *self, struct turn *turn, struct error *error)
{
    struct hints *hints = turn->hints;
    struct bytes input = turn->request.test.input;

    (void)self, (void)error;
    hints->focus[0] = turn_entry(turn)->focus;
    hints->focus_count = hints->focus[0].count != 0;
    hints->is_binary =
        search_uses(turn->search, "binary-mode") && memchr(input.data, 0, input.size);
    if (hints->is_binary)
        borrow_focus(turn, hints);
    return 0;
}

/* The bytes of `child` from its first difference from `parent` to its last, and a margin. */
static struct range difference(struct bytes parent, struct bytes child)
{
    size_t shorter = MIN(parent.size, child.size), head = 0, tail = 0;

    while (head < shorter && parent.data[head] == child.data[head])
        head++;
    while (tail < shorter - head &&
           parent.data[parent.size - 1 - tail] == child.data[child.size - 1 - tail])
        tail++;
    head -= MIN(head, (size_t)FOCUS_MARGIN / 2);
    return (struct range){(uint32_t)head, (uint32_t)(child.size - tail + FOCUS_MARGIN - head)};
}

static int note_batch(void *self, struct turn *turn, const struct run *run, uint32_t child,
                      struct error *error)
{
    struct corpus *corpus = &turn->search->corpus;

    (void)self, (void)run, (void)error;
    if (child != NONE && search_uses(turn->search, "focus"))
        corpus->entries.items[child].focus =
            difference(turn->request.test.input, corpus_input(corpus, child));
    return 0;
}

const struct stage stage_focus = {
    .switches = "focus,binary-mode",
    .run = set_focus,
    .note_batch = note_batch,
};
