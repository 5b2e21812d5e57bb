#include "fuzzer/feedback/stall.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "graph/inferred_coverage.h"
#include "graph/ranking.h"

/* The wait grows with the run, so that ranking takes little of its time. */
bool stall_has_begun(double idle, double elapsed)
{
    const double shortest = 3, longest = 300;

    return idle >= MIN(MAX(elapsed / 4, shortest), longest);
}

static bool *find_reached(const struct program *program, const uint8_t *flags, uint8_t covered)
{
    bool *reached = memory_zeroed(program->map.blocks.count, sizeof *reached);
    struct inferred_coverage inferred = {0};
    index_array counted = {0};

    for (uint32_t slot = 0; slot < program->counter_blocks.count; slot++)
        if (flags[slot] & covered && program_block_of(program, slot) != NONE)
            array_push(&counted, program_block_of(program, slot));
    inferred_follow(&inferred, program, (struct indexes){counted.items, counted.count}, NULL);
    array_each(step, &inferred.steps)
        reached[step->block] = true;
    inferred_free(&inferred);
    array_free(&counted);
    return reached;
}

static void describe(const struct map *map, const struct blocker *blocker, char *out, size_t size)
{
    const char *function = map_text(map, map_function_of(map, blocker->block)->name);
    struct place place = blocker_place(map, blocker);
    char *name = place.line ? string_format("%.60s:%u %.60s", path_base(map_text(map, place.file)),
                                            place.line, function)
                            : string_copy(function);
    char *printable = text_printable(name);

    snprintf(out, size, "%.*s, with %u block%s behind it", (int)MIN(strcspn(printable, "\n"), 150U),
             printable, blocker->behind, blocker->behind == 1 ? "" : "s");
    free(printable);
    free(name);
}

void stall_explain(struct stall *stall, const struct program *program, const uint8_t *flags,
                   uint8_t covered)
{
    bool *reached = find_reached(program, flags, covered);
    blocker_array blockers = {0};
    struct terrain terrain;

    terrain_init(&terrain, program, reached);
    blockers_list(&terrain, &blockers);
    blockers_rank(&terrain, &blockers, STALL_BLOCKERS);
    stall->count = 0;
    array_each(blocker, &blockers)
        if (blocker < blockers.items + STALL_BLOCKERS && blocker->behind)
            describe(&program->map, blocker, stall->blockers[stall->count++],
                     sizeof stall->blockers[0]);
    array_free(&blockers);
    terrain_free(&terrain);
    free(reached);
}
