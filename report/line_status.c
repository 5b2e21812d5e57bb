#include "report/line_status.h"

struct line_status line_status_of(const struct changed_code *code, const struct changed_line *line,
                                  struct frontier *frontier)
{
    const struct coverage *coverage = frontier->coverage;
    const struct map_block *blocks = coverage->program->map.blocks.items;
    struct line_status status = {LINE_NOT_CALLED, NONE, NONE, NONE, NONE};

    if (!line->parts.count) {
        status.state = line->has_code ? LINE_NOT_COMPILED : LINE_NO_CODE;
        return status;
    }
    status.function = blocks[code->parts.items[line->parts.first].block].function;
    /* Inputs that do not fail come first. */
    range_each(i, line->parts) {
        const struct line_block *part = &code->parts.items[i];

        if (coverage_line_ran(coverage, part->block, part->in_map))
            status.witness = MIN(status.witness, coverage->blocks.items[part->block].witness);
    }
    if (status.witness != NONE) {
        status.state = LINE_REACHED;
        return status;
    }
    range_each(i, line->parts)
        if (status.blocker == NONE)
            status.blocker = frontier_add_before(frontier, code->parts.items[i].block);
    if (status.blocker != NONE) {
        status.state = LINE_BLOCKED;
        status.crash = frontier_crash(frontier, status.blocker);
    }
    return status;
}

const char *line_state_name(enum line_state state)
{
    static const char *const names[LINE_STATES] = {"reached", "blocked", "not-called",
                                                   "not-compiled", "no-code"};

    return names[state];
}
