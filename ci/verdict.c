#include "ci/verdict.h"

#include <stdlib.h>

void verdict_clear_lines(struct verdict *verdict)
{
    array_each(line, &verdict->lines) {
        free(line->file);
        free(line->code);
        free(line->function);
        free(line->witness);
    }
    array_each(obstacle, &verdict->obstacles) {
        free(obstacle->file);
        free(obstacle->code);
        free(obstacle->description);
        free(obstacle->nearest_input);
    }
    array_free(&verdict->lines);
    array_free(&verdict->obstacles);
}

void verdict_free(struct verdict *verdict)
{
    verdict_clear_lines(verdict);
    array_each(finding, &verdict->findings) {
        free(finding->id);
        symptoms_free(&finding->symptoms);
    }
    array_free(&verdict->findings);
    free(verdict->program);
    free(verdict->folder);
}

bool fail_on_counts(unsigned fail_on, enum standing standing, enum outcome outcome)
{
    unsigned standings = fail_on & (FAIL_ON_NONE - 1), faults = fail_on & ~(FAIL_ON_CRASH - 1U);
    unsigned fault = outcome == OUTCOME_LEAK      ? FAIL_ON_LEAK
                     : outcome == OUTCOME_TIMEOUT ? FAIL_ON_HANG
                     : outcome == OUTCOME_MEMORY  ? FAIL_ON_MEMORY
                                                  : FAIL_ON_CRASH;

    if (!standings)
        standings = 1 << STANDING_NEW | 1 << STANDING_NEWLY_REACHABLE;
    return fail_on != FAIL_ON_NONE && standings & 1U << standing && (!faults || faults & fault);
}

bool verdict_is_reached(const struct verdict *verdict)
{
    bool has_code = false;

    array_each(line, &verdict->lines) {
        if (line->state == LINE_REACHED)
            return true;
        has_code |= line->state < LINE_NOT_COMPILED;
    }
    /* A macro or a table runs only as the blocks that use it. */
    return !has_code && verdict->blocks_reached;
}

const char *standing_name(enum standing standing)
{
    static const char *const names[STANDINGS] = {"new", "newly reachable", "existing"};

    return names[standing];
}
