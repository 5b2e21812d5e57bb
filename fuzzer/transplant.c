/*
 * A mutation that brings one input nearer to the change, such as an option or a header field, may
 * do the same for others. The seeds differ the most, so it is tried on them, counted from either
 * end.
 */
#include "fuzzer/campaign_state.h"

enum {
    SEEDS_TRIED = 48,
    WINDOW = 16,
};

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
        end = MIN(end, i + WINDOW);
        changed |= *place != byte;
        *place = byte;
    }
    return changed;
}

int transplant(struct campaign *campaign, struct bytes parent, struct bytes child,
               struct error *error)
{
    uint32_t seeds = campaign->steering.seed_count, tried = MIN(seeds, SEEDS_TRIED);
    struct buffer host = {0};
    int status = 0;

    for (uint32_t i = 0; i < 2 * tried && status >= 0 && !campaign_is_over(campaign); i++) {
        buffer_assign(&host, corpus_input(&campaign->corpus, i / 2 * seeds / tried));
        if (graft(&host, parent, child, i % 2))
            status = admit_input(campaign, buffer_bytes(&host), FROM_MUTATION, error);
    }
    buffer_free(&host);
    return MIN(status, 0);
}
