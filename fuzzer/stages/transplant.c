/*
 * A mutation that brings one input nearer to the change, such as an option or a header field, may
 * do the same for others. The seeds differ the most, so it is tried on them, counted from either
 * end.
 */
#include "fuzzer/stages/stage.h"

static size_t offset_in(size_t size, size_t distance, bool from_end)
{
    return from_end ? size - 1 - distance : distance;
}

/* Copies the first few bytes in which the child differs. Returns whether that changed the host. */
static bool graft(struct buffer *host, struct bytes parent, struct bytes child, bool from_end)
{
    size_t end = MIN(host->size, MIN(parent.size, child.size));
    bool changed = false;

    for (size_t i = 0; i < end; i++) {
        uint8_t byte = child.data[offset_in(child.size, i, from_end)];
        uint8_t *place = &host->data[offset_in(host->size, i, from_end)];

        if (byte == parent.data[offset_in(parent.size, i, from_end)])
            continue;
        end = MIN(end, i + TRANSPLANT_WINDOW);
        changed |= *place != byte;
        *place = byte;
    }
    return changed;
}

static int note_batch(void *self, struct turn *turn, const struct run *run, uint32_t child,
                      struct error *error)
{
    struct search *search = turn->search;
    uint32_t seeds = search->seed_count, tried = MIN(seeds, (uint32_t)TRANSPLANT_HOSTS);
    int status = 0;

    (void)self, (void)run;
    if (child == NONE || !turn->advanced || !turn_may_edit(turn, "transplanting"))
        return 0;

    struct owned_case host = {0};

    for (uint32_t i = 0; i < 2 * tried && status >= 0 && turn_may_run(turn); i++) {
        case_assign(&host, corpus_case(&search->corpus, i / 2 * seeds / tried));
        if (graft(&host.input, turn->request.test.input, corpus_input(&search->corpus, child),
                  i % 2))
            status = keep_if_interesting(turn->evaluator, case_view(&host), FROM_MUTATION, error);
    }
    case_free(&host);
    return MIN(status, 0);
}

const struct stage stage_transplant = {
    .switches = "transplanting",
    .note_batch = note_batch,
};
