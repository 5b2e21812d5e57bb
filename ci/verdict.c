#include "ci/verdict.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/string_set.h"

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
        free(finding->program);
        symptoms_free(&finding->symptoms);
    }
    array_free(&verdict->findings);
    array_each(program, &verdict->programs) {
        free(program->name);
        free(program->folder);
    }
    array_free(&verdict->programs);
    free(verdict->base);
    for (size_t kind = 0; kind < DIFFERENCE_KINDS; kind++)
        differences_free(&verdict->differences[kind]);
    free(verdict->folder);
}

static unsigned class_of(const struct symptom *symptom)
{
    if (symptom->test.extras.injection.call)
        return FAIL_ON_INJECTED;
    if (strstr(symptom->kind, "uninitiali"))
        return FAIL_ON_UNINITIALIZED;
    return symptom->outcome == OUTCOME_LEAK      ? FAIL_ON_LEAK
           : symptom->outcome == OUTCOME_TIMEOUT ? FAIL_ON_HANG
           : symptom->outcome == OUTCOME_MEMORY  ? FAIL_ON_MEMORY
                                                 : FAIL_ON_CRASH;
}

bool fail_on_counts(unsigned fail_on, enum standing standing, const struct symptom *symptom)
{
    unsigned standings = fail_on & (FAIL_ON_NONE - 1),
             faults = fail_on & (FAIL_ON_BEHAVIOR - FAIL_ON_CRASH);
    bool only_reports = fail_on & FAIL_ON_NONE && !standings && !faults;

    if (!standings)
        standings = 1 << STANDING_NEW | 1 << STANDING_NEWLY_REACHABLE;
    return !only_reports && standings & 1U << standing && (!faults || faults & class_of(symptom));
}

bool difference_is_from_draft(const struct verdict *verdict, const struct difference *difference)
{
    array_each(program, &verdict->programs)
        if (program->is_draft && path_below(difference->input, program->folder))
            return true;
    return false;
}

bool difference_fails(const struct verdict *verdict, enum difference_kind kind,
                      const struct difference *difference)
{
    return verdict->fail_on & (kind == DIFFERENCE_BEHAVIOR ? FAIL_ON_BEHAVIOR : FAIL_ON_SLOWDOWN) &&
           (verdict->fail_on & FAIL_ON_DRAFT || !difference_is_from_draft(verdict, difference)) &&
           !strings_have(verdict->accepted, difference->id);
}

bool verdict_is_reached(const struct verdict *verdict)
{
    bool has_code = false, has_library_code = false;

    array_each(line, &verdict->lines)
        has_library_code |= !line->is_test && line->state < LINE_NOT_COMPILED;
    array_each(line, &verdict->lines) {
        if (line->state == LINE_REACHED && !(line->is_test && has_library_code))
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
